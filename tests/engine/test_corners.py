"""What a seat is shown, what a clone shares and what the optimiser keeps, in awkward games."""

import copy

import pytest

import ruledeck
from small_games import load

CARDS = """
kind Card:
    rank: Int
zone deck: Card hidden = [Card(r) for r in 1..6]
"""


def texts(state):
    return [str(move) for move in state.moves()]


def test_one_action_offered_twice_has_two_texts(tmp_path):
    rules = "var n = 0\naction go(k: Int): n = k\nplay: offer players[0]: go(1), go(2)"
    assert texts(load(tmp_path, rules).start(1)) == ["go", "go#2"]


def test_a_refusal_lists_unknown_cards_by_their_places(tmp_path):
    rules = "action grab(_c in every(Card))\nplay:\n  shuffle deck\n  offer players[0]: grab"
    (refusal,) = load(tmp_path, CARDS + rules).start(1).refusals("grab")
    assert refusal.choices == tuple(f"deck[{n}]" for n in range(1, 7))


@pytest.mark.parametrize(
    ("inside", "outside", "step"),
    [
        (":\n  var bad hidden = false", "", "table.top.bad = die == 1"),
        ("", "var bad: Cup? hidden = none", "bad = table.top if die == 1 else none"),
    ],
)
def test_a_hidden_variable_does_not_show_in_the_moves(tmp_path, inside, outside, step):
    game = load(
        tmp_path,
        f"kind Cup{inside}\n{outside}\nzone table: Cup = [Cup(), Cup()]\n"
        f"action sip(_c in table)\nplay:\n  let die = random(1..2)\n  {step}\n"
        "  offer players[0]: sip",
    )
    assert {tuple(texts(game.start(seed))) for seed in range(8)} == {("sip Cup", "sip Cup#2")}


def test_resampling_keeps_the_view_of_a_card_that_another_piece_names(tmp_path):
    rules = """
kind Curse:
    target: Card
    shown as "Curse on {this.target}"
zone curses: Curse
action wait
play:
    shuffle deck
    create Curse(deck.top) in curses
    offer players[0]: wait
"""
    state = load(tmp_path, CARDS + rules).start(1)
    assert all(state.resample(0, seed).view(0) == state.view(0) for seed in range(8))


def test_resampling_keeps_a_card_of_the_kind_that_a_map_needs(tmp_path):
    rules = """
kind Card
kind Beast is Card:
    power: Int = 3
zone deck: Card hidden = [Card(), Card(), Card(), Beast()]
var pets: Map of Int to Beast = {}
action wait
play:
    pets[1] = deck.top as Beast
    offer players[0]: wait
    finish "done": scores {players[0]: pets[1].power}
"""
    state = load(tmp_path, rules).start(1)
    for seed in range(8):
        other = state.resample(0, seed)
        other.apply("wait")
        assert other.result.scores[0] == 3


@pytest.mark.parametrize(
    "rules",
    [
        """
def first(m: Map of Int to Int) = sum(take([k for k in m], 1))
play:
    for n in 1..60:
        let m = {1: 0, 2: 0} if n % 2 == 0 else {2: 0, 1: 0}
        assert first(m) == 1 + n % 2
    finish "done"
""",
        """
kind Coin:
    var side = 0
    shown as "{this.side}"
zone table: Coin = [Coin()]
def is_heads(c: Coin) = any("{c}" == word for word in ["0", "heads"])
play:
    for n in 1..60:
        table.top.side = n % 2
        assert is_heads(table.top) == (n % 2 == 0)
    finish "done"
""",
    ],
)
def test_a_def_gives_the_same_once_the_optimiser_is_warm(tmp_path, rules):
    assert load(tmp_path, rules).start(1).over


def test_time_runs_out_for_the_phase_that_was_timed(tmp_path):
    rules = """
action wait
phase turn(depth: Int):
    if depth == 0:
        start_clock(players[0], 5)
        turn(1)
    offer players[0]: wait
play:
    turn(0)
    finish "done"
"""
    state = load(tmp_path, rules).start(1)
    state.apply("time out")
    assert state.over


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_is_a_clone(duplicate):
    state = ruledeck.load("kuhn").start(1)
    before, other = state.view(None), duplicate(state)
    other.apply("bet")
    assert state.view(None) == before
    state.apply("bet")
    assert state.view(None) == other.view(None)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda state: state.apply_index(9),
        lambda state: state.apply_index(-1),
        lambda state: state.apply_index("bet"),
        lambda state: state.resample(0.0),
        lambda state: state.resample(None),
        lambda state: state.resample(0, seed=[1]),
        lambda state: state.save(None),
        lambda _: ruledeck.restore(None),
        lambda _: ruledeck.load(None),
        lambda _: ruledeck.load("kuhn", ["a.rules"]),
        lambda _: ruledeck.load("kuhn", options=["ante=2"]),
    ],
)
def test_a_wrong_call_is_refused_and_changes_nothing(misuse):
    state = ruledeck.load("kuhn").start(1)
    before = state.view(None)
    with pytest.raises((ruledeck.UsageError, ruledeck.IllegalMove)):
        misuse(state)
    assert state.view(None) == before and state.moves_made == 0


@pytest.mark.parametrize(
    ("rules", "size"),
    [
        ('zone pile: Card = ["Owl", "Bat", "Owl"]', "count(pile)"),
        ('each player:\n  zone pile: Card = ["Owl"] * 2 + [Card()]', "count(players[1].pile)"),
        ('option deck: List of Design of Card = ["Owl", "Bat"]', "count(deck)"),
        ('option deck: List of Design of Card = []\nset deck = from "deck.txt"', "count(deck)"),
    ],
)
def test_a_removed_card_is_left_out_of_lists_that_name_it(tmp_path, rules, size):
    (tmp_path / "deck.txt").write_text("2 Owl\n1 Bat\n")
    cards = 'kind Card\ncard "Owl": Card\ncard "Bat": Card\n'
    play = f'\nplay: finish "counted": scores {{p: {size} for p in players}}'
    assert load(tmp_path, cards + rules + play, 'remove card "Owl"').start(1).result.scores == (
        1,
        1,
    )
