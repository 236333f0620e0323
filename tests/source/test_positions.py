"""Spans map to an editor's lines and UTF-16 columns, and back, whatever decoding changed."""

import pickle
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ruledeck.errors import CheckError
from ruledeck.source import Position, decode, decode_text
from ruledeck.syntax import parse

ODD = "a =\n\r\x0c\u2028\xa0\u2000\u200b\ufeff\xadeé\u0301\u0323\u0338\u0344\u0958\u0f73\u1100\u1161\u11a8🂡"


def editor_text(original, start, end):
    """What an editor has between two positions."""
    lines = [line.encode("utf-16-le") for line in re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", original)]
    first, last = (len(b"".join(lines[: at.line])) + 2 * at.character for at in (start, end))
    return b"".join(lines)[first:last].decode("utf-16-le")


def span_of(source, word):
    at = source.text.index(word)
    return source.span(at, at + len(word))


@pytest.mark.parametrize(
    ("before", "line", "character"),
    [
        ("ab ", 0, 3),
        ("🂡 ", 0, 3),
        ("e\u0301\xa0", 0, 3),
        ("\ufeffa\u200b ", 0, 4),
        ("\u1100\u1161\u11a8 ", 0, 4),
        ("a\r\nb\r", 2, 0),
        ("a\r\r\n ", 2, 1),
        ("a\u2028b\x0c", 0, 4),
    ],
)
def test_a_word_is_found_where_the_editor_has_it(before, line, character):
    source = decode_text(before + "word", "t")
    span = span_of(source, "word")
    assert span.editor_range == ((line, character), (line, character + 4))
    assert source.from_editor(Position(line, character)) == (span.line, span.column)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_files_byte_order_mark_takes_no_column(encoding):
    source, _ = decode("é word\r\n".encode(encoding), "t")
    assert span_of(source, "word").editor_range == ((0, 2), (0, 6))


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.text(ODD), st.text(ODD), st.sampled_from(["", "\x1a"]))
def test_any_text_maps_both_ways(before, after, end):
    original = f"{before} cafe\u0301_x {after}{end}"
    source = decode_text(original, "t")
    span = span_of(source, "café_x")
    assert editor_text(original, *span.editor_range) == span.original_text == "cafe\u0301_x"
    assert source.from_editor(span.editor_range[1]) == (span.end_line, span.end_column)
    characters = [source.span(at, at + 1) for at in range(len(source.text))]
    assert "".join(character.original_text for character in characters) == original
    for character in characters:
        if character.text in "aé🂡":
            assert unicodedata.normalize("NFC", character.original_text).count(character.text)
            start = character.editor_range[0]
            assert source.from_editor(start) == (character.line, character.column)


@pytest.mark.parametrize(
    ("position", "place"),
    [((0, 1), (1, 1)), ((0, 3), (1, 2)), ((0, 99), (1, 3)), ((99, 0), (2, 2))],
    ids=["inside a pair", "inside an accented letter", "past the line", "past the text"],
)
def test_a_position_between_columns_is_rounded_down(position, place):
    assert decode_text("🂡e\u0301\r\nx", "t").from_editor(Position(*position)) == place


def test_parsed_nodes_keep_the_positions_of_their_own_text():
    for original, character in (('def f = "é" + x', 14), ('def f = "e\u0301" + x', 15)):
        [made] = parse(decode_text(original, "t"))[0].declarations
        name = pickle.loads(pickle.dumps(made.body[0].value.right))
        assert name.span.editor_range[0] == (0, character)


@pytest.mark.parametrize("character", ["\x1b", "\ud83c"])
def test_a_refusal_has_a_position(character):
    with pytest.raises(CheckError) as refusal:
        decode_text(f"a\r\nbc{character}", "t")
    assert refusal.value.diagnostics[0].span.editor_range[0] == (1, 2)
