"""Each file in errors/ gives exactly the messages that it carries."""

import re
from pathlib import Path

import pytest

from expectations import assert_expected, expectations, without_expectations
from ruledeck.source import Diagnostic, Source, Span
from ruledeck.syntax import nodes, parse
from ruledeck.syntax.forms import DECLARATION_FORMS, STATEMENT_FORMS, TEST_FORMS

FILES = sorted((Path(__file__).parent / "errors").glob("*.rules"))


def mistakes(text):
    return parse(Source("t.rules", text))[1]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_file_gives_its_messages(path):
    text = path.read_text(encoding="utf-8")
    _, diagnostics = parse(Source(path.name, without_expectations(text)))
    assert expectations(text)
    assert_expected(path, diagnostics)
    for diagnostic in diagnostics:
        assert diagnostic.fix
        assert not re.search(r"NAME|STRING|NUMBER|_NEWLINE|DENT|\$END", str(diagnostic))


@pytest.mark.parametrize(
    "found",
    [[], [(1, "a", "other")], [(1, "b", "words")], [(2, "a", "words")], [(1, "a", "words")] * 2],
)
def test_expectations_notice_any_difference(tmp_path, found):
    path = tmp_path / "t.rules"
    path.write_text("x ### a: words\n")
    source = Source("t.rules", "")
    assert_expected(path, [Diagnostic("a", "some words", Span(source, 1, 1, 1, 1))])
    with pytest.raises(AssertionError):
        assert_expected(path, [Diagnostic(c, m, Span(source, n, 1, n, 1)) for n, c, m in found])


@pytest.mark.parametrize(
    ("text", "column", "marked"),
    [
        ("def f = a && b", 11, "&&"),
        ("def f = max(1, min(2, 3)", 12, "("),
        ('def f = "one {two} three', 9, '"'),
        ('def f = "one {a = b}"', 17, "="),
        ("play   # no colon\n    nothing", 5, ""),
    ],
)
def test_the_span_marks_the_mistake(text, column, marked):
    [mistake] = mistakes(text)
    assert (mistake.span.column, mistake.span.text) == (column, marked)


def test_a_faulty_declaration_keeps_its_name_and_spares_its_neighbours():
    text = 'def a = 1\ndef b = = 2\ncard "X": 3\nplay\n  nothing\nafter x y\ndef c = 3\n'
    a, *broken, c = parse(Source("t", text))[0].declarations
    assert (a.name.text, c.name.text) == ("a", "c")
    assert all(isinstance(declaration, nodes.Broken) for declaration in broken)
    assert [declaration.name for declaration in broken] == ["b", "X", "play", None]


def test_a_file_of_nothing_but_mistakes_is_given_up_on():
    found = mistakes("def = 1\n" * 500)
    assert len(found) == 51
    assert found[-1].code == "too-many-errors"


@pytest.mark.parametrize(
    ("header", "forms"),
    [("", DECLARATION_FORMS), ("play:\n ", STATEMENT_FORMS), ('test "t":\n ', TEST_FORMS)],
)
def test_the_samples_that_messages_show_are_right(header, forms):
    for form in forms.values():
        body = "\n  x = 1" if form.endswith(":") else ""
        body = "\n  start" if form.startswith("test") else body
        body = "\n  prefer buy" if form.startswith("bot") else body
        body = "\n  var x = 1" if form.startswith("with") else body
        assert mistakes(header + form + body) == []
