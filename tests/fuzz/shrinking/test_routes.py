"""The search for a shorter way across a board, on walks that deleting moves cannot shorten."""

import re
from random import Random

import pytest

from ruledeck import RuleError
from ruledeck.engine import Harness
from ruledeck.fuzz.common import causes
from ruledeck.fuzz.common.setups import Setup, target_for
from ruledeck.fuzz.shrinking.examples import Start, new_state
from ruledeck.fuzz.shrinking.histories import History
from ruledeck.fuzz.shrinking.journeys import travellers
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.routes import RouteSearch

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

# Only Bottom's deck has Boots, which stride on the highest face. Either side's arrival is the fault.
RACE = """
players Bottom, Top
kind Gear
card "Boots": Gear
card "Hat": Gear
kind Runner:
    side: Player
    zone worn: Gear public
zone lane[0..24]: Runner public
each player:
    zone pack: Gear hidden = ["Hat", "Hat", "Boots" if me == Bottom else "Hat"]
    zone hand: Gear private
def runners(p: Player) = [runner for runner in every(Runner) if runner.side == p]
def ahead(runner: Runner, by: Int) =
    min(24, where(runner, lane) + by) if runner.side == Bottom else max(0, where(runner, lane) - by)
to arrive(runner: Runner, there: Int):
    move runner to lane[there]
    assert "nobody gets across": there not in [0, 24]
action rest
action wear(gear in me.hand, runner in runners(me)): move gear to runner.worn
action walk(runner in runners(me)): arrive(runner, ahead(runner, 1))
action stride(runner in runners(me)):
    require "it has no Boots": any(gear is "Boots" for gear in runner.worn)
    let die = roll(12)
    if die == 12: arrive(runner, ahead(runner, 8))
phase turn(p: Player): offer p: rest, wear, walk, stride
play:
    create Runner(side: Bottom) in lane[0]
    create Runner(side: Top) in lane[24]
    for p in players:
        shuffle p.pack
        move p.pack.top to p.hand
    repeat:
        for p in players: turn(p)
"""


def shortest_route(game, start, moves, work):
    """`moves` are patterns for the texts of a failing game's moves."""
    state = new_state(target_for(game, "run"), start, log=False)
    Harness(state).begin()
    indexes = []
    with pytest.raises(RuleError) as error:
        for wanted in moves:
            texts = map(str, state.moves())
            (index,) = (at for at, text in enumerate(texts) if re.search(wanted, text))
            indexes.append(index)
            state.apply_index(index)
    assert len(indexes) == len(moves)
    target = target_for(game, "run")
    failure = causes.of_error(error.value, "play", game.rules, target.recorder, len(indexes))
    reproducer = Reproducer(target, failure)
    history = History(reproducer.example(start, indexes))
    (traveller,) = travellers(history)
    search = RouteSearch(history, traveller, reproducer, Pastimes(reproducer), Random(0))
    *_, best = search.shorter_games(lambda: reproducer.work > work)
    return best


def test_a_winding_way_is_made_straight_and_still_passes_what_mattered(game_of):
    game = game_of(MARSH)
    rows = [range(8) if y % 2 else range(7, -1, -1) for y in range(8)]
    cells = [(x, 0) for x in range(1, 8)] + [(7, 1), (7, 2)]
    cells += [(x, y) for y in range(2, 8) for x in rows[y]][1:]
    moves = [f"{'abcdefgh'[x]}{y}$" for x, y in cells]
    best = shortest_route(game, Start(Setup(1), 0), moves, work=6000)
    assert len(moves) == 56
    assert FEWEST <= len(best.steps) <= 1.5 * FEWEST


def test_a_way_may_take_the_other_side_a_new_card_and_the_best_dice(game_of):
    start = Start(Setup(2), 0, chance=(("Hat",), ("Hat",)))
    best = shortest_route(game_of(RACE), start, 24 * ["rest", "walk"], work=3000)
    own = [step.signature[0] for step in best.steps if step.seat == 0]
    assert own == ["wear", "stride", "stride", "stride"]
