"""What hovering over a name shows: its type, its comment and the hooks that amend it."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from ruledeck.check import Analysis, Role, Sort, Symbol
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.builtins import BUILTINS
from ruledeck.source import Span
from ruledeck.ui.reports.rules import hooks_in_order

_MOST_LISTED = 12  # hooks, or amendments
_LONGEST_LINE = 100
_MARKDOWN = re.compile(r"[\\*_\[\]<>#!|&~]")


def signature(symbol: Symbol, type: t.Type | None = None) -> str:
    """One line in the language's own words. `type` is the symbol's at one use, if that differs."""
    rule, type = symbol.rule, type or symbol.type
    if isinstance(rule, model.Callable):
        word = rule.word if isinstance(rule, model.Routine) else "def"
        written = rule.parameters[1:] if word == "action" else rule.parameters  # less `me`
        parameters = ", ".join(f"{each.name}: {each.type}" for each in written)
        result = "" if rule.returns is t.VOID else f" -> {rule.returns}"
        name = "play" if word == "play" else f"{word} {symbol.name}"
        return name + (f"({parameters})" if parameters else "") + result
    if isinstance(rule, model.Card):
        return f'card "{rule.name}": {rule.kind}'
    if isinstance(type, t.Kind) and symbol.sort is Sort.KIND:
        return "kind " + " is ".join(kind.name for kind in type.lineage()[:0:-1][:2])
    if isinstance(type, t.EnumType) and symbol.sort is Sort.ENUM:
        return f"enum {type}: {', '.join(type.members)}"
    sort = "var" if symbol.sort is Sort.VARIABLE else symbol.sort
    name = f"{symbol.owner}.{symbol.name}" if symbol.owner else symbol.name
    has_type = type is not None and symbol.sort is not Sort.RECORD
    return f"{sort} {name}: {type}" if has_type else f"{sort} {name}"


def comment(symbol: Symbol) -> str:
    if symbol.rule:
        return symbol.rule.description
    if symbol.declaration and symbol.sort not in (Sort.PARAMETER, Sort.MEMBER, Sort.SEAT):
        return model.Rule(symbol.name, symbol.declaration).description
    return ""


def built_in_signature(name: str) -> str:
    known = BUILTINS[name].signature if name in BUILTINS else None
    if known is None:
        return f"{name}(...)"
    parameters = ", ".join(f"{each}: {type}" for each, type in known.parameters.items())
    return f"{name}({parameters}) -> {known.result}"


def built_in_hover(name: str) -> str:
    return f"{_code_block(built_in_signature(name))}\n\nBuilt in."


def hover(analysis: Analysis, symbol: Symbol, type: t.Type | None) -> str:
    """Markdown, in which the author's text stays text."""
    return "\n\n".join(filter(None, _paragraphs(analysis, symbol, type)))


def _paragraphs(analysis: Analysis, symbol: Symbol, type: t.Type | None) -> Iterator[str]:
    rule = symbol.rule
    yield _code_block(signature(symbol, type))
    yield _prose(comment(symbol))
    if isinstance(rule, model.Option) and rule.default:
        yield f"Default: {_code(rule.default.span.text)}"
    if isinstance(rule, model.Card):
        values = ((name, value.span.text) for name, value in rule.values.items())
        printed = [f"{name} = {text}" for name, text in values if text != rule.span.text]
        yield "\n".join(f"- {_code(line)}" for line in printed)
    hooks = hooks_in_order(rule) if isinstance(rule, model.Callable) else []
    yield _listing("Hooks, in the order they run:", [hook.span for hook in hooks])
    hooked = {(hook.span.source.name, hook.span.line) for hook in hooks}
    amendments = [
        each.span
        for each in analysis.symbols.occurrences(symbol)
        if each.role is Role.AMENDMENT and (each.span.source.name, each.span.line) not in hooked
    ]
    yield _listing("Amended by:", amendments)


def _listing(heading: str, spans: list[Span]) -> str:
    lines = [
        f"- {_code(span.source.line(span.line))} {_prose(Path(span.source.name).name)}:{span.line}"
        for span in dict.fromkeys(spans)
    ]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"- and {len(lines) - _MOST_LISTED} more"]
    return "\n".join([heading, *lines]) if lines else ""


def _code_block(line: str) -> str:
    return f"```ruledeck\n{' '.join(line.split())}\n```"


def _code(text: str) -> str:
    short = textwrap.shorten(text, _LONGEST_LINE, placeholder=" ...")
    return "`" + short.replace("`", "'") + "`"


def _prose(text: str) -> str:
    """Words between backticks stay code, and nothing else is markup."""
    parts = re.split(r"(`[^`]+`)", text)
    parts[::2] = [_MARKDOWN.sub(r"\\\g<0>", part).replace("`", r"\`") for part in parts[::2]]
    return "".join(parts)
