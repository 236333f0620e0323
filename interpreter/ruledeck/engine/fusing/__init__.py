"""The optimiser: pure expressions that run often become Python functions, built from `ast` nodes.

It may only make play faster. Whenever fused code raises anything, the expression is walked again
(it is pure, so that is safe) and the walker's error is the one reported.
"""

from ruledeck.engine.fusing.fuser import Fuser

__all__ = ["Fuser"]
