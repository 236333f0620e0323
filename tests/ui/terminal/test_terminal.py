"""The REPL in a real pseudo-terminal."""

import os
import re
import signal
import sys

import pytest

import ruledeck

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")

KNOWN = ("market.rules", "--from", "known hands")
COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:[34][0-8]|9[0-7])(?:;\d+)*m")


@pytest.fixture
def spawn():
    children = []

    def spawn(*arguments, **variables):
        child = pexpect.spawn(
            sys.executable,
            ["-m", "ruledeck", "play", *arguments],
            env={**os.environ, "TERM": "xterm-256color", **variables},
            dimensions=(24, 80),
            encoding="utf-8",
            timeout=60,
        )
        children.append(child)
        return child

    yield spawn
    for child in children:
        child.close(force=True)


def prompted(child, prompt):
    """Waits for a fresh prompt, and gives what was printed before it."""
    child.expect_exact("\x1b[?2004h")  # the line editor starts by turning on bracketed paste
    printed = child.before
    child.expect_exact(prompt)
    return printed


def saved(child):
    child.expect(r"ruledeck play (\S+\.json)")
    path = child.match[1]
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == 0
    return ruledeck.restore(path)


def test_completion_history_and_enter(spawn):
    child = spawn(*KNOWN, "--seats", "human,random", "--auto", "forced")
    assert COLOUR.search(prompted(child, "A>"))
    child.send("wal\t")
    child.expect_exact("k")
    child.send("b 2\r")
    assert "A walks to b2" in prompted(child, "A>")
    child.send("\x1b[A")
    child.expect_exact("walk b 2")
    child.send("\r")
    assert "A walks to b2" in prompted(child, "A>")
    child.send("auto off\r")
    prompted(child, "A>")
    child.send("walk a 1\r")
    assert "Respond?" in prompted(child, "A>")
    child.send("\r")
    assert "A to move" in prompted(child, "A>")


@pytest.mark.parametrize("ending", ["c", "d", signal.SIGTERM])
def test_an_interruption_saves_the_game(spawn, ending):
    child = spawn(*KNOWN, "--seats", "human,random", NO_COLOR="1")
    printed = prompted(child, "A>")
    child.send("work\r")
    assert not COLOUR.search(printed + prompted(child, "A>"))
    child.sendcontrol(ending) if isinstance(ending, str) else child.kill(ending)
    assert saved(child).prompt == "Keep how many?"


def test_ctrl_c_while_a_bot_thinks(spawn):
    child = spawn(*KNOWN, "--seats", "human,mcts", "--budget", "100000000")
    prompted(child, "A>")
    child.send("walk a 1\r")
    child.expect_exact("B is thinking")
    child.sendintr()
    assert saved(child).moves_made in (1, 2)


def test_hot_seat_hides_the_screen_and_the_history(spawn):
    child = spawn(*KNOWN, "--seats", "human,human")
    assert "Apple" not in prompted(child, "Pass the keyboard to A")
    child.send("\r")
    assert "Apple Pie" in prompted(child, "A>")
    child.send("why stock apple pie\r")
    prompted(child, "A>")
    child.send("walk a 1\r")
    printed = prompted(child, "Pass the keyboard to B")
    assert "\x1b[2J\x1b[3J" in printed and "Lamp" not in printed
    child.send("\r")
    printed = prompted(child, "B>")
    assert "Lamp" in printed and "Apple" not in printed
    child.send("\x1b[A\x1b[A\r")
    printed = prompted(child, "B>")
    assert "pie" not in printed and "B to move" in printed


def test_a_timed_turn_runs_out_by_itself(spawn):
    settings = ["--set", "timed_turns=true", "--set", "turn_seconds=1"]
    child = spawn("netwar", "--seats", "human,random", "--seed", "2", *settings)
    while "Your turn" not in (printed := prompted(child, "South")):
        child.send("done\r" if "done" in printed else "1\r")
    child.expect_exact("[0:01]")
    assert "South: time out" in prompted(child, "South")
    child.sendcontrol("d")
    assert any(text == "time out" for _, text in saved(child).transcript().moves)


def test_a_dumb_terminal_gets_no_escapes(spawn):
    child = spawn(*KNOWN, "--seats", "human,random", TERM="dumb")
    child.expect_exact("A> ")
    child.send("work\r")
    child.expect_exact("Keep how many?")
    assert "\x1b" not in child.before
    child.expect_exact("A> ")
    child.sendcontrol("c")
    assert saved(child).moves_made == 1


def test_a_game_is_played_to_its_end(spawn):
    child = spawn("kuhn", "--seed", "1")
    while "Game over" not in prompted(child, ">"):
        child.send("bet\r")
    child.send("quit\r")
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == 0 and "saved" not in child.before


def test_a_question_with_one_answer_is_played_unless_auto_is_off(spawn):
    child = spawn(*KNOWN, "--seats", "human,random", NO_COLOR="1")
    prompted(child, "A>")
    child.send("walk a 1\r")
    printed = prompted(child, "A>")
    assert "Played for you: decline" in printed and "Respond?" not in printed
    child = spawn(*KNOWN, "--seats", "human,random", "--auto", "off")
    prompted(child, "A>")
    child.send("walk a 1\r")
    assert "Respond?" in prompted(child, "A>")
