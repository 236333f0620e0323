"""The grammar file stands alone: stock Lark parses with it, without any of Ruledeck's code."""

from pathlib import Path

import lark
import pytest
from lark.indenter import DedentError, Indenter

ROOT = Path(__file__).parents[2]
FOLDERS = ("games", "stdlib", "examples", "benchmarks")


class Blocks(Indenter):
    NL_type, INDENT_type, DEDENT_type, tab_len = "_NEWLINE", "_INDENT", "_DEDENT", 8
    OPEN_PAREN_types = ("LPAR", "LSQB", "LBRACE")
    CLOSE_PAREN_types = ("RPAR", "RSQB", "RBRACE")


@pytest.fixture(scope="module")
def parser():
    return lark.Lark.open(ROOT / "grammar" / "rules.lark", parser="lalr", postlex=Blocks())


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_bundled_file_parses(parser, folder):
    files = sorted((ROOT / folder).rglob("*.rules"))
    assert files
    for path in files:
        try:
            parser.parse(path.read_text(encoding="utf-8") + "\n")
        except lark.LarkError as error:
            pytest.fail(f"{path}: {error}")


@pytest.mark.parametrize(
    ("text", "kind", "found"),
    [
        ('# a\n\ngame "b # c" # d\n  # e', "STRING", ['"b # c"']),
        (r'def f = "a {g("{h("}")}", {1: 2})} \" \{" + “b”', "STRING", [r'"a {g("{h("}")}", {1: 2})} \" \{"', "“b”"]),
        ("def f = [1, # a\n\n2,\n]", "NUMBER", ["1", "2"]),
        ("play:\r\n\tif a:\r\n\t\tb\r\n\tc", "NAME", ["b", "c"]),
        ("play:\n  pay(x)\n  pay x\n  cost += 1", "EVIDENT_NAME", ["pay", "x", "cost"]),
        ('test "t":\n  A: play Ping#2 (5" # a', "MOVE_TEXT", ['play Ping#2 (5"']),
        ('cards K:\n  | a |\n  | (# " |', "ROW", ["| a |", '| (# " |']),
    ],
)  # fmt: skip
def test_comments_strings_and_layout(parser, text, kind, found):
    tokens = parser.parse(text + "\n").scan_values(lambda value: isinstance(value, lark.Token))
    assert [token for token in tokens if token.type == kind] == found


@pytest.mark.parametrize(
    "text",
    [
        'game "never closed',
        'game "a {b"',
        'game "a\nb"',
        "def f = (1",
        "def f = 1 +\n  2",
        "def f = 1 // a comment",
        "def f = a && b",
        "play\n  nothing",
        "play:\nnothing",
        "play:\n  a\n    b",
        "play:\n    if a:\n        b\n      c",
        "play:\n  else: a",
        "shuffle deck",
    ],
)
def test_broken_text_is_rejected(parser, text):
    with pytest.raises((lark.UnexpectedInput, DedentError)):
        parser.parse(text + "\n")


def test_every_file_of_syntax_errors_is_rejected(parser):
    files = sorted((Path(__file__).parent / "errors").glob("*.rules"))
    assert files
    for path in files:
        with pytest.raises((lark.UnexpectedInput, DedentError)):
            parser.parse(path.read_text(encoding="utf-8"))
