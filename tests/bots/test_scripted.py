"""A `bot` declaration is checked, follows its lines in order, and knows only what its seat does."""

import pytest

import ruledeck
from ruledeck.bots import Policy, make_bot
from ruledeck.stats import Lineup, simulate

SHOP = """
game "Shop"
players 2
enum Way: left, right
kind Card:
    cost: Int
kind Coin is Card
kind Land is Card
card "Penny": Coin
    cost = 1
card "Ducat": Coin
    cost = 6
card "Farm": Land
    cost = 2
card "Shire": Land
    cost = 8
zone shop: Card public = cards(Card)
each player:
    var gold = 6
tag Trip
action buy(card in shop if card.cost <= me.gold): move card to shop
action walk(way in Way, steps in 1..3) is Trip: say "{way} {steps}"
action done is Trip
play:
    offer players[0] "Your move": buy, Trip
    let card = choose(players[0], "Burn which card?", shop, skip: "none of them")
    let way = choose(players[0], "Leave which way?", Way)
    let number = choose(players[0], "Pay how much?", 1..5)
    let payee = choose(players[0], "Pay whom?", players)
    finish "{card} {way} {number} {payee}"
"""
QUESTIONS = ["done", "none of them", "left", "1"]


def bot(*lines, name="b"):
    return f"bot {name}:\n" + "".join(f"    {line}\n" for line in lines)


def picks(game, question=0):
    """Every move that the bot `b` is seen to make at that question."""
    state = game.start(0)
    for move in QUESTIONS[:question]:
        state.apply(move)
    return {str(make_bot("b", seed, game=game).choose(state)) for seed in range(40)}


@pytest.mark.parametrize(
    ("lines", "question", "expected"),
    [
        (['prefer buy "Shire", buy "Ducat", done'], 0, {"buy Ducat"}),
        (['prefer buy "Farm" if me.gold > 6', "prefer done"], 0, {"done"}),
        (["prefer buy Coin"], 0, {"buy Penny", "buy Ducat"}),
        (["prefer buy if card.cost < 6 by card.cost"], 0, {"buy Farm"}),
        (["prefer walk right"], 0, {"walk right 1", "walk right 2", "walk right 3"}),
        (["prefer walk _ 2"], 0, {"walk left 2", "walk right 2"}),
        (["avoid Trip", 'avoid buy "Penny"'], 0, {"buy Farm", "buy Ducat"}),
        (["avoid buy Coin", "prefer buy"], 0, {"buy Farm"}),
        (["avoid buy, walk", "avoid done"], 0, {"done"}),
        (['prefer "walk left 3"'], 0, {"walk left 3"}),
        (['prefer done, "Farm"'], 1, {"Farm"}),
        (['prefer "None of them"'], 1, {"none of them"}),
        (["prefer Land by -answer.cost"], 1, {"Farm"}),
        (['prefer Coin for "keep"', 'prefer Land for "burn"'], 1, {"Farm", "Shire"}),
        (["prefer Int, Card, right"], 2, {"right"}),
        (["prefer 9, 4"], 3, {"4"}),
        (["prefer Way", "prefer Int if answer < 4 by answer"], 3, {"3"}),
        (["prefer Player if answer != me"], 4, {"B"}),
    ],
)
def test_the_first_line_that_matches_decides(game_from, lines, question, expected):
    assert picks(game_from(SHOP + bot(*lines)), question) == expected


@pytest.mark.parametrize(
    ("amendment", "expected"),
    [
        ("replace " + bot("prefer walk left 1"), {"walk left 1"}),
        ("extend " + bot('prefer buy "Farm"'), {"buy Farm"}),
        ("extend " + bot('prefer buy "Shire"'), {"done"}),
        ("remove action done\nextend " + bot("avoid walk, buy Coin"), {"buy Farm"}),
    ],
)
def test_a_variant_amends_a_bot(game_from, amendment, expected):
    assert picks(game_from(SHOP + bot("prefer done"), amendment)) == expected


def test_a_removed_or_misspelt_bot_cannot_be_seated(game_from):
    game = game_from(SHOP + bot("prefer done") + bot("prefer buy", name="miser"), "remove bot b")
    with pytest.raises(ruledeck.UsageError, match="the bots are random, learned, mcts, miser"):
        make_bot("b", game=game)
    with pytest.raises(ruledeck.UsageError, match="did you mean `miser`"):
        simulate(game, 1, Lineup(("mizer",)))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("prefer bye", "did you mean `buy`"),
        ('prefer bye "Farm"', "did you mean `buy`"),
        ('prefer buy "Shrie"', 'there is no card called "Shrie"'),
        ("prefer buy Shire", 'write `"Shire"`'),
        ("prefer buy 3", "`card` is a Card"),
        ("prefer walk 2", "`way`"),
        ('prefer buy "Farm" done', "`buy` takes 1 argument"),
        ("prefer Trip left", "not an action"),
        ("prefer shop", "`shop` is a zone, not a move"),
        ("prefer buy if me.gold", "needs a condition"),
        ("prefer buy, done if card.cost > 1", "`card`"),
        ("prefer buy by card.name", "`by`"),
        ("otherwise lerned", "did you mean `learned`"),
        ("otherwise random\n    prefer done", "last line"),
    ],
)
def test_a_mistake_is_reported_on_its_line(game_from, line, said):
    with pytest.raises(ruledeck.CheckError) as caught:
        game_from(SHOP + bot(line))
    (found,) = caught.value.diagnostics
    assert said in str(found) and found.span.line == SHOP.count("\n") + 2


def test_a_bot_needs_a_name_of_its_own(game_from):
    with pytest.raises(ruledeck.CheckError, match="already names a kind of player"):
        game_from(SHOP + bot("prefer done", name="mcts"))
    with pytest.raises(ruledeck.CheckError, match="already declared"):
        game_from(SHOP + bot("prefer done") * 2)


def test_an_answer_that_is_nearly_a_card_is_warned_of(game_from):
    (warning,) = game_from(SHOP + bot('prefer "Shrie"')).rules.warnings
    assert "Shire" in warning.fix


def test_a_condition_that_fails_is_the_authors_error(game_from):
    game = game_from(SHOP + bot("prefer buy if 1 // (me.gold - 6) > 0"))
    with pytest.raises(ruledeck.RuleError) as caught:
        picks(game)
    assert caught.value.span.line == SHOP.count("\n") + 2


def test_the_fallback_picks_among_what_is_left(game_from):
    game = game_from(SHOP + bot("prefer buy Coin", "otherwise learned"))
    policy = Policy({"buy": {"card is Farm": 90_000, "card is Penny": 30_000}})
    for seed in range(10):
        move, reason = make_bot("b", seed, policy=policy, game=game).suggest(game.start(0))
        assert (move, reason) == ("buy Penny", "its plan says `prefer buy Coin`")


GUESS = """
game "Guess"
players 2
kind Card:
    number: Int
zone deck: Card LEVEL = [Card(number: n) for n in 1..4]
var secret: Int LEVEL in 1..4 = 1
action guess(n in 1..4):
    finish "guessed": winners [me if n == deck.top.number else players[1]]
def peek = deck.top.number
play:
    shuffle deck
    secret = deck.top.number
    offer players[0]: guess
"""


@pytest.mark.parametrize("read", ["deck.top.number", "peek", "secret"])
@pytest.mark.parametrize(("level", "least", "most"), [("hidden", 0.1, 0.4), ("public", 1, 1)])
def test_it_cannot_read_what_its_seat_cannot_see(game_from, read, level, least, most):
    game = game_from(GUESS.replace("LEVEL", level) + bot(f"prefer guess if n == {read}"))
    assert least <= simulate(game, 100, Lineup(("b",))).tally.win_rate(0).value <= most


def test_it_can_count_a_deck_whose_cards_it_could_deduce(game_from):
    line = "prefer guess if n == sum(card.number for card in deck) - 7"
    assert picks(game_from(GUESS.replace("LEVEL", "hidden") + bot(line))) == {"guess 3"}


@pytest.mark.parametrize("name", ["cpu", "harddrive", "netwar", "terminal01", "windows93"])
def test_each_book_has_two_bots_that_play_differently(name):
    game = ruledeck.load(name)
    first, second = game.rules.bots
    tally = simulate(game, 2, Lineup((first, second), alternate=True, max_moves=150)).tally
    assert not tally.statuses["failed"]
    state, differences = game.start(1), 0
    while state.move_count and state.moves_made < 60:
        one, other = (make_bot(kind, 1, game=game).choose(state) for kind in (first, second))
        differences += one != other
        state.apply(one)
    assert differences >= 3
