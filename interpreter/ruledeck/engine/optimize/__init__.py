"""The optimiser: pure expressions that run often become Python functions, built from `ast` nodes.

It may only make play faster. Whenever optimised code raises anything, the expression is walked
again (it is pure, so that is safe) and the walker's error is the one reported. If the walk raises
nothing, the fault is the optimiser's: play goes on with the walk's value, under a warning.
"""

from ruledeck.engine.optimize.optimizer import Optimizer

__all__ = ["Optimizer"]
