"""Turns the errors at the uses of one wrong declaration into one error at the declaration.

The checker believes a declaration, so `var score = "0"` fails at every line that adds to it. When
most uses of a name fail, the declaration is the likelier mistake. The uses are still listed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ruledeck.check.blame.messages import Line, Messages, line_of, places
from ruledeck.check.blame.suspects import (
    OWN_CODES,
    TYPE_CODES,
    Suspects,
    holds,
    is_about,
    is_disagreement,
    name_in_force,
)
from ruledeck.check.checker import Checker
from ruledeck.check.load.layers import Layer
from ruledeck.check.scope import article
from ruledeck.check.symbols import Sort, Symbol, SymbolIndex
from ruledeck.ir import model
from ruledeck.source import Diagnostic, Span

_FEWEST_BAD_CELLS = 3
_ORIGINS: tuple[model.Origin, ...] = ("library", "game", "variant")


def blame(messages: Messages, checker: Checker, layers: Sequence[Layer]) -> None:
    errors = messages.errors()
    if len(errors) > 1 and any(map(is_disagreement, errors)):
        suspects = Suspects(SymbolIndex(checker.symbols, layers))
        _Blame(messages, suspects, checker.rules).merge()


class _Blame:
    def __init__(self, messages: Messages, suspects: Suspects, rules: model.Rules) -> None:
        self._messages = messages
        self._suspects = suspects
        self._rules = rules
        self._accusing: dict[Symbol, list[Diagnostic]] = defaultdict(list)
        self._involving: dict[Symbol, list[Diagnostic]] = defaultdict(list)
        for found in messages.errors():
            for symbol in suspects.accused_by(found) if is_disagreement(found) else ():
                self._accusing[symbol].append(found)
            for symbol in suspects.involved_in(found):
                self._involving[symbol].append(found)
        # The lines where each name gives its type to another that is accused.
        self._passing_on: dict[Symbol, set[Line]] = defaultdict(set)
        for symbol in self._accusing:
            for source in suspects.sources(symbol):
                self._passing_on[source].add(line_of(name_in_force(symbol)))

    def merge(self) -> None:
        """The likeliest cause goes first. Of a rule and its parameter, that is the parameter."""
        for symbol in sorted(self._accusing, key=self._likelihood, reverse=True):
            errors = [found for found in self._accusing[symbol] if found in self._messages]
            explained = self._explained_by(symbol)
            if not errors or len(explained) < 2:
                continue
            if self._is_to_blame(symbol, explained):
                self._messages.merge(explained, _at_declaration(symbol, errors))
            else:
                about = [found for found in errors if is_about(found, symbol)]
                self._messages.merge([found for found in about if _need(found) == _need(about[0])])

    def _explained_by(self, symbol: Symbol) -> list[Diagnostic]:
        errors = dict.fromkeys(self._accusing[symbol] + self._involving[symbol])
        return [found for found in errors if found in self._messages]

    def _likelihood(self, symbol: Symbol) -> tuple[bool, int]:
        has_own_error = _own_error(symbol, self._accusing[symbol]) is not None
        return has_own_error, len(self._explained_by(symbol))

    def _is_to_blame(self, symbol: Symbol, errors: Sequence[Diagnostic]) -> bool:
        """It has an error itself; or most uses fail, and not only in later layers."""
        if _own_error(symbol, errors):
            return True
        level = self._level(name_in_force(symbol))
        if all(self._level(found.span) > level for found in errors):
            return False
        failing = {line_of(span) for found in errors for span in places(found)}
        uses = self._suspects.use_lines[symbol]
        failing |= uses & self._passing_on[symbol]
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


def _own_error(symbol: Symbol, errors: Sequence[Diagnostic]) -> Diagnostic | None:
    """One by which the declaration disagrees with itself."""
    for found in errors:
        if found.code in OWN_CODES or f"but `{symbol.name}` needs" in found.message:
            is_own = line_of(found.span) == line_of(name_in_force(symbol))
        else:
            lacks_result = "not declared to" in found.message
            is_own = bool(lacks_result and symbol.rule and holds(symbol.rule.span, found.span))
        if is_own:
            return found
    return None


def _need(found: Diagnostic) -> str:
    """What the place of the error wants, without the words for that place."""
    if found.code == "wrong-type":
        return found.message.rpartition(" needs ")[2]
    return found.message + found.fix


def _at_declaration(symbol: Symbol, errors: Sequence[Diagnostic]) -> Diagnostic:
    place = name_in_force(symbol)
    on_line = (found for found in errors if line_of(found.span) == line_of(place))
    own = _own_error(symbol, errors) or next(on_line, None)
    if own or len(errors) == 1:
        return own or errors[0]
    first = next((found for found in errors if found.code == "wrong-sort"), errors[0])
    has_type = first.code in TYPE_CODES and not isinstance(symbol.rule, model.Callable)
    declared = f"as {article(symbol.type)}" if has_type else "in a way"
    message = f"`{symbol.name}` is declared {declared} that does not fit its uses: {first.message}"
    fix = "change this declaration; or if it is right, each use"
    fix += f" ({first.fix})" if first.fix else ""
    return Diagnostic(first.code, message, place, fix)
