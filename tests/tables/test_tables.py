"""Card tables, their cells and deck lists, as spreadsheets and people write them."""

import re
from fractions import Fraction

import pytest

from ruledeck import paths
from ruledeck.source import Source
from ruledeck.syntax import parse
from ruledeck.tables import (
    cell_bool,
    cell_int,
    cell_items,
    cell_number,
    inline_table,
    read_table,
)
from ruledeck.tables.deck_lists import read_deck_list

COLUMNS = ["name", "hit_points", "text"]
REQUIRED = ["name", "hit_points"]
CARDS = [{"name": "007", "hit_points": "3", "text": 'a, "b"; c'}, {"name": "NA", "hit_points": "1"}]
PLAIN = 'name,hit_points,text\n007,3,"a, ""b""; c"\nNA,1,\n'


def table(text):
    return read_table(Source("t.csv", text), COLUMNS, REQUIRED)


def texts(rows):
    return [{column: cell.text for column, cell in row.cells.items()} for row in rows]


@pytest.mark.parametrize(
    ("text", "warnings"),
    [
        (PLAIN, []),
        (f"```csv\n{PLAIN}```\n", []),
        ('|name|hit_points|text|\n|---|--:|:-|\n|007|3|a, "b"; c|\n|NA|1||\n', []),
        ('name;hit_points;text\n007;3;"a, ""b""; c"\nNA;1', []),
        ('name\thit_points\ttext\n007\t3\ta, "b"; c\nNA\t1\t\n', []),
        ('sep=;\nname;hit_points;text\n007;3;"a, ""b""; c"\nNA;1;\n', []),
        (f"My cards; by name,,\nName,Ann\n,,\n\n{PLAIN}\n,,\n", []),
        (' Text , HIT POINTS , Name \n "a, ""b""; c" , 3 , 007 \n,1,NA\n', []),
        (',name,HitPoints,text,,\n,="007",3,"a, ""b""; c",,\n,NA,1,,,\n', []),
        (PLAIN.replace("NA", "name,hit_points,text\nNA"), []),
        (f"{PLAIN}Total,4,\n", ["total-row"]),
        (PLAIN.replace("text", "text,artist").replace("1,", "1,,Ann"), ["unknown-column"]),
        (',name,hit_points,text\n0,007,3,"a, ""b""; c"\n1,NA,1,\n', ["unnamed-column"]),
    ],
)
def test_same_cards(text, warnings):
    rows, problems = table(text)
    assert texts(rows) == CARDS
    assert [(p.severity, p.code) for p in problems] == [("warning", code) for code in warnings]


@pytest.mark.parametrize(
    ("text", "code", "line", "words"),
    [
        ("name,text\na,b\n", "missing-column", 1, "no `hit_points` column"),
        ("name,hit_pionts\na,1\n", "missing-column", 1, "rename `hit_pionts`"),
        ("name,hit_points,Name\na,1,b\n", "repeated-column", 1, "two `name` columns"),
        ("name,hit_points\na,1\nb,1,200\n", "surplus-cell", 3, "past the last column"),
        ("name,hit_points,,\nb,1,200,\n", "surplus-cell", 2, "past the last column"),
        ('name,hit_points\n"a,1\nb,2\n', "unclosed-quote", 2, "never closed"),
        ('name,hit_points\n"a,1\n"b",2\n', "unclosed-quote", 2, "never closed"),
        ('name,hit_points\n"a" b,1\n', "unclosed-quote", 2, "after its closing quote"),
        pytest.param("name\n" + "," * 20_000, "too-many-items", 2, "16,384", id="wide"),
        ("a,1\n", "missing-header", 1, "`name`, `hit_points`, `text`"),
    ],
)
def test_refused_tables(text, code, line, words):
    [problem] = table(text)[1]
    assert (problem.severity, problem.code, problem.span.line) == ("error", code, line)
    assert words in str(problem)


def test_a_file_that_is_no_table_is_not_shown():
    assert "private" not in str(table("private words\n")[1][0])


def test_one_column_is_not_split_on_a_letter():
    rows, problems = read_table(Source("t", "name\nEve; the hacker\n"), ["name"], ["name"])
    assert (texts(rows), problems) == ([{"name": "Eve; the hacker"}], [])


def test_cells_know_their_place_after_a_cell_of_two_lines():
    [row], _ = table('text,name,hit_points\n"one\ntwo", Cat ,3\n')
    assert row.cells["text"].text == "one\ntwo"
    span = row.cells["name"].span
    assert (row.span.line, span.line, span.column, span.text) == (2, 3, 7, "Cat")


def test_an_inline_table_reads_like_a_file():
    text = 'cards K:\n | Name | Hit points | text |\n | 007 | 3 | a, "b"; c |\n | NA | 1 | |\n'
    [cards] = parse(Source("t", text))[0].declarations
    rows, problems = inline_table(cards.rows, COLUMNS, REQUIRED)
    assert (texts(rows), problems) == (CARDS, [])


def test_cells_are_read_by_type():
    assert [cell_int(text) for text in ("3", "3.0", "−3", " +3 ", "007")] == [3, 3, -3, 3, 7]
    assert {cell_number(text) for text in ("0.5", ".50", "1/2", "5E-01", "０．５")} == {
        Fraction(1, 2)
    }
    assert [cell_bool(text) for text in ("TRUE", "Yes", "false", "NO")] == [
        True,
        True,
        False,
        False,
    ]
    assert cell_items(" a b, c;d, ") == ["a b", "c", "d"]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (cell_int, "1,200", "mark between its digits"),
        (cell_int, "1.000", "could be 1000"),
        (cell_int, "2.5", "not a whole number"),
        (cell_int, "#REF!", "spreadsheet's error"),
        (cell_int, "=A1+1", "formula"),
        (cell_int, "1 each", "number alone"),
        (cell_int, "9" * 101, "too large"),
        (cell_number, "2,5", "`2.5`"),
        (cell_number, "1e5000000", "not a plain number"),
        (cell_number, "99e99", "too large"),
        (cell_number, "NaN", "not a number"),
        (cell_number, "1/0", "zero"),
        (cell_bool, "maybe", "`yes`, `no`"),
    ],
)
def test_refused_cells(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def deck(text):
    entries, problems = read_deck_list(
        Source("t", text), ["Alpha Probe", "Firewall", "Ping", "Rootkit"]
    )
    return [(copies, name.text) for copies, name in entries], [p.code for p in problems]


def test_the_examples_in_the_manual():
    page = (paths.ROOT / "docs" / "files.md").read_text(encoding="utf-8")
    faulty, message, sheet, inline, typed = re.findall(r"```\w*\n(.*?)```", page, re.DOTALL)
    assert [f"{problem}\n" for problem in parse(Source("duel.rules", faulty))[1]] == [message]
    [cards] = parse(Source("t", inline))[0].declarations
    rows, problems = table(sheet)
    assert (len(rows), problems) == (2, [])
    assert texts(inline_table(cards.rows, COLUMNS, REQUIRED)[0]) == texts(rows)
    assert deck(typed) == ([(3, "Alpha Probe"), (2, "Firewall"), (4, "Ping"), (1, "Rootkit")], [])
