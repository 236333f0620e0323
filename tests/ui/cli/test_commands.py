"""`games`, `check` and `test` as a script meets them: a real process, outside the checkout."""

import json
import os
import subprocess
import sys

import pytest

from ruledeck.ui.cli import COMMANDS


@pytest.fixture
def run(tmp_path):
    def run(*words, rules=None, **environment):
        if rules is not None:
            (tmp_path / "mine.rules").write_text(rules, encoding="utf-8")
        return subprocess.run(
            [sys.executable, "-m", "ruledeck", *words],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | environment,
        )

    return run


def test_help_lists_every_command(run):
    listed = run("--help").stdout.partition("Commands:")[2]
    assert [line.split()[0] for line in listed.splitlines() if line[2:3].strip()] == list(COMMANDS)


def test_games_lists_the_bundled_games(run):
    games = {game["name"]: game for game in json.loads(run("games", "--json").stdout)["games"]}
    assert set(games) == {
        "cpu", "harddrive", "terminal01", "windows93", "netwar", "kuhn", "leduc", "hearts", "crazy-eights",
        "deck-builder", "duel", "draft", "co-op", "solitaire", "gin-rummy", "euchre", "spades", "holdem",
    }  # fmt: skip
    assert (games["cpu"]["min_players"], games["cpu"]["max_players"]) == (2, 5)


def test_check_reports_every_mistake_as_json(run):
    done = run(
        "check",
        "mine.rules",
        "--json",
        rules='variant "V" of kuhn\ndef a = pott\ndef b = 1 + true\n',
    )
    found = json.loads(done.stdout)["diagnostics"]
    assert done.returncode == 1
    assert [(d["severity"], d["code"], d["file"], d["line"], d["column"]) for d in found] == [
        ("error", "unknown-name", "mine.rules", 2, 9),
        ("error", "wrong-type", "mine.rules", 3, 13),
    ]


def test_a_warning_fails_only_when_strict(run):
    assert (
        run("check", "kuhn", "mine.rules", rules='variant "V" of kuhn\ndef a = 1\n').returncode == 0
    )
    assert run("check", "mine.rules", "--strict").returncode == 1


def test_check_reports_a_refused_set_up(run):
    done = run("check", "crazy-eights", "--set", "hand_size=40")
    assert done.returncode == 1
    assert "error[bad-setup]: the deck is too small" in done.stdout


def test_test_reports_each_scenario_as_json(run):
    done = run(
        "test",
        "mine.rules",
        "--json",
        rules='variant "V" of kuhn\ntest "mine":\n    expect pot == 3\n',
    )
    assert done.returncode == 1
    assert [test["passed"] for test in json.loads(done.stdout)["tests"]] == [
        True,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", "kunh"], "did you mean `kuhn`?"),
        (["check", "."], "is a folder"),
        (["check", "kuhn", "--players", "9"], "2 to 4 players"),
        (["test", "crazy-eights", "--set", "handsize=3"], "did you mean `hand_size`?"),
        (["test", "kuhn", "--set", "x"], "needs a value"),
        (["test", "kuhn", "--only", "nothing like it"], "no test's name holds"),
        (["test", "kuhn", "--bogus"], "No such option"),
    ],
)
def test_a_wrong_call_exits_with_2(run, words, message):
    done = run(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_users_text_stays_text_on_any_terminal(run):
    name = "[rare] [/] :fire: ♠ \\u{1b}[2J"
    rules = f'variant "V" of kuhn\ntest "{name}":\n    expect pot == 3\n'
    done = run("test", "mine.rules", rules=rules, PYTHONIOENCODING="cp1252")
    assert "FAILED [rare] [/] :fire: ♠ \ufffd[2J" in done.stdout
