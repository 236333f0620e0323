"""The table in a browser, and cards on paper.

A request passes `guard.py` and reaches a route in `app.py`, which asks the `LiveTable` or the
`ReplayTable`. What comes back is a scene (`drawing/`): all that one viewer is shown, as data that
the modules in `static/` draw. A scene is built from that viewer's `Sight` and from nothing else.
"""
