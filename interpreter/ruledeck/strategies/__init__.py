"""Property-based testing with Hypothesis: strategies for games, and a state machine to drive one.

`tables` draws who plays under which rules, `moves` draws what they do, and `play` and `machine`
are built from the two. `docs/properties.md` is the manual.
"""

from ruledeck.strategies.machine import GameMachine
from ruledeck.strategies.play import Playthrough, games, positions
from ruledeck.strategies.tables import setups

__all__ = ["GameMachine", "Playthrough", "games", "positions", "setups"]
