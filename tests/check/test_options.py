"""What people type after `--set`, or pass as `options`."""

import pytest

import ruledeck

RULES = """
game "Options"
players 2
enum Faction: deep_red "Deep Red", blue
kind Card
card "Alpha Probe": Card
card "7 of Clubs": Card
option hand_size = 6
option share = 0.5
option steal = remainder | full_value
option chain = off | on
option limit = 60 | Int | off
option size = 11 | 7
option mixed = true | false
option motto = "none"
option faction: Faction = blue
option deck: List of Design of Card = ["Alpha Probe"]
require "a hand of {hand_size} is too big": hand_size < 10
require "{p} needs a card" for p in players: not empty(deck)
play: finish "{[hand_size, share]} {steal} {chain} {limit} {size} {mixed} {motto} {faction} {deck}"
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "options.rules").write_text(RULES)
    return ruledeck.load(tmp_path / "options.rules")


@pytest.mark.parametrize(
    ("name", "typed", "written"),
    [
        ("hand_size", 7, "7"),
        ("Hand-Size", " 7.0 ", "7"),
        ("share", "0.25", "1/4"),
        ("steal", "Full Value", "full_value"),
        ("chain", "ON", "on"),
        ("chain", True, "on"),
        ("chain", "yes", "on"),
        ("limit", "OFF", "off"),
        ("limit", "12", "12"),
        ("size", "7", "7"),
        ("mixed", "off", "false"),
        ("mixed", False, "false"),
        ("motto", "a {b}", '"a \\{b\\}"'),
        ("faction", "deep red", "deep_red"),
        ("deck", ["alpha probe", "7 of Clubs"], '["Alpha Probe", "7 of Clubs"]'),
        ("deck", "2 Alpha Probe", '["Alpha Probe", "Alpha Probe"]'),
    ],
)
def test_a_value_is_read_and_survives_a_recipe(game, name, typed, written):
    configured = game.configured(options={name: typed})
    assert list(configured.options.values()) == [written]
    again = configured.recipe.load()
    assert again.start().result == configured.start().result != game.start().result


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [
        ("hand_siz", 1, "did you mean `hand_size`"),
        ("hand_size", "many", "many"),
        ("hand_size", "1,200", "1,200"),
        ("steal", "ful_value", "did you mean `full_value`"),
        ("size", 8, "its values are 11 | 7"),
        ("limit", "of", "60 | off | Int"),
        ("faction", "bleu", "did you mean `blue`"),
        ("deck", "Alpha Prob", "did you mean `Alpha Probe`"),
        ("deck", "missing.txt", "missing.txt"),
        ("hand_size", "(1 +", "--set hand_size"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(game, name, typed, words):
    with pytest.raises(ruledeck.UsageError) as refusal:
        game.configured(options={name: typed})
    assert words in str(refusal.value)


def test_a_deck_list_is_read_from_a_file(game, tmp_path):
    (tmp_path / "mine.txt").write_text("# my deck\n2x alpha probe\n7 of Clubs\n")
    configured = game.configured(options={"deck": str(tmp_path / "mine.txt")})
    assert configured.start().result.ending.endswith("Alpha Probe, Alpha Probe, 7 of Clubs")


def test_every_reason_for_refusing_a_set_up_is_given(game):
    with pytest.raises(ruledeck.SetupError) as refusal:
        game.configured(options={"hand_size": 10, "deck": []}).start()
    reasons = [found.message for found in refusal.value.diagnostics]
    assert reasons == ["a hand of 10 is too big", "A needs a card", "B needs a card"]
