from random import Random

import pytest

from ruledeck.fuzz import Failure
from ruledeck.fuzz.common.setups import Setup, target_for
from ruledeck.fuzz.shrinking.examples import Start
from ruledeck.fuzz.shrinking.passes.state import ShrinkState
from ruledeck.fuzz.shrinking.reproducer import Reproducer


@pytest.fixture
def shrinking():
    """Gives the state for a pass, from moves that break the game's last invariant."""

    def begin(game, deck, moves, work):
        invariant = game.rules.invariants[-1]
        failure = Failure("invariant", f'invariant "{invariant.name}"', "", invariant.span, "play")
        reproducer = Reproducer(target_for(game, "run"), failure)
        start = Start(Setup(game.players), 0, (deck,))

        def choose(inspector):
            return inspector.state.index_of(moves[inspector.state.moves_made])

        first = reproducer.example(start, reproducer.attempt(start, choose, len(moves)))
        shrink = ShrinkState(reproducer, first, [game.players], 0)
        shrink.limit, shrink.random = work, Random(0)
        return shrink

    return begin
