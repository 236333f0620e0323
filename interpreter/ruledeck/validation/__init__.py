"""Judges a variant against the plain game: what it breaks, and what it changes.

`verdict` runs the whole. `tests` and `findings` sort what fails by whose doing it is, `comparison`
plays the `pairs`, and `amendments`, `parting` and `shifts` say what those show.
"""

from ruledeck.validation.verdict import Validation, validate

__all__ = ["Validation", "validate"]
