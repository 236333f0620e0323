"""A variant may declare a name that its bundled game has gained since the release.

`.ci/released_names.py` tries every such name in every sort of declaration.
"""

import pytest

import ruledeck
from ruledeck.check import analyze
from ruledeck.engine import Inspector
from ruledeck.testing import Scenario
from ruledeck.validation.comparable import shared_places

HARD_DRIVE = """variant "Own names" of harddrive
option first_lead = 3
each player:
    var hand_due = "mine"
extend kind Card:
    effect: Text = "plain"
extend card "Spike":
    effect = "sharp"
enum Step: change_for, glossary
var step = change_for
def resolve = 7

test "own":
    expect first_lead == 3 and A.hand_due == "mine" and resolve == 7 and step == Step.change_for
    expect [c.effect for c in every(Card) if c is "Spike"].top == "sharp"
"""

# Stands in for Kuhn poker with all that a later release might add to it.
GAINS = """
enum Mood: calm, wild
var mood = calm
kind Chip:
    worth: Int = 1
extend kind Card:
    shine: Int = 0
    before showdown named polish: nothing
zone spare: Card = [Card(rank: 1, shine: 5)]
restrict bet shy "too shy": false
waive shy of bet
invariant "all is well": true
"""
OVER_GAINS = """variant "Own names" of kuhn
enum Weather: calm, rough
var weather = calm
record Chip:
    colour: Text
extend kind Card:
    shine: Text = "dull"
before showdown named polish: nothing
remove hook polish
restrict pass shy "mine": false
invariant "all is well": weather == calm

test "own":
    expect spare.top.shine == "dull" and spare.top.kuhn_shine == 5 and Chip("red").colour == "red"
    expect mood == Mood.calm and can(A, bet) and not can(A, pass)
"""


def run_test(game, name):
    Scenario(game, next(test for test in game.rules.tests if test.name == name)).run()


def played(state, moves):
    texts = []
    for number in range(moves):
        legal = list(map(str, state.moves()))
        texts.append(legal)
        state.apply(legal[number % len(legal)])
    return texts


def test_each_side_means_its_own(tmp_path):
    (tmp_path / "own.rules").write_text(HARD_DRIVE)
    game = ruledeck.load(tmp_path / "own.rules")
    run_test(game, "own")
    run_test(game, "HD-06 the lead is random and the starting decks are shuffled")
    hiding = [found.span.line for found in game.rules.warnings if found.code == "shadowed"]
    assert hiding == [2, 4, 6, 11]

    plain, state = ruledeck.load("harddrive"), game.start(seed=1)
    assert played(state, 40) == played(plain.start(seed=1), 40)
    names = {declared.name for _, declared, _, _ in Inspector(state).places()}
    assert {"hand_due", "harddrive_hand_due"} <= names
    assert {each.name for each in plain.rules.places} - shared_places(plain, game) == {"hand_due"}


def test_a_name_that_is_added_later_gives_way_too(tmp_path):
    kuhn = ruledeck.paths.bundled_games()["kuhn"]
    variant = str(tmp_path / "own.rules")
    buffers = {str(kuhn): kuhn.read_text() + GAINS, variant: OVER_GAINS}
    game = ruledeck.Game(analyze([variant], buffers).checked())
    run_test(game, "own")
    assert {"all is well", "all is well (kuhn)"} <= {each.name for each in game.rules.invariants}
    assert "kuhn_polish" in {hook.name for hook in game.rules.hooks}


@pytest.mark.parametrize(
    ("base", "lines"),
    [
        ("kuhn", "def pot = 3\ndef twice = 2 * pot"),
        ("kuhn", "each player:\n    var stake = 0"),
        ("kuhn", "extend kind Card:\n    rank: Int = 1"),
        ("kuhn", 'invariant "nobody bets twice": true'),
        ('"mine.rules"', "def prize = 2\ndef twice = 2 * prize"),
        ('"over.rules"', "def prize = 2"),
        ("solitaire", "play: nothing"),  # which was not in the release
    ],
)
def test_any_other_name_is_still_taken(tmp_path, base, lines):
    buffers = {
        str(tmp_path / "mine.rules"): 'game "G"\nplayers 2\ndef prize = 1\nplay: finish "done"\n',
        str(tmp_path / "over.rules"): 'variant "O" of kuhn\ndef prize = 1\n',
        str(tmp_path / "v.rules"): f'variant "V" of {base}\n{lines}\n',
    }
    found = analyze([tmp_path / "v.rules"], buffers).diagnostics
    assert [each.code for each in found] == ["duplicate"]


def test_a_games_own_member_hides_a_newer_name_of_the_library(tmp_path):
    text = 'game "G"\nplayers 2\nuse grids\nenum Way: opposite\nvar way = opposite\nplay: finish "{way}"\n'
    (tmp_path / "g.rules").write_text(text)
    assert ruledeck.load(tmp_path / "g.rules").start().result.ending == "opposite"
