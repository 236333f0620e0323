"""The LALR tables that Lark makes of `grammar/rules.lark`, as plain data.

Making them takes longer than checking a whole game, so they are kept as JSON in the user's own
cache folder. Lark's cache is not used: it unpickles a file from the shared temporary folder.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict, get_args

from ruledeck import paths
from ruledeck.errors import UsageError
from ruledeck.source.files import write_whole

if TYPE_CHECKING:
    from lark.grammar import Rule

Start = Literal["file", "lone_value", "statements"]
# A rule's value: what its builder makes, a tuple of its children (the alias `items`), its one
# child, its own words, or a repetition so far.
Result = Literal["node", "items", "child", "words", "repetition"]

_STARTS = get_args(Start)
_LAYOUT = ("_NEWLINE", "_INDENT", "_DEDENT")
_STOCK_LARK_ONLY = "EVIDENT_NAME"  # our driver backtracks instead
_CACHE_NAME_DIGITS = 24


class Production(TypedDict):
    symbol: str
    size: int
    result: Result
    name: str  # of the rule or its alias, and so of its builder
    # Where each of the builder's arguments stands; None for an optional part that is absent.
    children: list[int | None]


class Tables(TypedDict):
    # By state and symbol: the next state, or `~n` to reduce by production n.
    actions: list[dict[str, int]]
    productions: list[Production]
    starts: dict[str, int]
    ends: dict[str, int]
    literals: list[str]
    patterns: dict[str, str]


@functools.cache
def load() -> Tables:
    grammar = paths.GRAMMAR.read_text(encoding="utf-8")
    try:
        path = (
            paths.cache_folder()
            / f"grammar-{_digest(grammar + _own_source())[:_CACHE_NAME_DIGITS]}.json"
        )
    except (OSError, RuntimeError):
        return compile_grammar(grammar)
    with contextlib.suppress(OSError, ValueError):
        digest, _, body = path.read_text(encoding="utf-8").partition("\n")
        if digest == _digest(body):
            cached: Tables = json.loads(body)
            return cached
    tables = compile_grammar(grammar)
    with contextlib.suppress(OSError, UsageError):
        _store(path, json.dumps(tables, separators=(",", ":")))
    return tables


def is_rule(symbol: str) -> bool:
    """Whether a symbol in the tables is a rule, and not a terminal."""
    return symbol[0] == "<" and symbol[-1] == ">"


def compile_grammar(grammar: str) -> Tables:
    """Raises Lark's `GrammarError` on any conflict, shift/reduce included.

    This reads Lark's internals, which is why pyproject.toml caps Lark's version.
    """
    from lark import Lark, Token
    from lark.lexer import Lexer
    from lark.parsers.lalr_analysis import Shift

    class NoLexer(Lexer):
        def __init__(self, conf: object) -> None:
            pass

        def lex(self, *arguments: object) -> Iterator[Token]:
            return iter(())

    lark = Lark(grammar, parser="lalr", lexer=NoLexer, start=list(_STARTS), strict=True)
    table = lark.parse_interactive("", _STARTS[0]).parser_state.parse_conf.parse_table
    literals = {t.name: t.pattern.value for t in lark.terminals if t.pattern.type == "str"}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}

    def symbol(name: str) -> str:
        # Rules get brackets, since many share their name with a keyword.
        return literals.get(name, name if name.isupper() else f"<{name}>")

    return {
        "actions": [
            {
                symbol(name): target if action is Shift else ~numbers[target]
                for name, (action, target) in table.states[state].items()
                if name != _STOCK_LARK_ONLY
            }
            for state in range(len(table.states))
        ],
        "productions": [_production(rule, symbol(rule.origin.name)) for rule in lark.rules],
        "starts": dict(table.start_states),
        "ends": dict(table.end_states),
        "literals": sorted(literals.values()),
        "patterns": {t.name: t.pattern.value for t in lark.terminals if t.pattern.type == "re"},
    }


def _production(rule: Rule, symbol: str) -> Production:
    children: list[int | None] = []
    parts = enumerate(rule.expansion)
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if absent:
            children.append(None)
            continue
        index, part = next(parts)
        is_punctuation = getattr(part, "filter_out", False)
        if not is_punctuation and part.name not in _LAYOUT:
            children.append(index)
    return {
        "symbol": symbol,
        "size": len(rule.expansion),
        "result": _result(rule),
        "name": str(rule.alias or rule.origin.name),
        "children": children,
    }


def _result(rule: Rule) -> Result:
    if rule.origin.name.startswith("__"):  # Lark's own rules for `*` and `+`
        return "repetition"
    if rule.options.keep_all_tokens:
        return "words"
    if rule.options.expand1 and not rule.alias:
        return "child"
    if rule.alias == "items":
        return "items"
    return "node"


def _own_source() -> str:
    return Path(__file__).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _store(path: Path, body: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_whole(f"{_digest(body)}\n{body}".encode(), path)
