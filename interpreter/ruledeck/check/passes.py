"""Runs the checker's passes in order, from file names to a checked game."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from ruledeck.check.bodies import calls, definitions, expressions, fields, hooks, options, tests
from ruledeck.check.bodies.convert import as_list
from ruledeck.check.declarations import amend, types
from ruledeck.check.declarations.entries import Declarations, Entry, title
from ruledeck.check.lints import constants, warnings
from ruledeck.check.load.files import Files
from ruledeck.check.load.modules import Layer, Loader
from ruledeck.check.scope import PLAY, Checker, Scope
from ruledeck.errors import CheckError, UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import purity
from ruledeck.limits import deep_recursion
from ruledeck.source import Diagnostic, Source, Span
from ruledeck.syntax import nodes, parse_statements

Result = TypeVar("Result")


class Checked:
    """A checked game, and the names that text typed later is checked against."""

    def __init__(self, checker: Checker, layer: Layer) -> None:
        self.rules = checker.rules
        self._scope = Scope(checker, layer)

    def setting(self, name: str, given: object) -> tuple[str, str, ir.Expr]:
        """An option's true name, and a value for it: as `set` would write it, and checked."""
        option = options.find_option(self.rules, name)
        try:
            return option.name, *self._later(lambda scope: options.setting(scope, option, given))
        except CheckError as error:
            raise UsageError(str(error)) from None

    def snippet(self, text: str, seats: tuple[str, ...]) -> model.Snippet:
        """Statements, an expression, or statements that end in one."""
        body = parse_statements(Source("input", text))
        if not body:
            raise UsageError("there is nothing to run")
        return self._later(lambda scope: tests.check_snippet(scope, seats, body))

    def _later(self, work: Callable[[Scope], Result]) -> Result:
        checker = self._scope.checker
        checker.diagnostics = {}
        result = work(self._scope.fresh())
        constants.check_constants(checker)
        _raise_errors(list(checker.diagnostics.values()))
        return result


def check_files(names: Sequence[str]) -> Checked:
    """Checks a game and its variants. Raises CheckError with every mistake found."""
    loader = Loader(Files())
    with _without_collection():
        return _check(loader, loader.roots(names))


def check_sources(sources: model.Sources) -> Checked:
    """Checks a game from the texts that an earlier check read."""
    with _without_collection():
        return _check(Loader(Files(sources.texts)), list(sources.roots))


def roots_needed(root: str, sources: model.Sources) -> tuple[str, ...]:
    """The base game, then the variants that the file `root` is written over, then `root`."""
    return tuple(Loader(Files(sources.texts)).roots([root]))


@contextmanager
def _without_collection() -> Iterator[None]:
    """Checking keeps nearly all it builds, and sweeping that makes a large game slow to load."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _check(loader: Loader, roots: list[str]) -> Checked:
    deep_recursion()
    loader.load(roots)
    files, top = loader.files, loader.layers[-1]
    start = Span(files.sources[roots[0]], 1, 1, 1, 2)
    checker = Checker(_empty_rules(roots, start), files)
    checker.report(loader.diagnostics)
    checker.incomplete = any(
        d.code in ("unreadable-file", "unknown-module") for d in loader.diagnostics
    )
    declarations = Declarations(checker)
    for number, layer in enumerate(loader.layers):
        declarations.layer(layer, number)
    _require_game(declarations, Scope(checker, top), start)
    types.build_types(declarations)
    amend.amend(declarations)
    _check_entries(declarations)
    amend.acknowledge(declarations)
    fields.check_name_tests(declarations)
    calls.check_generic_calls(checker)
    purity.classify(checker.rules)
    constants.check_constants(checker)
    if not any(found.severity == "error" for found in checker.diagnostics.values()):
        warnings.warn(declarations)
    rules = checker.rules
    rules.prelude = dict(loader.layers[0].names)
    rules.sources.texts.update({name: source.text for name, source in files.sources.items()})
    rules.amendments = [
        model.Amendment(verb, span, tuple(rule for rule in made if isinstance(rule, model.Rule)))
        for verb, span, made in declarations.amendments
    ]
    order = {name: index for index, name in enumerate(files.sources)}
    rules.warnings = sorted(
        [*files.warnings, *checker.diagnostics.values()],
        key=lambda d: (order.get(d.span.source.name, 0), d.span.line, d.span.column),
    )
    _raise_errors(rules.warnings)
    return Checked(checker, top)


def _raise_errors(diagnostics: list[Diagnostic]) -> None:
    if any(found.severity == "error" for found in diagnostics):
        raise CheckError(diagnostics)


def _empty_rules(roots: list[str], span: Span) -> model.Rules:
    piece = t.Kind("Piece")
    types = {"piece": piece, "source": t.ZoneType(piece), "destination": t.ZoneType(piece)}
    parameters = [model.Parameter(name, span, type) for name, type in types.items()]
    what, _, zone = (ir.Local(span, type, slot) for slot, type in enumerate(types.values()))
    to_bottom = ir.Local(span, t.BOOL, len(parameters))
    body = (ir.Effect(span, "place", (what, zone, to_bottom)),)
    move = model.Routine("move", span, parameters, size=len(parameters) + 1, body=body)
    return model.Rules(model.Sources(tuple(roots), {}), piece, move)


def _require_game(declarations: Declarations, scope: Scope, start: Span) -> None:
    rules, play = declarations.rules, scope.lookup(PLAY)
    rules.play = play if isinstance(play, model.Routine) else None
    needed = {
        'a `game "Title"` line': "title:" in list(scope.layer.stack())[-1].names,
        "a `players 2..4` line": ("players", "players") in declarations.labelled,
        "a `play:` block": rules.play is not None,
    }
    missing = [what for what, found in needed.items() if not found]
    if missing and not any(d.severity == "error" for d in scope.checker.diagnostics.values()):
        fix = 'a house rule begins `variant "Title" of GAME`; for a game, name its main file'
        if len(missing) < len(needed):
            fix = "add what is missing, at the left margin"
        if isinstance(scope.lookup("play"), model.Routine) and rules.play is None:
            fix += "; the game's own `play:` has no `to` or `phase` before it"
        scope.error("not-a-game", f"a game needs {' and '.join(missing)}", start, fix)
        scope.checker.incomplete = True


def _check_entries(declarations: Declarations) -> None:
    checker = declarations.checker
    bodies: list[tuple[Span, Callable[[], None]]] = []
    fields.announce(declarations)
    for entry in declarations.entries:
        if work := _announce(entry):
            bodies.append((entry.node.span, work))
    for card in declarations.rules.cards.values():
        bodies.append((card.span, partial(fields.check_values, declarations, card)))
    for entry in declarations.entries:
        if isinstance(entry.node, nodes.Waive) and not entry.removed:
            bodies.append((entry.node.span, partial(hooks.check_waiver, declarations, entry)))
    bodies += [(rule.span, partial(checker.resolve, rule)) for rule in checker.pending]
    for span, work in bodies:
        try:
            work()
        except RecursionError:
            message = "too deep: this rests on a very long chain of other rules or branches"
            checker.error("too-deep", message, span, "split it, or state the defs' types with `->`")


def _announce(entry: Entry) -> Callable[[], None] | None:
    """Records what others may need to know of a declaration; gives the work of checking it."""
    rule = entry.made[0] if entry.made else None
    if isinstance(rule, model.Option):
        entry.scope.checker.pending[rule] = partial(options.check_type, entry, rule)
        return partial(options.check_default, entry, rule)
    if isinstance(rule, model.Place):
        definitions.announce_place(entry, rule)
        return partial(definitions.check_place, entry, rule)
    if isinstance(rule, model.Def | model.Routine):
        return definitions.Signature(entry, rule).check_body
    checks: dict[type, Callable[[Entry], None]] = {
        nodes.Hook: hooks.check_hook,
        nodes.Restrict: hooks.check_hook,
        nodes.Waive: hooks.check_hook,
        nodes.Whenever: hooks.check_whenever,
        nodes.Invariant: _invariant,
        nodes.Setup: _requirement,
        nodes.Show: _panel,
        nodes.Test: _test,
    }
    check = checks.get(type(entry.node))
    return partial(check, entry) if check and not entry.removed else None


def _invariant(entry: Entry) -> None:
    node = entry.node
    scope, clauses = expressions.clauses(entry.scope.fresh(), node.clauses)
    test = expressions.condition(scope, node.condition)
    entry.made.append(model.Invariant(title(node.name), node.span, clauses, test, scope.body.size))
    scope.checker.rules.invariants += entry.made


def _requirement(entry: Entry) -> None:
    node = entry.node.requirement
    scope, clauses = expressions.clauses(entry.scope.fresh(), entry.node.clauses)
    reason, test = (
        expressions.infer(scope, node.reason),
        expressions.condition(scope, node.condition),
    )
    for expr in (reason, test, *(clause.value for clause in clauses)):
        scope.checker.constants.append(("a top-level `require`", expr))
    label = node.label.text if node.label else ""
    entry.made.append(model.Requirement(label, node.span, clauses, reason, test, scope.body.size))
    scope.checker.rules.requirements += entry.made


def _panel(entry: Entry) -> None:
    node, scope = entry.node, entry.scope.fresh()
    scope.bind("viewer", t.PLAYER)
    value = expressions.shown(expressions.infer(scope, node.value))
    if t.listed(value.type):
        value = as_list(scope, value)
    entry.made.append(model.Panel(title(node.title), node.span, value, scope.body.size))
    scope.checker.rules.panels += entry.made


def _test(entry: Entry) -> None:
    entry.scope.checker.rules.tests.append(tests.check_test(entry))
