"""Whatever the input, the readers answer with a result or a diagnostic; limits hold."""

import contextlib
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruledeck import limits, paths
from ruledeck.errors import CheckError
from ruledeck.source import Source, decode
from ruledeck.syntax import lalr, nodes, parse, parse_expression, parse_statements, quote, tokenize
from ruledeck.tables import read_table
from ruledeck.tables.deck_lists import read_deck_list

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)

SAMPLES = [path.read_text(encoding="utf-8") for path in paths.stdlib_modules().values()]
PIECES = st.sampled_from(
    [
        *(f"{word} " for word in lalr.load()["literals"]),
        *["x", "A: ", "1", "2.5", " ", "\n", "\n    ", ":\n    ", "\n\t", '"', '"a"', '"{'],
        *["\\", "#", "'", "“", "é", "♠", ";", "!", "&&", "/*", "\r", "\0", 'test "t":\n '],
    ]
)


@st.composite
def mutated(draw):
    text = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 5))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(PIECES) + text[at + draw(st.integers(0, 8)) :]
    return text


def codes(text):
    return [mistake.code for mistake in parse(Source("t", text))[1]]


@pytest.mark.parametrize(
    "texts", [st.text(), st.lists(PIECES).map("".join), mutated()], ids=["any", "words", "mutated"]
)
@seeded
@given(data=st.data())
def test_the_parser_never_crashes(texts, data):
    source = Source("t", data.draw(texts))
    tree, mistakes = parse(source)
    assert bool(mistakes) == any(isinstance(d, nodes.Broken) for d in tree.declarations)
    for mistake in mistakes:
        assert mistake.fix
        assert 1 <= mistake.span.line <= source.text.count("\n") + 1
    assert "".join(token.text for token in tokenize(source)) == source.text
    for read in (parse_expression, parse_statements):
        try:
            read(source)
        except CheckError as refusal:
            assert refusal.diagnostics


CELLS = st.sampled_from(["name", "copies", "Total", "3", "x", "sep=", *',;\t"\n\n #-'])


@seeded
@given(st.lists(CELLS).map("".join))
def test_table_readers_never_crash(text):
    source = Source("t", text)
    for row in read_table(source, ["name", "copies"], ["name"])[0]:
        assert all(cell.text for cell in row.cells.values())
    for copies, name in read_deck_list(source)[0]:
        assert copies >= 0
        assert name.text


@seeded
@given(st.binary())
def test_any_bytes_are_clean_text_or_refused(data):
    with contextlib.suppress(CheckError):
        text = decode(data, "t")[0].text
        assert text.endswith("\n")
        assert not set(text) & set("\0\r\x1b\x9b\xa0")


@seeded
@given(st.text() | st.text('"\\{}\n\r\t\xa0\u0303\u0338\u200b\u202e\x1bn“=u#'))
def test_quoted_text_survives_a_file(text):
    source, _ = decode(quote(text).encode(), "t")
    assert parse_expression(source).plain == text


@pytest.mark.parametrize(
    "shape",
    [
        lambda n: "def f = 1" + " + 1" * n,
        lambda n: "def f = " + "[" * n + "]" * n,
        lambda n: "def f = " + "not " * n + "x",
        lambda n: "def f = x" + ".y" * n,
        lambda n: "var f: " + "List of " * n + "Int = []",
        lambda n: "play:\n if a: b\n" + " else if a: b\n" * n,
        lambda n: "play:\n" + "".join(" " * i + "if a:\n" for i in range(1, n)) + " " * n + "b",
        lambda n: 'def f = "{1' + " + 1" * (n // 2) + '}"' + " + 1" * (n // 2),
    ],
)
def test_depth_is_limited(shape):
    assert codes(shape(limits.TREE_DEPTH - 10)) == []
    assert codes(shape(limits.TREE_DEPTH + 10)) == ["too-deep"]
    assert codes(shape(1500)) == ["too-deep"]


def test_texts_within_texts_are_limited():
    assert codes("def f = " + '"{' * 10 + "x" + '}"' * 10) == []
    assert codes("def f = " + '"{' * 2000 + "x" + '}"' * 2000) == ["too-deep"]


def test_length_is_not_depth():
    assert codes("def f = [" + "1, " * 2000 + "]\nplay:\n" + " f\n" * 2000) == []


def test_digits_are_limited():
    assert codes("def f = " + "9" * limits.DIGITS) == []
    assert codes("def f = 0." + "9" * limits.DIGITS) == ["number-too-large"]
    assert codes("def f = " + "9" * 5000) == ["number-too-large"]


def test_threads_do_not_disturb_each_other():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(codes, [f"{text}\ndef threaded 1" for text in SAMPLES]))
    finally:
        sys.setswitchinterval(interval)
    assert found == [["missing-equals"]] * len(SAMPLES)
