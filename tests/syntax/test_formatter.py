"""The layout is one, is reached in one step, and keeps comments and meaning."""

from pathlib import Path

import lark
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from lark.indenter import Indenter

from random_sources import generated
from ruledeck.errors import CheckError
from ruledeck.source import decode_text
from ruledeck.syntax import TokenKind, formatted, parse, tokenize

ROOT = Path(__file__).parents[2]
SAMPLES = sorted([*ROOT.glob("games/classics/*.rules"), *ROOT.glob("stdlib/*.rules")])


def laid_out(text):
    return formatted(decode_text(text, "t.rules"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def  f( a:Int ,b : Card ? )->Int=a*- 1+g (b) [ 0 ] . x", "def f(a: Int, b: Card?) -> Int = a * -1 + g(b)[0].x\n"),
        ("def f=[ 1 .. n-1,{ a :2 },not(b) ]", "def f = [1..n - 1, {a: 2}, not (b)]\n"),
        ("play:\n\tif a:\n\t\t\treturn(1)\n\telse :proceed (2)", "play:\n    if a:\n        return (1)\n    else: proceed(2)\n"),
        ("play:\n pay (x)\n pay(x)", "play:\n    pay (x)\n    pay(x)\n"),
        ("def f = g([\n1,\n      # two\n h(2,\n3)\n   ], 4\n-5)", "def f = g([\n    1,\n    # two\n    h(2,\n        3)\n], 4\n    - 5)\n"),
        ("\n\nuse a-b#c  \n\n\n\nplay:\n\n  a\nto b: c\n\n", "use a-b  #c\n\nplay:\n    a\n\nto b: c\n"),
        ("play:\n# a\n  if a:\n    b\n    # b\n  # c\n# d\nto e: f", "play:\n    # a\n    if a:\n        b\n        # b\n    # c\n# d\nto e: f\n"),
        ('test "t":\n A:play  Ping#2 (5" # a', 'test "t":\n    A: play  Ping#2 (5"  # a\n'),
        ('def\xa0f = "a\xa0!  {1+2}" # b\xa0!', 'def f = "a\xa0!  {1+2}"  # b\xa0!\n'),
        ("use a\r\nuse  b", "use a\r\nuse b\r\n"),
        ("  # only a comment", "# only a comment\n"),
        (
            "cards K:\n |name|n\n |-|-|\n # c\n |手札|a\\|b| # d\n |Ace of cups||",
            "cards K:\n    | name        | n    |\n    | ----------- | ---- |\n    # c\n    | 手札        | a\\|b |  # d\n    | Ace of cups |      |\n",
        ),
        (f"cards K:\n |name|text|\n |A|{'x' * 99}|\n |B|words|", f"cards K:\n    | name | text |\n    | A    | {'x' * 99} |\n    | B    | words |\n"),
    ],
)  # fmt: skip
def test_the_layout(text, expected):
    assert laid_out(text) == expected
    assert laid_out(expected) == expected


def test_a_syntax_error_is_refused():
    with pytest.raises(CheckError, match=r"t\.rules:2"):
        laid_out("use  a\ndef f = (1")


class Blocks(Indenter):
    NL_type, INDENT_type, DEDENT_type, tab_len = "_NEWLINE", "_INDENT", "_DEDENT", 8
    OPEN_PAREN_types = ("LPAR", "LSQB", "LBRACE")
    CLOSE_PAREN_types = ("RPAR", "RSQB", "RBRACE")


@pytest.fixture(scope="module")
def stock_parser():
    return lark.Lark.open(ROOT / "grammar" / "rules.lark", parser="lalr", postlex=Blocks())


def untidy(text, random):
    """The same file with other indents and wider spaces."""
    indent = random.choice(["\t", " ", "   ", "        "])
    pieces = []
    for token in tokenize(decode_text(text, "t")):
        if token.kind is TokenKind.SPACE and token.span.column == 1:
            pieces.append(indent * (len(token.text) // 4))
        elif token.kind is TokenKind.SPACE:
            pieces.append(" " * random.randint(1, 3))
        elif token.text in (",", ")", "]", "\n"):
            pieces.append(" " * random.randint(0, 2) + token.text)
        else:
            pieces.append(token.text)
    return "".join(pieces)


@settings(max_examples=20, deadline=None)
@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=True))
def test_an_untidy_copy_of_a_bundled_file_becomes_that_file(path, random):
    text = path.read_text(encoding="utf-8")
    assert laid_out(untidy(text, random)) == text


@settings(max_examples=15, deadline=None)
@given(st.randoms(use_true_random=True))
def test_stock_lark_reads_the_same_tree_afterwards(stock_parser, random):
    text = generated(random) + "\n"
    assume(not parse(decode_text(text, "t"))[1])
    assert stock_parser.parse(laid_out(untidy(text, random))) == stock_parser.parse(text)


COMMENTS = st.text(' \t#|\\"a(\xa0', max_size=4).map(lambda text: f" # c{text}")
ASIDES = st.lists(st.tuples(st.integers(0, 9), st.just("") | COMMENTS), max_size=2)
ROWS = st.lists(st.text(" |\\#-:a手", max_size=9).map(lambda text: f"  |{text}"), min_size=1, max_size=3)  # fmt: skip
CODE = ["play:", "  if a:", "     b([1,", "-2", "  ])", "  c", "use d", "cards K:"]


@settings(max_examples=150, deadline=None)
@given(ROWS, st.data())
def test_it_is_idempotent_and_keeps_every_comment(rows, data):
    lines = []
    for code in [*CODE, *rows]:
        lines.append(code + data.draw(st.just("") | COMMENTS))
        lines += [" " * indent + comment[1:] for indent, comment in data.draw(ASIDES)]
    text = "\n".join(lines)
    assume(not parse(decode_text(text, "t"))[1])
    once = laid_out(text)
    assert laid_out(once) == once
    assert comments(once) == comments(text)


def comments(text):
    tokens = tokenize(decode_text(text, "t"))
    return [token.text.rstrip() for token in tokens if token.kind is TokenKind.COMMENT]
