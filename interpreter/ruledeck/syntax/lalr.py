"""The LALR tables that Lark makes of `grammar/rules.lark`, as plain data.

Making them takes longer than checking a whole game, so they are kept as JSON in the user's own
cache folder. Lark's cache is not used: it unpickles a file from the shared temporary folder.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
import sys
import threading
from pathlib import Path
from typing import Any, TypedDict

from ruledeck import paths

STARTS = ("file", "lone_value", "statements")


class Production(TypedDict):
    symbol: str
    size: int
    # A function's name, or "words" (its own text), "same" (its one child), "many" (a repetition).
    builder: str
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
        path = _cache_folder() / f"grammar-{_digest(grammar + _own_source())[:24]}.json"
    except (OSError, RuntimeError):
        return compile_grammar(grammar)
    with contextlib.suppress(OSError, ValueError):
        digest, _, body = path.read_text(encoding="utf-8").partition("\n")
        if digest == _digest(body):
            cached: Tables = json.loads(body)
            return cached
    tables = compile_grammar(grammar)
    with contextlib.suppress(OSError):
        _store(path, json.dumps(tables, separators=(",", ":")))
    return tables


def compile_grammar(grammar: str) -> Tables:
    """Raises Lark's `GrammarError` on any conflict, shift/reduce included."""
    from lark import Lark
    from lark.lexer import Lexer
    from lark.parsers.lalr_analysis import Shift

    class NoLexer(Lexer):
        def __init__(self, conf: object) -> None:
            pass

        def lex(self, *arguments: Any) -> Any:
            return iter(())

    lark = Lark(grammar, parser="lalr", lexer=NoLexer, start=list(STARTS), strict=True)
    table = lark.parse_interactive("", STARTS[0]).parser_state.parse_conf.parse_table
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
            }
            for state in range(len(table.states))
        ],
        "productions": [_production(rule, symbol(rule.origin.name)) for rule in lark.rules],
        "starts": dict(table.start_states),
        "ends": dict(table.end_states),
        "literals": sorted(literals.values()),
        "patterns": {t.name: t.pattern.value for t in lark.terminals if t.pattern.type == "re"},
    }


def _production(rule: Any, symbol: str) -> Production:
    children: list[int | None] = []
    parts = enumerate(rule.expansion)
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if absent:
            children.append(None)
            continue
        place, part = next(parts)
        if not (part.is_term and part.filter_out) and part.name not in _LAYOUT:
            children.append(place)
    if rule.origin.name.startswith("__"):
        builder = "many"
    elif rule.options.keep_all_tokens:
        builder = "words"
    elif rule.options.expand1 and not rule.alias:
        builder = "same"
    else:
        builder = str(rule.alias or rule.origin.name)
    return {"symbol": symbol, "size": len(rule.expansion), "builder": builder, "children": children}


_LAYOUT = ("_NEWLINE", "_INDENT", "_DEDENT")


def _own_source() -> str:
    return Path(__file__).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _cache_folder() -> Path:
    chosen = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return (Path(chosen) if chosen else Path.home() / ".cache") / "ruledeck"


def _store(path: Path, body: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
    try:
        draft.write_text(f"{_digest(body)}\n{body}", encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
