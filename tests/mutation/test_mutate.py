"""`ruledeck test --mutate`, held against editing the file and running every test."""

import shutil
from pathlib import Path

import pytest

import ruledeck
from ruledeck import limits
from ruledeck.mutation import mutate
from ruledeck.testing import run_tests
from ruledeck.workers import Workers

SHOP = Path(__file__).with_name("shop.rules")
ARMOURY = SHOP.with_name("armoury.rules")


@pytest.fixture(scope="module")
def outcomes():
    with Workers(1) as workers:
        return mutate(ruledeck.load(SHOP), workers, moves=0).outcomes


@pytest.fixture
def shop(shell):
    shutil.copy(SHOP, ".")
    return lambda *flags, **how: shell(
        "test", "shop.rules", "--mutate", "--jobs", "1", *flags, **how
    )


def the_slow_way(mutant, folder, game):
    """Edits a copy of the files, and runs every test."""
    for path in SHOP.parent.glob(f"{game.stem}.*"):
        shutil.copy(path, folder)
    span = mutant.span
    edited, path = folder / Path(span.source.name).name, folder / game.name
    lines = edited.read_text().split("\n")
    before = lines[span.line - 1][: span.column - 1]
    after = lines[span.end_line - 1][span.end_column - 1 :]
    lines[span.line - 1 : span.end_line] = [before + mutant.text + after]
    edited.write_text("\n".join(lines))
    try:
        game = ruledeck.load(path)
    except ruledeck.CheckError:
        return "invalid"
    return "missed" if all(result.passed for result in run_tests(game)) else "noticed"


def test_every_verdict_is_that_of_editing_the_file(outcomes, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 5000)
    verdicts = [outcome.status.replace("unreached", "missed") for outcome in outcomes]
    assert verdicts == [the_slow_way(each.mutant, tmp_path, SHOP) for each in outcomes]
    assert set(verdicts) == {"noticed", "missed", "invalid"}


@pytest.mark.parametrize(
    ("line", "changes"),
    [
        ("option goal", ["3 changed to `4`"]),
        ("def price(p: ", ["+ p.stock dropped", "2 + dropped", "2 changed to `3`"]),
        ("modify price", ["modify price(p) if p.coins > 5: it - 1 dropped", "p.coins > 5 changed to `true`", "> changed to `>=`", "5 changed to `6`", "- 1 dropped", "1 changed to `2`"]),
        ('"the shelf', ['require shelf "the shelf is full": me.stock < 2 dropped', "< changed to `<=`", "2 changed to `1`"]),
        ("cost spend", ["cost spend(me, price(me)) dropped"]),
        ("replace def", ["1 changed to `2`"]),
        ("me.coins > 20", []),
        ("say ", []),
        ("def total", []),
        ("invariant ", []),
        ("show ", []),
        ("A.coins = 9", []),
    ],
)  # fmt: skip
def test_what_is_changed(outcomes, line, changes):
    mutants = [outcome.mutant for outcome in outcomes]
    on_line = [m for m in mutants if line in m.shown.source.line(m.shown.line)]
    assert [f"{m.shown.text} {m.change}" for m in on_line] == changes


def test_the_numbers_and_abilities_of_card_tables_are_changed_and_so_are_dice(tmp_path):
    with Workers(1) as workers:
        outcomes = mutate(ruledeck.load(ARMOURY), workers, moves=0).outcomes
    verdicts = [outcome.status.replace("unreached", "missed") for outcome in outcomes]
    assert verdicts == [the_slow_way(each.mutant, tmp_path, ARMOURY) for each in outcomes]
    numbers = [
        (each.mutant.column, each.mutant.shown.text, each.mutant.text, each.status)
        for each in outcomes
        if each.mutant.kind == "number"
    ]
    assert numbers == [
        (None, "0", "1", "noticed"),
        (None, "6", "7", "missed"),
        (None, "6", "5", "noticed"),
        (None, "0", "1", "noticed"),
        ("power", "9", "10", "noticed"),
        ("copies", "2", "3", "noticed"),
        ("power", "3", "4", "noticed"),
        ("marks", "1", "2", "missed"),
        ("marks", "7", "8", "noticed"),
        (None, "4", "5", "noticed"),
        ("power", "5", "6", "unreached"),
    ]


def test_the_listing_names_a_number_s_column(shell):
    stdout = shell(
        "test", str(ARMOURY), "--mutate", "--jobs", "1", "--lines", "armoury.csv:3"
    ).stdout
    assert "\n  Mk 2,,5,,,\n        ^ no test reads this `power`\n" in stdout


def test_a_mutant_that_loops_is_stopped_before_the_step_limit(shop, monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 10**12)
    assert "1 change, 1 noticed" in shop("--lines", "shop.rules:47").stdout


def test_the_listing_points_at_each_change_and_strict_fails(shop):
    result = shop(
        "--lines",
        "shop.rules:21",
        "--lines",
        "shop.rules:36-37",
        "--moves",
        "0",
        "--strict",
        status=1,
    )
    assert result.stdout.split("\n") == [
        "shop.rules:21",
        '  require "too dear": p.coins >= n',
        "  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ dropped",
        "                              ^^ changed to `>`",
        "",
        "shop.rules:37",
        "  me.coins = 0",
        "  ^^^^^^^^^^^^ no test runs this",
        "",
        "Shop: 4 changes, 0 noticed, 4 missed (2 that no test reaches)",
        "",
    ]


def test_an_invariant_notices_in_random_play_what_no_test_does(shop):
    assert "^ dropped, noticed by random play" in shop("--lines", "shop.rules:21", "-v").stdout


def test_only_a_variant_s_own_lines_are_changed_and_its_changed_tests_left_out(shop, shell):
    text = 'modify price: it + 1\nchanges test "costs", "rich"\ntest "dear": expect price(A) > 2'
    variant = shell.variant(text, of="shop")
    mutants = shell.json("test", variant, "--mutate", "--jobs", "2")["mutants"]
    assert [(m["file"], m["text"], m["noticed_by"]) for m in mutants] == [
        (variant, "modify price: it + 1", "dear"),
        (variant, "+ 1", "dear"),
        (variant, "it +", "dear"),
        (variant, "1", None),
    ]


def test_a_sample_follows_from_its_seed(shop):
    one, same, other = (
        shop("--sample", "3", "--seed", seed, "--moves", "0", "-v").stdout for seed in "112"
    )
    assert one == same != other
    assert "These come from 3 of the" in one


def test_failing_tests_come_first(shop, shell):
    result = shop(shell.variant("modify price: it + 1", of="shop"), status=1)
    assert "FAILED buying costs two" in result.stdout
    assert "must pass before" in result.stderr


def test_wrong_flags_are_refused(shop, shell):
    assert "did you mean `shop.rules`" in shop("--lines", "shup.rules:3", status=2).stderr
    assert "is for `--mutate`" in shell("test", "shop.rules", "--sample", "3", status=2).stderr
