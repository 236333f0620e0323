"""The word list is the grammar's, and the lexer colours words as the parser reads them."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.token import Comment, Error, Keyword, Operator, String

from ruledeck import paths
from ruledeck.source import read_source
from ruledeck.syntax import TokenKind, tokenize
from ruledeck.ui.colour import helix, textmate, words
from ruledeck.ui.colour.lexer import RulesLexer, for_html, for_terminal

TEXTMATE = "editors/vscode/syntaxes/rules.tmLanguage.json"
REGENERATE = f"run `python -m ruledeck.ui.colour.textmate > {TEXTMATE}`"


def test_the_words_are_those_of_the_grammar():
    grammar = re.sub(r"(?m)^//.*", "", paths.GRAMMAR.read_text(encoding="utf-8"))
    wanted = set(re.findall(r'"([A-Za-z]+)"', grammar))
    add, drop = sorted(wanted - words.KEYWORDS), sorted(words.KEYWORDS - wanted)
    where = "the group in interpreter/ruledeck/ui/colour/words.py that says where each stands"
    assert not add, f"add {add} to {where}; then {REGENERATE}"
    assert not drop, f"drop {drop} from {where}; then {REGENERATE}"


def test_the_textmate_grammar_is_up_to_date():
    is_current = (paths.ROOT / TEXTMATE).read_text(encoding="utf-8") == textmate.grammar()
    assert is_current, REGENERATE


def test_the_helix_query_is_up_to_date():
    path = "editors/helix/highlights.scm"
    is_current = (paths.ROOT / path).read_text(encoding="utf-8") == helix.query()
    assert is_current, f"run `python -m ruledeck.ui.colour.helix > {path}`"


def test_keywords_comments_and_strings_are_where_the_parser_finds_them():
    """A pattern sees one line, so it may take a name for a keyword, but seldom."""
    keywords, wrong = 0, []
    for path in [*paths.STDLIB.glob("*.rules"), *paths.GAMES.glob("c*/**/*.rules")]:
        source, _ = read_source(path, path.name)
        pieces = RulesLexer().get_tokens_unprocessed(source.text)
        types = [type for _, type, text in pieces for _ in text]
        at = 0
        for token in tokenize(source):
            type, at = types[at], at + len(token.text)
            assert (type in Comment) == (token.kind is TokenKind.COMMENT), token
            assert type in String or token.kind is not TokenKind.STRING, token
            if token.kind in (TokenKind.KEYWORD, TokenKind.NAME) and token.text != "Map":
                keywords += token.kind is TokenKind.KEYWORD
                if (type in Keyword or type in Operator.Word) != (token.kind is TokenKind.KEYWORD):
                    wrong.append(f"{token.span} {token.text}")
    assert len(wrong) < keywords / 200, wrong


@settings(max_examples=100, deadline=None)
@given(st.text('ab :"{}\\#|<&“(.1', max_size=20))
def test_any_line_keeps_its_text(line):
    assert Error not in [type for _, type, _ in RulesLexer().get_tokens_unprocessed(line)]
    assert for_terminal(line).plain == line
    assert html.unescape(re.sub(r"</?span[^>]*>", "", for_html(line))) == line


@pytest.mark.parametrize(
    ("line", "coloured"),
    [
        ("for card in deck: move card to p.hand", "for in move to"),
        ("    cost: Int = 1", ""),
        ("    pay(x.end)", ""),
        ('    say "if {a if b else "or"}"', "say if else"),
    ],
)
def test_a_keyword_is_coloured_only_where_it_is_one(line, coloured):
    assert re.findall('"keyword">(.*?)<', for_html(line)) == coloured.split()


@pytest.mark.parametrize("command", [("check", "house.rules"), ("rules", "race.rules", "--name", "advance")])  # fmt: skip
def test_the_terminal_colours_rules(shell, monkeypatch, command):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shell.variant("to unused: nothing")
    assert "\x1b[35mto\x1b[0m" in shell(*command).stdout
