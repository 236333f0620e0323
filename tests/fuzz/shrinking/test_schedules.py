"""Games that get shorter only with other cards, or with their actions in another order."""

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


# A turn has three actions. A tool cannot be used until the next turn, unless it is the ace of clubs.
TOOLS = """
players 1
use playing_cards
zone deck: Card hidden = cards(Card)
zone hand: Card public
zone bench: Card public
zone ready: Card public
var is_broken = false
action fetch: move deck.top to hand
action lay(card in hand): move card to (ready if card.name == "AC" else bench)
action work(tool in ready, card in hand if card.name == "KH"): is_broken = true
phase turn:
    move bench to ready
    repeat 3 times: offer players[0]: fetch, lay, work
play:
    shuffle deck
    move top(deck, 2) to hand
    repeat 5 times: turn
    finish "time"
invariant "sound": not is_broken
"""


def test_a_better_card_is_swapped_in_and_the_moves_that_waited_for_the_old_go(game_of, shrinking):
    moves = ["lay 5C", "fetch", "fetch", "work 5C KH"]
    shrink = shrinking(game_of(TOOLS), ("5C", "KH"), moves, work=50_000)
    for _ in range(3):
        replanning.reschedule(shrink)
    assert [step.signature for step in shrink.best.steps] == [("lay", "AC"), ("work", "AC", "KH")]


def test_the_cards_of_dropped_moves_give_way_to_ones_like_the_rest_of_the_hand(game_of, shrinking):
    game = game_of("""
        players 2
        use playing_cards
        zone deck: Card hidden = cards(Card)
        zone pile: Card public
        each player:
            zone hand: Card private
        action shed(card in me.hand): move card to pile
        play:
            shuffle deck
            for p in players: move top(deck, 8) to p.hand
            repeat 7 times:
                for p in players: offer p: shed
            finish "time"
        invariant "mixed": count(pile) < 2 or any(card.suit != spades for card in players[0].hand)
    """)
    mixed, other = ["2H", "3D", "4C", "5H"], ["6D", "7C", "8H", "9D"]
    moves = [f"shed {card}" for pair in zip(mixed, other, strict=True) for card in pair][:-1]
    shrink = shrinking(game, (*mixed, "2S", "3S", "4S", "5S", *other), moves, work=2000)
    replanning.reschedule(shrink)
    assert (len(moves), len(shrink.best.steps)) == (7, 2)
