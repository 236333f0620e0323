"""The players' commands, the seats, and never losing a game."""

import json
import re
from types import SimpleNamespace

import pytest

import ruledeck
from ruledeck.ui.terminal.commands import COMMANDS

LIT = ("play", "market.rules", "--from", "lamp is lit")


def rescued(output):
    return re.findall(r"ruledeck play (\S+\.json)", output)[-1]


def test_help_lists_the_commands_and_describes_actions(play):
    told = play("help")
    assert [c.usage for c in COMMANDS.values() if (c.usage in told) == c.for_authors] == []
    assert "walk X Y Walks to a square." in play("help walk")


def test_card(play):
    assert "Apple Pie Card price 3 Takes an afternoon. In A's hand" in play("card apple p")
    assert "Crisp." in play("card") and "Your cards are worth" not in play("card")
    assert "did you mean `Lamp`" in play("card lump")


def test_why_gives_each_failing_requirement_with_its_values_and_line(play, folder):
    lines = (folder / "market.rules").read_text().split("\n")
    line = next(n for n, text in enumerate(lines, 1) if "costs {card.price}" in text)
    told = play("why stock apple pie")
    assert told.startswith(
        "• Apple Pie costs 3 needs me.coins >= card.price me.coins = 2 card.price = 3 "
        f"at market.rules:{line} • pies wait for the second stall"
    )
    assert play("stock apple pie", "why") == told
    assert "is legal" in play("why stock apple")


def test_why_an_action_cannot_be_taken_at_all(play):
    told = play("A.coins = 0", "why stock", flags=["--debug"])
    assert "• stock Apple: Apple costs 1" in told


def test_explain_names_the_effects_that_made_a_value(run):
    typed = ["explain takings(Ann)", "explain worth Apple", "card apple"]
    _, whole, part, card = (" ".join(x.split()) for x in run(*LIT, typed=typed).split("Bob> "))
    assert "takings(Ann) = 5" in whole and "worth(Lamp) = 3" in whole
    for told in (whole, part, card):
        assert re.search(r"worth\(Apple\) = 2 .*1 by the rule at \S+ 2 after Lamp, at market", told)


def test_explain_changes_nothing(play):
    assert "would change the game" in play("explain A.coins = 9")
    assert "A.coins * 2 + count(me.hand) = 6" in play("explain A.coins * 2 + count(me.hand)")
    assert "start the game with --debug" in play("eval A.coins = 9")


def test_a_hint_is_a_legal_move_and_is_not_played(play):
    hint = re.search(r"Hint: (.*?) The game", play("hint"))[1].partition(
        " It is suggested because"
    )[0]
    assert f"A: {hint}." in play("hint", hint, "log")


def test_undo_takes_back_the_bots_replies_and_redo_restores_them(play):
    def steps(*typed):
        play(*typed, "save game.json", seats="human,random", flags=["--auto", "all"])
        with open("game.json") as file:
            return json.load(file)["steps"]

    one, two = steps("walk a 1"), steps("walk a 1", "walk b 2")
    assert len(two) > len(one) + 2
    assert steps("walk a 1", "walk b 2", "undo") == one
    assert steps("walk a 1", "walk b 2", "undo 2", "redo", "redo") == two
    assert "nothing to undo" in play("undo")
    assert "nothing to redo" in play("walk a 1", "undo", "walk a 2", "redo")


def test_undo_does_not_roll_again(play):
    rolls = re.findall(r"d6 shows (\d)", play(*["work", "undo"] * 5, whole=True))
    assert len(rolls) == 5 and len(set(rolls)) == 1


def test_a_loaded_game_can_be_undone_and_taken_another_way(play, run):
    play("work", "0", "decline", "work", "save game.json")
    assert "A: walk a 1." in run("play", "game.json", typed=["undo 9", "walk a 1"])


def test_save_does_not_overwrite_another_kind_of_file(play, folder):
    (folder / "notes.txt").write_text("mine")
    assert "not a saved game" in play("save notes.txt")
    assert "only with --debug" in play("save market.rules")
    assert "cannot be written" in play("save nowhere/game.json")
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("last", [[], ["quit", "1"]])
def test_leaving_saves_the_game_in_the_middle_of_an_effect(play, last):
    state = ruledeck.restore(rescued(play("work", *last, whole=True)))
    assert (state.prompt, state.moves_made) == ("Keep how many?", 1)


def test_load_saves_the_game_that_it_puts_away(play):
    output = play("save game.json", "work", "load game.json", whole=True)
    assert ruledeck.restore(rescued(output)).moves_made == 1


def test_the_game_is_saved_elsewhere_if_the_usual_folder_fails(play, folder):
    (folder / "saves").write_text("in the way")
    assert ruledeck.restore(rescued(play("work", whole=True))).moves_made == 1


def test_a_failing_rule_loses_nothing(play, run, folder):
    (folder / "zero.rules").write_text(
        'variant "Zero" of "market.rules"\nbefore work: divisor = 0\n'
    )
    output = play("work", "1", flags=["zero.rules"], status=1, whole=True)
    assert "division by zero" in output
    assert ruledeck.restore(rescued(output)).prompt == "Keep how many?"
    assert "division by zero" in run("replay", rescued(output), status=1)
    told = play("work", "1", "undo", "walk a 1", flags=["zero.rules"], status=1)
    assert "A: walk a 1." in told


def test_a_bot_whose_move_fails_is_not_played_for(play, folder):
    (folder / "bad.rules").write_text(
        'variant "Bad" of "market.rules"\nbefore decline: assert "no sulking": false\n'
    )
    told = play("walk a 1", "decline", flags=["bad.rules"], seats="human,random", status=1)
    assert told.startswith("It is B's move")


def test_the_clock_runs_on_through_a_save_and_a_late_line_is_not_played(play, run, monkeypatch):
    now = [0.0]

    def monotonic():
        now[0] += 1
        return now[0]

    monkeypatch.setattr("ruledeck.ui.terminal.loop.time", SimpleNamespace(monotonic=monotonic))
    play("moves", "moves", "moves", "save game.json", flags=["--set", "seconds=5"])
    output = run("play", "game.json", typed=["moves", "work"])
    assert "A: time out" in output and "A: work" not in output


def test_bots_alone_play_to_the_end_and_alike_each_time(run):
    call = ("play", "market.rules", "--seats", "mcts,random,random", "--seed", "3", "--budget", "5")
    output = run(*call)
    assert "Game over: sold out" in output and "C (random)" in output
    assert run(*call) == output
    assert "Unfinished after 3 moves" in run(*call, "--max-moves", "3")


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--seats", "human,rondom"], "did you mean `random`"),
        (["--seats", "human,human,human", "--players", "2"], "3 seats are named, but 2 play"),
        (["--seats", "human,human,human,human"], "2 to 3 players"),
        (["--from", "nothing like it"], "no test's name holds"),
        (["--from", "a"], "say which"),
        (["--save", "market.rules"], "not a saved game"),
    ],
)
def test_wrong_calls(run, flags, problem):
    assert problem in run("play", "market.rules", *flags, status=2)


@pytest.mark.parametrize("name", COMMANDS)
def test_no_argument_upsets_a_command(play, name):
    odd = ["", "0", "-1", "²", "9" * 5000, "((", '"', "a\0b", "/", "A.hand[9]", "1 / 0", ".rules"]
    for flags in ([], ["--debug"]):
        assert play(*(f"/{name} {x}" for x in odd), "table", flags=flags, whole=True)
