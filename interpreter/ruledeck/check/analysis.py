"""What the checker gives: an `Analysis` of any text, and from one without errors, a `Checked`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ruledeck.check.bodies import options, tests
from ruledeck.check.bodies.inference.unknown_names import reworded
from ruledeck.check.checker import Checker
from ruledeck.check.lints import constants
from ruledeck.check.load.files import location
from ruledeck.check.load.layers import Layer
from ruledeck.check.load.modules import Failure
from ruledeck.check.scope import Scope
from ruledeck.check.symbols import Recorder, SymbolIndex
from ruledeck.errors import CheckError, UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.limits import deep_recursion
from ruledeck.source import Diagnostic, Source
from ruledeck.syntax import parse_statements

Result = TypeVar("Result")


class Analysis:
    """All that the checker found. If there are errors, `rules` has gaps and must not be played."""

    def __init__(self, checker: Checker, layers: Sequence[Layer], failure: Failure | None) -> None:
        self.rules = checker.rules
        self.diagnostics: tuple[Diagnostic, ...] = (
            failure.diagnostics if failure else tuple(checker.rules.warnings)
        )
        self.gained_fields = checker.gained_fields
        self._checker = checker
        self._recorded = checker.symbols
        self._layers = layers
        self._failure = failure

    @property
    def error_count(self) -> int:
        return sum(found.severity == "error" for found in self.diagnostics)

    @property
    def has_errors(self) -> bool:
        return self.error_count > 0

    @property
    def files(self) -> list[str]:
        """The name of every file that the rules need, whether or not it could be read."""
        return list(dict.fromkeys(self._checker.files.wanted))

    @property
    def paths(self) -> list[str]:
        """The `identity` of each of `files`."""
        return [self._checker.files.key(name) for name in self.files]

    @cached_property
    def symbols(self) -> SymbolIndex:
        while self._recorded.skipped:
            with deep_recursion(), suppress(RecursionError):
                self._recorded.skipped.pop()()
        return SymbolIndex(self._recorded, self._layers)

    def checked(self) -> Checked:
        """The game, ready to play. Raises CheckError, or UsageError if a wrong file was named."""
        if self._failure:
            raise self._failure.error
        if self.has_errors:
            raise CheckError(self.diagnostics)
        return Checked(self._checker, self._layers[-1])


class Checked:
    """A checked game, and the names that text typed later is checked against."""

    def __init__(self, checker: Checker, layer: Layer) -> None:
        self.rules = checker.rules
        self._scope = Scope(checker, layer)
        self._setting_warnings: list[Diagnostic] = []
        checker.symbols = Recorder()  # a game in play does not keep the index's records

    @property
    def warnings(self) -> list[Diagnostic]:
        """Those about the rules, then those about each deck list that a setting has named."""
        return [*self.rules.warnings, *self._setting_warnings]

    @property
    def inputs(self) -> list[Path]:
        """Every file that has been read, for the rules or for a setting. No output may be one."""
        checker = self._scope.checker
        return [location(name) for name in (*checker.files.sources, *checker.setting_files)]

    @deep_recursion()
    def setting(self, name: str, given: object) -> tuple[str, str, ir.Expr]:
        """An option's true name, and a value for it: as `set` would write it, and checked."""
        option = options.find_option(self.rules, name)
        try:
            text, expr = self._check(lambda scope: options.setting(scope, option, given))
        except CheckError as error:
            raise UsageError(str(error)) from None
        self._setting_warnings += self._scope.checker.reported()
        return option.name, text, expr

    @deep_recursion()
    def snippet(self, text: str, seats: tuple[str, ...]) -> model.Snippet:
        """Statements, an expression, or statements that end in one."""
        try:
            body = parse_statements(Source("input", text))
        except CheckError as error:
            raise CheckError([reworded(self._scope, each) for each in error.diagnostics]) from None
        if not body:
            raise UsageError("there is nothing to run")
        return self._check(lambda scope: tests.check_snippet(scope, seats, body))

    def _check(self, work: Callable[[Scope], Result]) -> Result:
        checker = self._scope.checker
        checker.diagnostics = {}
        checker.places = {}
        checker.symbols = Recorder()
        result = work(self._scope.fresh())
        constants.check_constants(checker)
        if checker.has_errors:
            raise CheckError(list(checker.diagnostics.values()))
        return result
