"""Each file in messages/ carries, on the offending line, every message that the checker gives."""

from pathlib import Path

import pytest

import ruledeck
from expectations import assert_expected
from ruledeck import paths
from ruledeck.testing import run_tests

HERE = Path(__file__).parent
BASE = HERE / "base.rules"


def diagnostics(*files):
    try:
        return ruledeck.load(*files).rules.warnings
    except ruledeck.CheckError as error:
        return error.diagnostics


def variant(folder, name, body, base=BASE):
    path = folder / f"{name}.rules"
    path.write_text(f'variant "{name}" of "{base.as_posix()}"\n{body}\n')
    return path


@pytest.mark.parametrize("path", sorted(HERE.glob("messages/*.rules")), ids=lambda path: path.stem)
def test_the_messages_are_those_expected(path):
    assert_expected(path, diagnostics(path))


@pytest.mark.parametrize(
    "game",
    [*paths.bundled_games(), *sorted((paths.ROOT / "examples").glob("**/*.rules"))],
    ids=lambda game: Path(game).stem,
)
def test_bundled_games_and_examples_have_no_warnings(game):
    assert [str(found) for found in diagnostics(game)] == []


def test_a_message_shows_the_line_and_marks_the_span(tmp_path):
    path = variant(tmp_path, "typo", "def limit_for(p: Player) = hand_sise + 1")
    (found,) = diagnostics(path)
    assert str(found).splitlines() == [
        "error[unknown-name]: nothing here is called `hand_sise`",
        f" --> {path}:2:28",
        "2 | def limit_for(p: Player) = hand_sise + 1",
        "  |                            ^^^^^^^^^",
        "  help: did you mean `hand_size`?",
    ]


def test_a_broken_declaration_causes_no_further_messages(tmp_path):
    path = variant(tmp_path, "broken", "def a = 1 +\ndef b = a + hand_sise")
    assert [(found.span.line, found.code == "unknown-name") for found in diagnostics(path)] == [
        (2, False),
        (3, True),
    ]


@pytest.mark.parametrize(
    ("row", "code", "words"),
    [
        ('One,"1,200",red,1', "bad-cell", "row 2, column `power`"),
        ("One,2,gren,1", "bad-cell", "did you mean `green`?"),
        ("One,2,,1", "missing-field", "has no `colour`"),
        ("One,2,red,-1", "bad-cell", "fewer than 0 copies"),
        (",2,red,1", "bad-cell", "no `name`"),
        ("Rock,2,red,1", "duplicate", "already a card"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, code, words):
    (tmp_path / "more.csv").write_text(f"name,power,colour,copies\n{row}\n")
    (found,) = diagnostics(variant(tmp_path, "table", 'cards Spell from "more.csv"'))
    assert (found.code, Path(found.span.source.name).name, found.span.line) == (code, "more.csv", 2)
    assert words in found.message


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("replace def hand_limit(p) = 1", "replace def hand_limit(p) = 2"),
        ("set hand_size = 1", "set hand_size = 3"),
        ("remove action pass", "replace action pass: nothing"),
        ("var extra = 1\nafter turn: extra += 1", "var extra = 2"),
    ],
)
def test_a_clash_names_both_files(tmp_path, one, other):
    first, second = variant(tmp_path, "first", one), variant(tmp_path, "second", other)
    (found,) = diagnostics(first, second)
    assert "first.rules" in str(found)
    assert "second.rules" in str(found)


def test_a_variant_may_amend_the_variant_that_it_is_written_over(tmp_path):
    first = variant(tmp_path, "first", "set hand_size = 5")
    body = 'set hand_size = 6\ntest "the later one wins":\n    expect hand_size == 6'
    game = ruledeck.load(variant(tmp_path, "second", body, base=first))
    assert game.title == "Base + first + second"
    assert [result.failure for result in run_tests(game, game.rules.tests[-1:])] == [None]


@pytest.mark.parametrize(
    "line",
    ['use "private.txt"', 'use "link.rules"', 'cards Card from "private.txt"', 'cards Card from "link.csv"',
     'option mine: List of Design of Card = from "private.txt"'],
)  # fmt: skip
def test_no_other_file_is_ever_quoted(tmp_path, line):
    private = tmp_path / "private.txt"
    private.write_text("hunter2 is the password\n")
    for link in ("link.rules", "link.csv"):
        (tmp_path / link).symlink_to(private)
    found = diagnostics(variant(tmp_path, "nosy", line))
    assert [each.severity for each in found] == ["error"]
    assert "hunter2" not in str(found[0])


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (["cpuu"], "did you mean `cpu`?"),
        ([str(HERE)], "is a folder"),
        (["kuhn", str(BASE)], "is not a variant"),
        (["kuhn", str(HERE / "messages" / "names.rules")], "is a variant of base, not of kuhn"),
    ],
)
def test_a_wrong_file_is_a_usage_error(files, words):
    with pytest.raises(ruledeck.UsageError, match=words.replace("?", "")):
        ruledeck.load(*files)


@pytest.mark.parametrize("typed", ["Crazy-Eights", "crazy eights", "CRAZY_EIGHTS"])
def test_a_game_is_found_in_any_letter_case(typed):
    assert ruledeck.load(typed).title == "Crazy Eights"
