"""`ruledeck validate`: each verdict, and the evidence under it."""

from pathlib import Path

import pytest

import ruledeck
from ruledeck.fuzz import fuzz
from ruledeck.stats import Lineup
from ruledeck.validation import validate

FEW = "--games", "40"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("", "no effect"),
        ("set goal = 12", "no effect"),
        ("set colour = blue", "no effect"),
        ("modify stride(p): it + 0", "no effect"),
        ("replace def stride(p) = 1 + 2", "no effect"),
        ('restrict walk "never met": me.distance < 500', "no effect"),
        ("var walks = 0\nafter walk: walks += 1", "no effect"),
        ("remove hook cheer", "no effect"),
        ('invariant "short" for p in players: p.distance < 50', "no effect"),
        ("modify interest(m) if m.actor.distance > 500: 1", "no effect"),
        ("after walk if me.distance > 500: advance(me, 1)", "inconclusive"),
        ("set goal = 9\nafter stumble(p): p.distance -= 1", "inconclusive"),
        ("action fly: advance(me, 9)", "inconclusive"),
        ("waive fresh of sprint if me.distance > 500", "inconclusive"),
        ("set goal = 20", "sound"),
        ("set sixes = reroll", "sound"),
        ("remove action boost", "sound"),
        ('extend action boost:\n    require "never": false', "sound"),
        ('extend card "Nudge":\n    worth = 5', "sound"),
        ("after boost: reveal card\nbefore walk: reveal me.hand", "sound"),
        ("replace each player:\n    zone hand: Boost public", "sound"),
        ('replace players 4\nextend card "Nudge":\n    copies = 4', "sound"),
        ("after boost: advance(me, -5)", "broken"),
        ('restrict walk, sprint, boost "tired": me.distance < 7', "broken"),
        ("after walk:\n    while true: nothing", "broken"),
        ('test "mine":\n    expect goal == 1', "broken"),
        ("after wlak: nothing", "broken"),
        ('require "never": false', "broken"),
    ],
)
def test_the_verdict(shell, text, verdict):
    games = ("--games", "1") if "while true" in text else FEW
    output = shell("validate", shell.variant(text), *games, status=int(verdict == "broken")).stdout
    assert output.startswith(f"{verdict}: ")


def test_a_plain_game_is_tested_and_fuzzed(shell):
    assert shell.json("validate", "race.rules", *FEW)["verdict"] == "sound"
    Path("race.rules").write_text(
        Path("race.rules").read_text().replace("= 3\n\n# Moves", "= 4\n\n# Moves")
    )
    assert shell.json("validate", "race.rules", *FEW, status=1)["failed_tests"] == [
        "R1 a walk is three"
    ]


def test_a_new_finding_is_told_and_written_as_a_failing_test(shell):
    file = shell.variant("after boost: advance(me, -5)")
    (finding,) = shell.json("validate", file, *FEW, status=1)["findings"]
    assert (finding["kind"], finding["moves"]) == ("invariant", ["boost Nudge"])
    shell("test", finding["test_file"], status=1)
    assert "A: boost Nudge" in shell("validate", file, *FEW, status=1).stdout


def test_what_the_plain_game_has_too_is_set_apart(shell):
    faults = 'after boost: assert me.distance < 5\ntest "old":\n    expect goal == 1\n'
    Path("race.rules").write_text(Path("race.rules").read_text() + faults)
    found = shell.json("validate", "race.rules", "--set", "goal=15", *FEW)
    assert (found["verdict"], found["findings"], found["changed_tests"]) == ("sound", [], [])
    assert (len(found["base_findings"]), found["base_failed_tests"]) == (1, ["old"])


def test_changed_tests_fail_a_strict_run_until_acknowledged(shell):
    file = shell.variant("modify stride(p): it + 1")
    assert shell.json("validate", file, *FEW)["changed_tests"] == ["R1 a walk is three"]
    shell("validate", file, *FEW, "--strict", status=1)
    shell.variant('modify stride(p): it + 1\nchanges test "R1"')
    found = shell.json("validate", file, *FEW, "--strict")
    assert found["changed_tests"] == found["acknowledged_tests"] == ["R1 a walk is three"]


def test_a_test_that_another_variant_upsets_is_changed_and_not_broken(shell):
    first = shell.variant('set sixes = reroll\ntest "near":\n    expect goal == 12', "first")
    second = shell.variant("set goal = 20", "second")
    for files in ([first, second], [second, first]):
        found = shell.json("validate", "race.rules", *files, *FEW)
        assert (found["verdict"], found["changed_tests"]) == ("sound", ["near"])


def test_a_clash_names_both_files(shell):
    files = [shell.variant(f"set goal = {n}", f"goal{n}") for n in (5, 6)]
    found = shell.json("validate", "race.rules", *files, status=1)
    assert found["verdict"] == "broken" and all(file in found["reason"] for file in files)


def test_games_diverge_only_where_the_amendment_applied(shell):
    found = shell.json("validate", "race.rules", "--set", "sixes=reroll", "--games", "300")
    (amendment,) = found["amendments"]
    assert 0 < found["changed_results"] == amendment["changed_results"]
    assert amendment["changed_results"] < found["parted"] <= amendment["applied"] < 150
    story = found["parting"]
    assert story["moves"] == 1 and story["before"][-2:] == ["A: sprint", "A d6 shows 6"]
    assert story["reason"].startswith("A's `distance` is")


def test_a_forbidden_move_diverges_only_in_games_that_would_make_it(shell):
    found = shell.json(
        "validate", shell.variant('restrict boost "no": me.distance > 0'), "--games", "300"
    )
    assert found["amendments"][0]["applied"] == 300
    assert found["parted"] == pytest.approx(300 * 5 / 9, abs=25)
    assert found["parting"]["reason"] == "A may no longer play `boost Nudge`"


def test_an_extra_question_is_no_divergence_if_it_is_turned_down(shell):
    text = 'before play:\n    let yes = confirm(players[0], "Head start?")\n    if yes: advance(players[0], 1)'
    text = text.replace("before play", "before boost if me.seat == 0")
    found = shell.json("validate", shell.variant(text), "--games", "300")
    assert 0.35 < found["parted"] / found["amendments"][0]["applied"] < 0.65
    assert found["parting"]["reason"] == 'A is asked something new: "Head start?"'


def test_the_player_count_at_which_a_rule_applies_is_the_one_compared(shell):
    file = shell.variant("modify stride(p) if p.seat == 2: 6")
    found = shell.json("validate", file, "--games", "300")
    real = {(s["measure"], s["name"]) for s in found["shifts"] if s["real"]}
    assert found["players"] == 3 and ("wins", "C") in real and "C's wins rise" in found["reason"]
    assert shell.json("validate", file, *FEW, "--players", "2")["verdict"] == "inconclusive"


def test_an_option_can_be_set_on_both_sides(shell):
    file = shell.variant("after walk if goal == 5: advance(me, 1)")
    found = shell.json("validate", file, "--set-both", "goal=5", *FEW)
    assert found["verdict"] == "sound" and [a["text"] for a in found["amendments"]] == [
        "after walk"
    ]
    found = shell.json("validate", file, "--set-both", "goal=3", *FEW)
    assert found["base_failed_tests"] == found["changed_tests"] == []


def test_a_change_against_the_first_player_shows_though_a_lot_decides_who_that_is(shell):
    Path("lot.rules").write_text("""game "Lot"
players 2
option steps = 0
action go
play:
    let first = random(players)
    offer first: go
    finish "done": winners [left_of(first, steps)]
""")
    found = shell.json("validate", "lot.rules", "--set", "steps=1", *FEW)
    assert found["reason"] == "nothing new broke; wins by whoever acts first fall (100% to 0%)"


def test_what_a_bot_reaches_only_in_search_does_not_count(shell):
    file = shell.variant("after boost: advance(me, 0)")
    found = shell.json("validate", file, "--seats", "mcts", "--set-both", "goal=3", "--games", "10")
    assert found["amendments"][0]["applied"] == 0


def test_workers_change_nothing_even_when_the_run_sizes_itself(shell, monkeypatch):
    monkeypatch.setattr("ruledeck.validation.verdict._FUZZ_MOVES", 300)
    call = "validate", "race.rules", "--set", "goal=20", "--precision", "6", "--seats", "learned"
    found = shell.json(*call)
    assert found == shell.json(*call, "--jobs", "2") and "games get longer" in found["reason"]


def test_hard_drive_with_lethal_greater_changes_the_books_examples():
    game = ruledeck.load("harddrive", options={"lethal": "greater"})
    found = validate(game, games=2, lineup=Lineup(), vary_players=False)
    assert found.verdict == "sound"
    assert {"HD-E1", "HD-E2", "HD-E3"} <= {
        result.name.split()[0] for result in found.tested.changed
    }


def test_a_default_value_has_no_effect(shell):
    found = shell.json("validate", "race.rules", "--set", "sixes=count", *FEW)
    assert (found["verdict"], found["parted"]) == ("no effect", 0)


def test_a_branch_of_an_amendment_that_never_ran_is_pointed_out(shell):
    file = shell.variant("after walk:\n    if me.distance > 500:\n        advance(me, 1)")
    assert "the fuzzer never reached house.rules:4" in shell("validate", file, *FEW).stdout


def test_cpu_with_chained_reactions_is_broken(monkeypatch):
    def briefly(game, **arguments):
        """To the first finding, and hardly at all in the plain game."""
        return fuzz(game, **arguments, until=bool if game.options else lambda _: True)

    monkeypatch.setattr("ruledeck.validation.verdict.fuzz", briefly)
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 0)
    monkeypatch.setattr("ruledeck.fuzz.tells.plan", lambda *_: [])
    game = ruledeck.load("cpu", options={"reaction_chain": "on"})
    found = validate(game, games=70)
    assert found.verdict == "broken" and "repeat" in [finding.kind for finding in found.fuzzed.new]
