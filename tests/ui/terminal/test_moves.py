"""Entering moves."""

import pytest

import ruledeck
from ruledeck.ui.terminal import choices


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        (["1"], "stock Apple"),
        (["STOCK   apple"], "stock Apple"),
        (["s"], "stock Apple"),
        (["wa b 11"], "walk b 11"),
        (["walk a 1"], "walk a 1"),
        (["3", "10"], "walk b 12"),
        (["walk", "c", "2"], "walk c 2"),
        (["walk c", "c 10"], "walk c 10"),
        (["walk", "st"], "stock Apple"),
        (["walk", "back", "1"], "stock Apple"),
        (["moves", "4"], "walk a 2"),
    ],
)
def test_ways_to_enter_a_move(play, typed, move):
    assert f"A: {move}." in play(*typed)


def test_an_ambiguous_beginning_narrows_the_list(play):
    assert "1 work" in play("w") and "stock" not in play("w")
    assert "c 2 c 10 c 11 c 12" in play("walk c")


def test_a_number_is_not_short_for_a_longer_one(play):
    assert play("walk c 1").startswith("Refused: 1 cannot be its y")


def test_a_whole_name_beats_a_longer_one(play):
    setup = ["A.coins = 3", 'move named(deck, "Apple") to A.stall']
    assert "A: stock Apple Pie." in play(*setup, "stock a p", flags=["--debug"])
    assert "A: stock Apple." in play(*setup, "stock apple", flags=["--debug"])


def test_a_refused_move_is_not_taken_for_a_longer_legal_one(play, folder):
    (folder / "pies.rules").write_text(
        'variant "Pies" of "market.rules"\nrestrict stock "no raw fruit": card is not "Apple"\n'
    )
    setup = ["A.coins = 3", 'move named(deck, "Lamp") to A.stall']
    assert "no raw fruit" in play(*setup, "stock apple", flags=["pies.rules", "--debug"])


def test_answers_that_are_numbers_are_not_numbered(play):
    told = play("work", "1")
    assert "A's coins rise from 2 to 3" in told


def test_a_refusal_gives_the_rules_reason_and_costs_nothing(play):
    assert play("stock apple pie").startswith("Refused: Apple Pie costs 3 (1 more reason")
    play("stock apple pie", "99", "nonsense", "0", "save game.json")
    assert ruledeck.restore("game.json").moves_made == 0


def test_a_slip_gets_a_suggestion(play):
    assert "did you mean `work`" in play("wrok")
    assert "type `undo`" in play("unod")
    assert "the list runs to 3" in play("4")


def test_several_moves_on_a_line(play):
    told = play("work, 0")
    assert "A: work." in told and "picks 0" in told


def test_moves_typed_ahead_are_not_played_for_the_next_player(play):
    assert "`decline` was not played" in play("walk a 1, decline")


def test_a_move_and_a_command_of_one_name(play):
    stocked = ["stock apple", "decline", "walk a 1", "decline", "save game.json"]
    assert "A: load Apple" in play(*stocked, "load ap")
    assert "A to move" in play(*stocked, "work", "load game.json")
    assert "cannot be read" in play(*stocked, "/load Apple")


@pytest.mark.parametrize("mode", ["forced", "all"])
def test_windows_can_be_declined_unasked(play, mode):
    assert "B: Respond?" in play("walk a 1")
    assert "B to move" in play("walk a 1", flags=["--auto", mode])


def test_only_auto_all_declines_a_window_that_offers_something(play, folder):
    (folder / "heckle.rules").write_text(
        'variant "Heckle" of "market.rules"\naction heckle is Response\n'
    )
    flags = ["heckle.rules"]
    assert "B to move" not in play("walk a 1", "auto", flags=flags)
    assert "B to move" in play("walk a 1", "auto all", flags=flags)
    assert "A: Respond?" in play("walk a 1", "auto all", "walk a 1", flags=flags)


def test_completion_goes_an_argument_at_a_time():
    moves = ruledeck.load("market.rules").start(1).moves()
    assert choices.completions(moves, "W") == ["work", "walk "]
    assert choices.completions(moves, "walk ") == ["walk a ", "walk b ", "walk c "]
    assert choices.completions(moves, "walk c 1") == ["walk c 10", "walk c 11", "walk c 12"]


@pytest.mark.parametrize(
    "script", [b"walk a 1", b"walk a 1\r\n", b"\xef\xbb\xbf# first\n\n\xff\nwalk a 1\n"]
)
def test_scripts_in_their_ordinary_forms(run, script):
    assert "A: walk a 1." in run("play", "market.rules", "--seats", "human", typed=script)
