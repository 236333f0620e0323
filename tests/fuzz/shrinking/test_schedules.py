"""Games that take several turns where one would do, with other cards in another order."""

from ruledeck.fuzz.shrinking.passes import replanning

# A turn has one action, and the ace of spades gives two more.
SHIFTS = """
players 2
use playing_cards
zone deck: Card hidden = cards(Card)
var actions = 0
each player:
    zone hand: Card private
    zone bench: Card public
action lay(card in me.hand):
    move card to me.bench
    if card.name == "AS": actions += 2
action pass
phase turn(p: Player):
    actions = 1
    while actions > 0:
        actions -= 1
        offer p: lay, pass
    move deck.top to p.hand
play:
    shuffle deck
    for p in players: move top(deck, 3) to p.hand
    repeat 10 times:
        for p in players:
            turn(p)
            offer p: pass
    finish "time"
invariant "quiet" for p in players: count(c for c in p.bench if c.name in {needed}) < count({needed})
"""
BETWEEN_TURNS = ["pass"] * 3


def rescheduled(shrinking, game, deck, turns):
    """The first seat lays these cards, one a turn. Gives the moves before and after the pass."""
    moves = [text for card in turns for text in (*BETWEEN_TURNS, f"lay {card}")][3:]
    shrink = shrinking(game, deck, moves, work=50_000)
    for _ in range(3):
        replanning.reschedule(shrink)
    return len(moves), [step.signature for step in shrink.best.steps]


def test_the_action_that_makes_room_is_dealt_and_made_first(game_of, shrinking):
    deck = ("2H", "2D", "3C", "4C", "5C", "6C", "7C", "8C", "AS")  # it comes after the second turn
    game = game_of(SHIFTS.format(needed='["2H", "2D", "AS"]'))
    length, moves = rescheduled(shrinking, game, deck, ["2H", "2D", "AS"])
    assert (length, moves[0], len(moves)) == (9, ("lay", "AS"), 3)


def test_a_card_that_was_not_used_is_added_if_it_makes_room(game_of, shrinking):
    rules = SHIFTS.replace("= cards(Card)", "= [c for c in cards(Card) if c.rank in [ace, 2, 3]]")
    rules = rules.replace("10 times", "3 times")
    game = game_of(rules.format(needed='["2H", "2D"]'))
    length, moves = rescheduled(shrinking, game, ("2H", "2D", "3C"), ["2H", "2D"])
    assert (length, moves[0], len(moves)) == (5, ("lay", "AS"), 3)
