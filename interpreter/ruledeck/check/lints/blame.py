"""Turns the errors at the uses of one wrong declaration into one error at the declaration.

The checker believes a declaration, so `var score = "0"` fails at every line that adds to it. When
most uses of a name fail, the declaration is the likelier mistake. The uses are still listed.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import evolve

from ruledeck.check.scope import article
from ruledeck.check.symbols import Role, Sort, Symbol, SymbolIndex, part_of
from ruledeck.ir import model
from ruledeck.source import Diagnostic, Span

# The errors that a use gets by disagreeing with a declaration: with its type, or with its form.
_TYPE_CODES = ("wrong-type", "unknown-field", "bad-option", "bad-cell")
_FORM_CODES = ("wrong-arguments", "wrong-sort", "read-only", "impure", "no-value", "no-effect")
# How an error in a rule's body says that the body disagrees with the rule's first line.
_BODY_AGAINST_HEADER = re.compile(
    "the result needs|`return` needs|only works out|not declared to|called `me`|only an action"
)
_FEWEST_BAD_CELLS = 3
_TYPED_SORTS = (
    Sort.OPTION, Sort.FIELD, Sort.VARIABLE, Sort.ZONE, Sort.DEF, Sort.PROCEDURE, Sort.PHASE,
    Sort.ACTION, Sort.PARAMETER, Sort.LOCAL,
)  # fmt: skip
_ORIGINS: tuple[model.Origin, ...] = ("library", "game", "variant")
_QUOTED = re.compile(r"`([^`]*)`")
_HEAD = re.compile(r"(?:.*\.)?(\w+)(?:[(\[].*)?")  # `hand` in `p.hand[0]`, `f` in `f(x)`

_Line = tuple[str, int]  # a file's name and a line's number


def is_disagreement(found: Diagnostic) -> bool:
    is_in_use = found.code in (*_TYPE_CODES, *_FORM_CODES)
    return found.severity == "error" and (
        is_in_use or bool(_BODY_AGAINST_HEADER.search(found.message))
    )


def merged(
    diagnostics: Sequence[Diagnostic], index: SymbolIndex, rules: model.Rules
) -> list[Diagnostic]:
    """`diagnostics` are in the order of their places."""
    suspects = _Suspects(index, rules)
    errors_of: dict[Symbol, list[Diagnostic]] = defaultdict(list)
    for found in diagnostics:
        if is_disagreement(found):
            for symbol in dict.fromkeys(suspects.of(found)):
                errors_of[symbol].append(found)
    remaining = dict.fromkeys(diagnostics)
    # The one that explains most goes first; of a rule and its parameter, that is the parameter.
    for symbol in sorted(errors_of, key=lambda symbol: -len(errors_of[symbol])):
        errors = [found for found in errors_of[symbol] if found in remaining]
        if len(errors) < 2:
            continue
        if suspects.is_to_blame(symbol, errors):
            one = _at_declaration(symbol, errors)
        elif errors[0].code in _FORM_CODES and len({(e.message, e.fix) for e in errors}) == 1:
            one = evolve(errors[0], related=tuple(found.span for found in errors[1:]))
        else:
            continue
        for found in errors:
            del remaining[found]
        remaining[one] = None
    return list(remaining)


class _Suspects:
    def __init__(self, index: SymbolIndex, rules: model.Rules) -> None:
        self._index = index
        self._rules = rules
        self._symbols = [each for each in index if each.sort in _TYPED_SORTS and each.definition]
        self._on_line: dict[_Line, list[Symbol]] = defaultdict(list)
        self._use_lines: dict[Symbol, set[_Line]] = defaultdict(set)
        for symbol in self._symbols:
            for occurrence in index.occurrences(symbol):
                self._on_line[_line(occurrence.span)].append(symbol)
                if occurrence.role is Role.USE:
                    self._use_lines[symbol].add(_line(occurrence.span))

    def of(self, error: Diagnostic) -> Iterator[Symbol]:
        """The declarations that this error may be the fault of."""
        quoted = [*_QUOTED.findall(error.message), error.span.text]
        named = {found[1] for text in quoted if (found := _HEAD.fullmatch(text))}
        if error.code == "bad-cell":
            yield from (s for s in self._symbols if s.sort is Sort.FIELD and s.name in named)
            return
        if _BODY_AGAINST_HEADER.search(error.message):
            yield from (s for s in self._symbols if s.rule and _holds(s.rule.span, error.span))
        for symbol in self._on_line[_line(error.span)]:
            if error.code in _FORM_CODES:
                if symbol.name in named:
                    yield symbol
            elif symbol.type and re.search(
                rf"\b{re.escape(str(symbol.type))}", error.message, re.I
            ):
                yield symbol
            for parameter in self._index.parameters_of(symbol):
                if f"`{parameter.name}` of `{symbol.name}`" in error.message:
                    yield from (parameter, symbol)

    def is_to_blame(self, symbol: Symbol, errors: Sequence[Diagnostic]) -> bool:
        """Most uses fail, and not only in files that are written over the declaration's own."""
        level = self._level(_declaration(symbol))
        if all(self._level(found.span) > level for found in errors):
            return False
        failing, uses = {_line(found.span) for found in errors}, self._use_lines[symbol]
        if bad_cells := sum(found.code == "bad-cell" for found in errors):
            cards = [c for c in self._rules.cards.values() if symbol.owner in c.kind.lineage()]
            return bad_cells >= _FEWEST_BAD_CELLS and 2 * bad_cells > len(cards)
        if symbol.sort is Sort.PARAMETER:
            is_disputed = not failing <= uses  # a call disagrees with it
        else:
            is_disputed = not failing.isdisjoint(uses)
        return is_disputed and 2 * len(failing) >= len(uses | failing)

    def _level(self, span: Span) -> int:
        return _ORIGINS.index(self._rules.origins.get(span.source.name, "variant"))


def _line(span: Span) -> _Line:
    return span.source.name, span.line


def _holds(outer: Span, inner: Span) -> bool:
    return outer.source.name == inner.source.name and outer.line <= inner.line <= outer.end_line


def _declaration(symbol: Symbol) -> Span:
    """Its name in the declaration that is in force."""
    assert symbol.definition
    if symbol.rule and symbol.rule.span != symbol.declaration:
        return part_of(_first_line(symbol.rule.span), symbol.name)
    return symbol.definition


def _first_line(span: Span) -> Span:
    return evolve(span, end_line=span.line, end_column=len(span.source.line(span.line)) + 1)


def _at_declaration(symbol: Symbol, errors: Sequence[Diagnostic]) -> Diagnostic:
    place = _declaration(symbol)
    own = next((found for found in errors if _line(found.span) == _line(place)), None)
    others = tuple(
        s for found in errors for s in (found.span, *found.related) if not own or s != own.span
    )
    if own:
        return evolve(own, related=others)
    first = next((found for found in errors if found.code == "wrong-sort"), errors[0])
    has_type = first.code in _TYPE_CODES and not isinstance(symbol.rule, model.Callable)
    declared = f"as {article(symbol.type)}" if has_type else "in a way"
    message = f"`{symbol.name}` is declared {declared} that does not fit its uses: {first.message}"
    fix = "change this declaration; or if it is right, each use"
    fix += f" ({first.fix})" if first.fix else ""
    return Diagnostic(first.code, message, place, fix, related=others)
