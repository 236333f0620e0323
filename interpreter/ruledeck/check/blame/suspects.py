"""Which declarations an error may be the fault of, by its words and the names on its line."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import evolve

from ruledeck.check.blame.messages import Line, line_of
from ruledeck.check.symbols import Role, Sort, Symbol, SymbolIndex, part_of
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic, Span

# The errors that a use gets by disagreeing with a declaration: with its type, or with its form.
TYPE_CODES = ("wrong-type", "unknown-field", "bad-option", "bad-cell")
_FORM_CODES = (
    "wrong-arguments", "wrong-sort", "read-only", "impure", "no-value", "no-effect", "not-constant",
    "bad-parameter",
)  # fmt: skip
OWN_CODES = ("bad-parameter", "bad-option", "needs-type")
# How an error in a rule's body says that the body disagrees with the rule's first line.
BODY_AGAINST_HEADER = re.compile(
    "the result needs|`return` needs|only works out|not declared to|only an action|called `me`"
)
_TYPED_SORTS = (
    Sort.OPTION, Sort.FIELD, Sort.VARIABLE, Sort.ZONE, Sort.DEF, Sort.PROCEDURE, Sort.PHASE,
    Sort.ACTION, Sort.PARAMETER, Sort.LOCAL,
)  # fmt: skip
_INFERRED_SORTS = (Sort.VARIABLE, Sort.DEF, Sort.PARAMETER, Sort.LOCAL)
_MOST_SUSPECTS = 20  # for one error
_QUOTED = re.compile(r"`([^`]*)`")
_HEAD = re.compile(r"(?:.*\.)?(\w+)(?:[(\[].*)?")  # `hand` in `p.hand[0]`, `f` in `f(x)`


def is_disagreement(found: Diagnostic) -> bool:
    is_in_use = found.code in (*TYPE_CODES, *_FORM_CODES, *OWN_CODES)
    return found.severity == "error" and (
        is_in_use or bool(BODY_AGAINST_HEADER.search(found.message))
    )


def is_about(found: Diagnostic, symbol: Symbol) -> bool:
    """Whether the error is with the name itself, and not with something beside it."""
    head = _HEAD.fullmatch(found.span.text)
    return found.message.startswith(f"`{symbol.name}` ") or bool(head and head[1] == symbol.name)


class Suspects:
    def __init__(self, index: SymbolIndex) -> None:
        self._index = index
        self._symbols = [each for each in index if each.sort in _TYPED_SORTS and each.definition]
        self._on_line: dict[Line, list[Symbol]] = defaultdict(list)
        self._declared: dict[str, list[Symbol]] = defaultdict(list)  # by name
        self.use_lines: dict[Symbol, set[Line]] = defaultdict(set)
        for symbol in self._symbols:
            self._declared[symbol.name].append(symbol)
            for occurrence in index.occurrences(symbol):
                self._on_line[line_of(occurrence.span)].append(symbol)
                if occurrence.role is Role.USE:
                    self.use_lines[symbol].add(line_of(occurrence.span))

    def accused_by(self, error: Diagnostic) -> Iterable[Symbol]:
        """The declarations that the error speaks of, and those that gave them a wrong type."""
        named = dict.fromkeys(self._named_by(error))
        return self._with_sources(named) if error.code in TYPE_CODES else named

    def involved_in(self, error: Diagnostic) -> Iterable[Symbol]:
        """Those that it could follow from, though it does not speak of them.

        A value takes its type from its neighbours, and a word its meaning from an option.
        """
        on_line = self._on_line[line_of(error.span)]
        if error.code == "unknown-name":
            return {symbol for symbol in on_line if symbol.sort is Sort.OPTION}
        return self._with_sources(on_line) if error.code in ("wrong-type", "unknown-field") else ()

    def _named_by(self, error: Diagnostic) -> Iterator[Symbol]:
        quoted = [*_QUOTED.findall(error.message), error.span.text]
        names = [found[1] for text in quoted if (found := _HEAD.fullmatch(text))]
        declared = [symbol for name in names for symbol in self._declared[name]]
        if error.code == "bad-cell":
            yield from (symbol for symbol in declared if symbol.sort is Sort.FIELD)
            return
        if error.code in OWN_CODES or BODY_AGAINST_HEADER.search(error.message):
            yield from (s for s in self._symbols if s.rule and holds(s.rule.span, error.span))
        if error.code == "wrong-arguments":  # an offer may reach an action through its tag
            yield from (symbol for symbol in declared if symbol.sort is Sort.ACTION)
        for symbol in self._on_line[line_of(error.span)]:
            if error.code in _FORM_CODES:
                if symbol.name in names:
                    yield symbol
            elif is_about(error, symbol) or _names_type(error, symbol):
                yield symbol
            for parameter in self._index.parameters_of(symbol):
                if f"`{parameter.name}` of `{symbol.name}`" in error.message:
                    yield from (parameter, symbol)

    def _with_sources(self, symbols: Iterable[Symbol]) -> Iterable[Symbol]:
        """These, then those that their types were inferred from, and so on."""
        found = list(dict.fromkeys(symbols))
        for symbol in found:
            if len(found) < _MOST_SUSPECTS:
                found += (each for each in self.sources(symbol) if each not in found)
        return found

    def sources(self, symbol: Symbol) -> list[Symbol]:
        """The names on the line that declares it that could have given it its type."""
        if symbol.sort not in _INFERRED_SORTS or symbol.type is None:
            return []
        line, innermost = line_of(name_in_force(symbol)), t.parts(symbol.type)[-1]
        used = (each for each in self._on_line[line] if line_of(name_in_force(each)) != line)
        return [each for each in used if each.type and innermost in t.parts(each.type)]


def _names_type(error: Diagnostic, symbol: Symbol) -> bool:
    pattern = rf"\b{re.escape(str(symbol.type))}"
    return symbol.type is not None and re.search(pattern, error.message, re.IGNORECASE) is not None


def holds(outer: Span, inner: Span) -> bool:
    return outer.source.name == inner.source.name and outer.line <= inner.line <= outer.end_line


def name_in_force(symbol: Symbol) -> Span:
    """Its name in the declaration that is in force."""
    assert symbol.definition
    if symbol.rule and symbol.rule.span != symbol.declaration:
        return part_of(_first_line(symbol.rule.span), symbol.name)
    return symbol.definition


def _first_line(span: Span) -> Span:
    return evolve(span, end_line=span.line, end_column=len(span.source.line(span.line)) + 1)
