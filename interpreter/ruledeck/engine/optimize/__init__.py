"""The optimiser: rules that run often become Python functions, built from `ast` nodes.

It may only make play faster, and the engine works without this folder. Optimised code never
reports an error or a limit: whenever it raises anything, or may have passed the step limit, the
move is taken back and made again by the tree walk. `docs/performance.md` gives the whole scheme.
"""

from ruledeck.engine.optimize.optimizer import install

__all__ = ["install"]
