"""Judges a variant against the plain game: what it breaks, and what it changes.

`verdict` drives the whole. `tests` and `findings` tell the variant's failures from those of its
`baseline`, and `overruling` picks out the ones that may be meant. `comparison` plays `pairs` of
games, from which come the effects of the `amendments`, the first `divergence`, and the
`differences` in the statistics.
"""

from ruledeck.validation.verdict import Validation, validate

__all__ = ["Validation", "validate"]
