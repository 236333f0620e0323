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
    trick: Ability? = none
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


def over_gains(folder, text):
    kuhn = ruledeck.paths.bundled_games()["kuhn"]
    variant = str(folder / "own.rules")
    return analyze([variant], {str(kuhn): kuhn.read_text() + GAINS, variant: text})


def test_a_name_that_is_added_later_gives_way_too(tmp_path):
    game = ruledeck.Game(over_gains(tmp_path, OVER_GAINS).checked())
    run_test(game, "own")
    assert {"all is well", "all is well (kuhn)"} <= {each.name for each in game.rules.invariants}
    assert "kuhn_polish" in {hook.name for hook in game.rules.hooks}


def ace_with(column, cell):
    return f"cards Card:\n    | name | rank | {column} |\n    | Ace | 4 | {cell} |"


ACE = 'card "Ace": Card\n    rank = 4\n    '
IDLE = ("unused", "never-offered")  # warnings about the examples themselves
ITS = 'find(c for c in cards(Card) if c.name == "Ace")'


@pytest.mark.parametrize(
    ("lines", "holds", "codes"),
    [
        (
            ace_with("Trick", "Beats a king (this turn)."),
            f"{ITS}.trick == none",
            ["unknown-column"],
        ),
        (ace_with("trick", "bet"), f"{ITS}.trick == none", ["unknown-column"]),
        (ace_with("shine", "very"), f"{ITS}.shine == 0", ["unknown-column"]),
        (ace_with("shine", "3"), f"{ITS}.shine == 3", []),
        (ace_with("trick", "destroy this"), f"{ITS}.trick != none", []),
        (ACE + "action trick: nothing", f"{ITS}.trick != none", []),
        (ACE + "action trick is Sly: nothing\ntag Sly", f"{ITS}.trick == none", ["shadowed"]),
        (
            ACE + "action trick: nothing\nbefore showdown: offer players[0]: trick, pass",
            f"{ITS}.trick == none",
            ["shadowed"],
        ),
        ("extend kind Card:\n    age: Int = 0", 'Card(1, 7, "Old").age == 7', []),
    ],
)
def test_a_gained_field_gives_way_to_what_cannot_fill_it(tmp_path, lines, holds, codes):
    analysis = over_gains(tmp_path, f'variant "V" of kuhn\n{lines}\ntest "own": expect {holds}\n')
    assert [found.code for found in analysis.diagnostics if found.code not in IDLE] == codes
    run_test(ruledeck.Game(analysis.checked()), "own")


@pytest.mark.parametrize(
    "lines",
    [
        ace_with("trick", "me.stkae += 1"),
        ace_with("trick", "wager(me, 2"),
        ACE + "action trick: me.stkae += 1",
    ],
)
def test_a_slip_in_steps_is_still_an_error(tmp_path, lines):
    analysis = over_gains(tmp_path, f'variant "V" of kuhn\n{lines}\n')
    (found,) = analysis.diagnostics
    assert (found.severity, found.span.line) == ("error", 4)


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
