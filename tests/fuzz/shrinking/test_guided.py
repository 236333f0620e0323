"""The guided search alone, on long games whose failure random play would hardly meet again."""

from random import Random

from ruledeck.fuzz import Failure
from ruledeck.fuzz.common.setups import Setup, target_for
from ruledeck.fuzz.shrinking.examples import Start
from ruledeck.fuzz.shrinking.guided import GuidedSearch
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.reproducer import Reproducer

WORKSHOP = """
players 2..4
use playing_cards
zone deck: Card hidden = cards(Card)
zone shop: Card public
zone pile: Card public
var rung = false
each player:
    zone hand: Card private
    zone bench: Card public
action buy(card in shop):
    move card to me.hand
    if not empty(deck): move deck.top to shop
action lay(card in me.hand): move card to me.bench
action drop(card in me.hand): move card to pile
action ring: rung = is_ready(me)
action pass
phase turn(p: Player): offer p: buy, lay, drop, ring, pass
play:
    shuffle deck
    for p in players: move top(deck, 4) to p.hand
    move top(deck, 3) to shop
    repeat 200 times:
        for p in players: turn(p)
    finish "time"
invariant "quiet": not rung
"""


def searched(game, chance, last_seat_moves, tries=30):
    """The last of four seats makes these moves while the others pass. Gives how many, and the best."""
    start = Start(Setup(4), 0, chance)
    moves = [text for own in last_seat_moves for text in ("pass", "pass", "pass", own)]
    failure = Failure("invariant", 'invariant "quiet"', "", game.rules.invariants[-1].span, "play")
    reproducer = Reproducer(target_for(game, "run"), failure)

    def choose(inspector):
        return inspector.state.index_of(moves[inspector.state.moves_made])

    best = reproducer.example(start, reproducer.attempt(start, choose, len(moves)))
    pastimes, random, search = Pastimes(reproducer), Random(0), None
    for _ in range(tries):
        if search is None or search.example is not best:
            search = GuidedSearch(best, reproducer, pastimes, random, lambda: False)
        best = search.try_slice(Setup(2)) or best
    return len(moves), best


def test_cards_that_were_dug_for_are_dealt_to_the_hand_that_used_them(game_of):
    ready = 'def is_ready(p: Player) = count(c for c in p.bench if c.name in ["2C", "3D"]) == 2'
    names = [f"{rank}{suit}" for suit in "HSD" for rank in (*range(4, 11), *"JQKA")]
    dug = [f"{verb} {name}" for name in names[16:] for verb in ("buy", "drop")]
    moves = [*dug, "buy 2C", "buy 3D", "lay 3D", "lay 2C", "ring"]
    length, best = searched(game_of(WORKSHOP + ready), ((*names, "2C", "3D"),), moves)
    assert (length, best.start.setup.players) == (156, 2)
    assert len(best.steps) <= 1.5 * 5  # lay, pass, lay, pass, ring


def test_a_zone_that_had_to_be_empty_is_emptied(game_of):
    rules = WORKSHOP.replace("top(deck, 4)", "top(deck, 12)").replace(
        "rung = is_ready(me)", "rung = true"
    )
    game = game_of(rules.replace("not rung", "not rung or all(not empty(p.hand) for p in players)"))
    names = [f"{rank}{suit}" for suit in "HSDC" for rank in (*range(2, 11), *"JQKA")]
    moves = [*(f"drop {name}" for name in names[36:48]), *["pass"] * 40, "ring"]
    length, best = searched(game, (tuple(names),), moves)
    assert (length, best.start.setup.players) == (212, 2)
    assert len(best.steps) <= 1.5 * 23  # one seat drops twelve cards, and the other rings


VAULT = """
players 2..4
each player:
    var coins = 0
    var turns = 0
    var unlocked_at = 0
var is_robbed = false
action earn: me.coins += 1
action dial(code in 1..40):
    if code == 23 and me.unlocked_at == 0: me.unlocked_at = me.turns
action open(code in 1..40):
    is_robbed = code == 31 and me.coins >= 9 and me.unlocked_at == me.turns - 1
action pass
play:
    repeat 200 times:
        for p in players:
            p.turns += 1
            offer p: earn, dial, open, pass
    finish "time"
invariant "quiet": not is_robbed or all(p.coins < 9 for p in players)
"""


def test_an_effect_that_soon_wears_off_waits_until_the_count_is_there(game_of):
    moves = [*["earn"] * 9, *["pass"] * 40, "dial 23", "open 31"]
    length, best = searched(game_of(VAULT), (), moves, tries=60)
    assert (length, best.start.setup.players) == (204, 2)
    assert len(best.steps) <= 1.5 * 21  # one seat makes eleven moves
