"""`tokenize` loses nothing, and reads each word as the parser does."""

import pytest

from ruledeck import paths
from ruledeck.source import Source, decode_text, read_source
from ruledeck.syntax import TokenKind, tokenize


def sketch(text):
    tokens = tokenize(Source("t", text))
    assert "".join(token.text for token in tokens) == text
    layout = (TokenKind.SPACE, TokenKind.NEWLINE)
    return " ".join(f"{t.kind.name.lower()}({t.text})" for t in tokens if t.kind not in layout)


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("# a\ndef f = 1.5 # b", "comment(# a) keyword(def) name(f) symbol(=) number(1.5) comment(# b)"),
        ("def f = [ # a\n  # b\n]", "symbol([) comment(# a) comment(# b) symbol(])"),
        ('game "a # {f("b")}"', 'keyword(game) string("a # {f("b")}")'),
        ("play: move move to to", "keyword(move) name(move) keyword(to) name(to)"),
        ("play: pay += 1", "name(pay) symbol(+=) number(1)"),
        ("use hit-or-miss", "keyword(use) name(hit-or-miss)"),
        ('test "t": A: play Ping#2 (5" # a', 'move(play Ping#2 (5") comment(# a)'),
        ('test "t": others no, "a"', 'keyword(others) move(no, "a")'),
        ("cards K:\n | # | it's |  # a", "row(| # | it's |) comment(# a)"),
        ("cards K:\n | a | #1 ", "row(| a | #1)"),
        ("def f = ; or # a", "keyword(def) name(f) symbol(=) error(;) keyword(or) comment(# a)"),
        ('game "a\ngame "b"', 'error("a) keyword(game) string("b")'),
    ],
)  # fmt: skip
def test_kinds(text, ending):
    assert sketch(text).endswith(ending)


def test_tokens_keep_what_decoding_changed():
    original = '\ufeffdef\xa0e\u0301 = "🂡"\t# a\u200b\r\n\r\n'
    tokens = tokenize(decode_text(original, "t"))
    assert "".join(token.span.original_text for token in tokens) == original
    [comment] = [token for token in tokens if token.kind is TokenKind.COMMENT]
    assert (comment.text, comment.span.editor_range) == ("# a", ((0, 15), (0, 19)))


def test_a_whole_game_comes_back():
    source, _ = read_source(paths.bundled_games()["cpu"], "cpu")
    tokens = tokenize(source)
    assert "".join(token.span.text for token in tokens) == source.text
    assert {token.kind for token in tokens} >= {TokenKind.COMMENT, TokenKind.KEYWORD}
    assert [token for token in tokens if token.kind is TokenKind.ERROR] == []
