"""What a verdict tells a group: its figures, its sentences, and what it does not raise alarms over."""

from pathlib import Path

import ruledeck
from ruledeck.stats import Lineup
from ruledeck.validation.baseline import parent_game
from ruledeck.validation.pairs import Pairing

FEW = "--games", "30"
RANDOM = "--games", "60", "--seats", "random"

# A leads for three rounds of four. With `late`, B takes the lead in the last.
SCRIPTED = """game "Scripted"
players 2
option late = 0
each player:
    var points = 0
action work
action rest
play:
    for round in 1..4:
        for p in players: offer p: work, rest
        players[0].points += 1
        if round == 3: players[1].points += late
    finish "end": scores {p: p.points for p in players}
modify standing(p): p.points
measure "total": sum(p.points for p in players)
"""


def shifts(found):
    return {each["measure"]: each for each in found["shifts"]}


def test_the_figures_of_a_scripted_game(shell):
    Path("scripted.rules").write_text(SCRIPTED)
    own = (
        'set late = 9\nvar mine = 2\nmeasure "B ahead": players[1] in winners\nmeasure "mine": mine'
    )
    found = shell.json("validate", shell.variant(own, of="scripted"), *FEW)
    sides = {name: (each["base"], each["variant"]) for name, each in shifts(found).items()}
    assert sides.items() >= {
        "rounds": (4, 4), "margin": (4, 5), "comebacks": (0, 1), "lead_changes": (0, 1),
        "first": (1, 0), "real_choices_a_turn": (1, 1), "total": (4, 13), "B ahead": (0, 1),
        "mine": (None, 2),
    }.items()  # fmt: skip
    assert '"total" from 4.00 to 13.0 (a rise of ' in found["summary"]["changes"]
    scores = [
        (s["name"], s["base"], s["variant"]) for s in found["shifts"] if s["measure"] == "scores"
    ]
    assert scores == [("A", 4, 4), ("B", 0, 9)]
    assert found["summary"]["leaves_alone"].startswith("It leaves alone rounds (the same in")
    lines = shell("validate", "house.rules", *FEW).stdout.splitlines()
    assert "  set late = 9" in lines[:6] and any(
        each.startswith("It breaks") for each in lines[:12]
    )


def test_wins_that_only_lean_are_said_once_and_bounded(shell):
    ending = 'let die = roll(20)\n    finish "end": winners [players[0 if die <= 10 + late else 1]]'
    text = SCRIPTED.replace('finish "end": scores {p: p.points for p in players}', ending)
    Path("scripted.rules").write_text(text)
    found = shell.json("validate", shell.variant("set late = 2", of="scripted"), *RANDOM)
    changes, alone = found["summary"]["changes"], found["summary"]["leaves_alone"]
    assert "A's wins may rise" in changes and "acts first" not in changes
    widest = max(map(abs, shifts(found)["wins"]["change_interval"]))
    assert alone.endswith(f"; no seat's wins move by more than {100 * widest:.1f} points.")


def test_scores_that_all_rise_are_not_put_down_to_one_seat(shell):
    Path("scripted.rules").write_text(SCRIPTED)
    file = shell.variant("after work: me.points += 5", of="scripted")
    changes = shell.json("validate", file, *FEW)["summary"]["changes"]
    assert "everyone's scores" in changes and "a rise of between " in changes


def test_a_changed_test_gives_only_the_clause_that_failed(shell):
    extra = (
        'test "three":\n    A: walk\n    expect asked == B and A.distance == 1 + 2 and goal == 12\n'
    )
    Path("race.rules").write_text(Path("race.rules").read_text() + extra)
    found = shell.json("validate", shell.variant("modify stride(p): 4"), "--games", "2")
    whys = {each["name"]: each["why"] for each in found["test_failures"]}
    assert whys["three"] == "expected `A.distance == 1 + 2`, but A.distance is 4"


def test_changed_tests_with_one_reason_say_that_they_share_it(shell):
    extra = "".join(f'test "{n}":\n    A: walk\n    expect 3 == A.distance\n' for n in ("a", "b"))
    Path("race.rules").write_text(Path("race.rules").read_text() + extra)
    text = shell("validate", shell.variant("modify stride(p): 4"), "--games", "2").stdout
    assert "  a\n  b\n  These 2 fail for one reason:\n    expected `3 == A.distance`" in text


def test_a_comeback_is_from_halfway_or_later(shell):
    """B is behind only in the round named, and wins."""
    Path("scripted.rules").write_text(
        SCRIPTED.replace("players[0].points += 1", "players[1].points += 1").replace(
            "if round == 3: players[1].points += late",
            "players[0].points = 9 if round == late else 0",
        )
    )
    for late, is_comeback in ((1, 0), (2, 1), (3, 1)):
        found = shell.json("simulate", "scripted.rules", "--set", f"late={late}", "--games", "1")
        assert {each["name"]: each["mean"] for each in found["measures"]}[
            "comebacks"
        ] == is_comeback


def test_more_rounds_in_fewer_moves_are_both_told(shell):
    Path("slow.rules").write_text(
        'game "Slow"\nplayers 2\noption rounds = 2\naction work\nplay:\n    repeat rounds times:\n'
        "        for p in players:\n            repeat 18 // (rounds * rounds) times: offer p: work\n"
        '    finish "end"\n'
    )
    changes = shell.json("validate", "slow.rules", "--set", "rounds=3", *RANDOM)["summary"][
        "changes"
    ]
    assert "rounds from 2.00 to 3.00 (a rise of" in changes
    assert "moves from 16.0 to 12.0 (a fall of" in changes


def test_a_rule_that_seldom_comes_up_is_said_to(shell):
    Path("scripted.rules").write_text(SCRIPTED)
    rare = "after work:\n    let luck = roll(40)\n    if luck == 1: me.points += 1"
    found = shell.json("validate", shell.variant(rare, of="scripted"), *RANDOM)
    assert 0 < found["parted"] < 15
    assert f"differently in only {found['parted']} of 60 games" in found["summary"]["changes"]


def test_a_figure_known_only_vaguely_is_not_said_to_be_left_alone(shell):
    found = shell.json("validate", "race.rules", "--set", "sixes=reroll", "--games", "4")
    assert "rounds" not in found["summary"]["leaves_alone"]
    assert found["summary"]["leaves_alone"].endswith("that says little, so play more games.")


def test_it_seats_learned_bots_and_plays_to_the_precision(shell):
    game = ruledeck.load("race.rules", options={"sixes": "reroll"})
    found = ruledeck.validation.validate(game, precision=8, vary_players=False)
    assert found.lineup.seats == ("learned",) and len(found.comparison.pairs) >= 150
    assert all(each.margin <= 0.08 for each in found.differences if each.is_of_wins)
    assert (
        "one of the two"
        in shell("validate", "race.rules", "--precision", "5", *FEW, status=2).stderr
    )


def test_watching_changes_no_game(shell):
    variant = ruledeck.load(shell.variant('restrict boost "no": me.distance > 0\nset goal = 14'))
    pairing = Pairing(parent_game(variant), variant)
    for number in range(30):
        fast, *others = (
            pairing.play(Lineup(), 0, number, mode) for mode in ("fast", "watched", "compared")
        )
        assert all((fast.base, fast.variant) == (each.base, each.variant) for each in others)


def test_an_extra_roll_unpairs_nothing(shell):
    found = shell.json("validate", shell.variant("before sprint:\n    let _wasted = roll(6)"), *FEW)
    assert (found["verdict"], found["changed_results"]) == ("no effect", 0)


def test_a_rule_that_only_reorders_a_hand_is_warned_of(shell):
    two = 'extend card "Nudge":\n    copies = 4\ncard "Shove": Boost, 4 copies\n    worth = 2\n'
    deal = (
        "before boost: nothing\nreplace each player:\n    zone hand: Boost private = cards(Boost)"
    )
    shell.variant(two + deal, "parent")
    again = 'before walk:\n    let yes = confirm(me, "Again?")\n    if yes and not empty(me.hand): move me.hand.bottom to me.hand'
    found = shell.json("validate", shell.variant(again, of="parent"), *FEW)
    assert (found["parted"], found["changed_results"]) == (0, 0)
    assert any("only reorders the cards in `hand`" in each for each in found["warnings"])


def test_an_invariant_that_fails_only_in_a_test_is_no_fault_of_play(shell):
    staged = 'invariant "few": all(p.points <= most for p in players)\noption most = 20\n'
    staged += 'test "ahead":\n    start\n    A: work\n    given: A.points = 6\n    B: work\n'
    Path("scripted.rules").write_text(SCRIPTED + staged)
    found = shell.json("validate", shell.variant("set most = 6", of="scripted"), *RANDOM)
    assert found["verdict"] == "sound"
    breaks = 'It breaks nothing in 60 fuzzed games, but in tests it fails the invariant "few"; '
    assert found["summary"]["breaks"].startswith(breaks)
    file = shell.variant('set most = 6\nchanges test "ahead"', of="scripted")
    found = shell.json("validate", file, *RANDOM)
    assert found["overruled"] == []
    assert found["summary"]["breaks"].endswith("but overrules 1 test of the game.")


def test_an_overruled_invariant_is_named_with_its_line_and_its_tests(shell):
    file = shell.variant("after walk: advance(me, -5)")
    found = shell.json("validate", file, *FEW, status=1)
    (overruled,) = found["overruled"]
    assert overruled["declaration"] == 'remove invariant "nobody goes backwards"'
    assert overruled["tests"] == ["R1 a walk is three"] and found["pairs"] == 0
    assert overruled["declaration"] in found["summary"]["breaks"]
    assert shell("validate", file, *FEW, status=1).stderr.startswith("broken: the invariant")
    shell.variant(f"after walk: advance(me, -5)\n{overruled['declaration']}")
    found = shell.json("validate", file, "--games", "5", "--max-moves", "30")
    assert "A.distance is -2" in found["test_failures"][0]["why"]


def test_a_position_that_can_no_longer_arise_overrules_no_invariant(shell):
    extra = 'invariant "near the course" for p in players: p.distance < goal + 12\ntest "late":\n    given: place(A, 20)\n    start\n    expect asked == A\n'
    Path("race.rules").write_text(Path("race.rules").read_text() + extra)
    found = shell.json("validate", shell.variant("set goal = 6"), *FEW)
    assert (found["overruled"], found["unusable_tests"]) == ([], ["late"])
    assert "remove invariant" not in found["summary"]["breaks"]


def test_a_test_that_needs_a_removed_card_is_listed_apart(shell):
    extra = 'card "Shove": Boost\n    worth = 2\ntest "dealt":\n    given: move named(deck, "Shove") to A.hand\n    expect goal == 12\n'
    Path("race.rules").write_text(Path("race.rules").read_text() + extra)
    found = shell.json("validate", shell.variant('remove card "Shove"'), *FEW)
    assert (found["changed_tests"], found["unusable_tests"]) == ([], ["dealt"])
    assert found["test_failures"][0]["why"].startswith("its set-up needs Shove")


def test_a_variant_of_a_variant_is_compared_with_its_parent_or_with_another(shell):
    shell.variant("set goal = 30", "long")
    file = shell.variant("set sixes = reroll", of="long")
    found = shell.json("validate", file, *FEW)
    assert found["against"] == "Race + long" and shifts(found)["length"]["base"] > 15
    assert [each["text"] for each in found["amendments"]] == ["set sixes = reroll"]
    found = shell.json("validate", file, *FEW, "--against", "race.rules")
    assert shifts(found)["length"]["base"] < 10 and len(found["amendments"]) == 2


def test_games_unlike_real_ones_are_warned_of(shell):
    found = shell.json("validate", "race.rules", "--set", "goal=90", "--max-moves", "14", *FEW)
    assert "100% of the variant's games ended at a limit" in " ".join(found["warnings"])
    Path("scripted.rules").write_text(
        SCRIPTED + "bot idle:\n    prefer rest\n    otherwise random\n"
    )
    leap = 'action leap: me.points += 1\nreplace play:\n    offer players[0]: rest, leap\n    finish "end"'
    found = shell.json("validate", shell.variant(leap, of="scripted"), *FEW, "--seats", "idle")
    assert "the bots never chose `action leap`" in " ".join(found["warnings"])
