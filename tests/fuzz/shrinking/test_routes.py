"""The search for a shorter way across a board, on a walk that deleting moves cannot shorten."""

from random import Random

import pytest

from ruledeck import RuleError
from ruledeck.fuzz.common import causes
from ruledeck.fuzz.common.setups import Setup, target_for
from ruledeck.fuzz.shrinking.examples import Start
from ruledeck.fuzz.shrinking.histories import History
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.routes import RouteSearch, travellers

MARSH = """
players 1
use grids
kind Walker:
    var is_wet = false
zone camp: Walker public = [Walker()]
zone cell[grid(8, 8)]: Walker public
action walk(walker in every(Walker), there in touching_cells(walker)):
    move walker to cell[there]
    if there == Square(4, 2): walker.is_wet = true
    assert "nobody comes home wet": not (walker.is_wet and there == Square(7, 7))
def touching_cells(walker: Walker) =
    [s for s in grid(8, 8) if abs(s.x - where(walker, cell).x) + abs(s.y - where(walker, cell).y) == 1]
phase turn: offer players[0]: walk
play:
    move camp.top to cell[Square(0, 0)]
    repeat: turn
"""
FEWEST = 14


def test_a_winding_way_is_made_straight_and_still_passes_what_mattered(game_of):
    game = game_of(MARSH)
    rows = [range(8) if y % 2 else range(7, -1, -1) for y in range(8)]
    cells = [(x, 0) for x in range(1, 8)] + [(7, 1), (7, 2)]
    cells += [(x, y) for y in range(2, 8) for x in rows[y]][1:]
    state = game.start()
    indexes = []
    for x, y in cells:
        (index,) = (
            at for at, move in enumerate(state.moves()) if str(move).endswith(f"{'abcdefgh'[x]}{y}")
        )
        indexes.append(index)
        if (x, y) != cells[-1]:
            state.apply_index(index)
    with pytest.raises(RuleError) as error:
        state.apply_index(indexes[-1])
    target = target_for(game, "run")
    failure = causes.of_error(error.value, "play", game.rules, target.recorder, len(indexes))
    reproducer = Reproducer(target, failure)
    history = History(reproducer.example(Start(Setup(1), 0), indexes))
    (walker,) = travellers(history)
    search = RouteSearch(history, walker, reproducer, Pastimes(reproducer), Random(0))
    *_, best = search.shorter_games(lambda: reproducer.work > 6000)
    assert len(indexes) == 56
    assert FEWEST <= len(best.steps) <= 1.5 * FEWEST
