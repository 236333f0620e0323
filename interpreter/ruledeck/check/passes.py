"""Runs the checker's passes in order, from file names to an `Analysis`.

Each pass reports what it finds and goes on, so faulty rules still give all that can be known.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from ruledeck.check import blame
from ruledeck.check.analysis import Analysis, Checked
from ruledeck.check.bodies.inference import unknown_names
from ruledeck.check.bodies.rules import check_bodies
from ruledeck.check.checker import Checker, GainedField
from ruledeck.check.declarations import advice, amend, hiding, names, types
from ruledeck.check.declarations.entries import PLAYERS_LINE, Declarations, title
from ruledeck.check.lints import card_names, constants, generics, shown_as, warnings
from ruledeck.check.load.files import Files
from ruledeck.check.load.layers import PLAY
from ruledeck.check.load.modules import Loader, start_of
from ruledeck.check.scope import Scope
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import purity
from ruledeck.limits import deep_recursion
from ruledeck.source import Diagnostic, Span
from ruledeck.source.sheets import is_table
from ruledeck.syntax import nodes
from ruledeck.tables import capped


def analyze(
    files: Sequence[str | os.PathLike[str]], buffers: Mapping[str, str] | None = None
) -> Analysis:
    """Checks a game and its variants. Whatever the files hold, it does not raise.

    `buffers` has unsaved text by path, to be read in place of any rules file, table or deck list.
    """

    def start() -> tuple[Loader, list[str]]:
        loader = Loader(Files(buffers=buffers))
        return loader, loader.roots([os.fspath(file) for file in files])

    with _without_collection():
        return _best_reading(partial(_run_passes, start))


def check_files(files: Sequence[str]) -> Checked:
    """Checks a game and its variants. Raises CheckError with every mistake found."""
    return analyze(files).checked()


def check_sources(sources: model.Sources, only_tests: Container[str] | None = None) -> Checked:
    """Checks a game from the texts that an earlier check read.

    With `only_tests`, the other tests and the warnings are left out, which is quicker.
    """

    def start() -> tuple[Loader, list[str]]:
        return Loader(Files(sources.texts)), list(sources.roots)

    with _without_collection():
        return _best_reading(partial(_run_passes, start, sources.semantics, only_tests)).checked()


def roots_needed(root: str, sources: model.Sources) -> tuple[str, ...]:
    """The base game, then the variants that the file `root` is written over, then `root`."""
    return tuple(Loader(Files(sources.texts)).roots([root]))


def _best_reading(run_passes: Callable[..., Analysis]) -> Analysis:
    """Withholds each gained field that causes errors: see `declarations/gained_fields.py`."""
    withheld: frozenset[GainedField] = frozenset()
    best = run_passes()
    for field in sorted(best.gained_fields):
        if not best.has_errors:
            break
        other = run_passes(withheld=withheld | {field})
        if other.error_count < best.error_count:
            best = other
            withheld |= {field}
    return best


@deep_recursion()
def _run_passes(
    new_loader: Callable[[], tuple[Loader, list[str]]],
    semantics: int = max(model.Semantics),
    only_tests: Container[str] | None = None,
    withheld: frozenset[GainedField] = frozenset(),
    left_out: frozenset[advice.Position] = frozenset(),
) -> Analysis:
    loader, roots = new_loader()
    loader.load(roots)
    start = start_of(loader.source(roots[0]))
    checker = Checker(_empty_rules(model.Sources(tuple(roots), {}, semantics), start), loader.files)
    checker.withheld_fields = withheld
    checker.report(loader.diagnostics)
    checker.incomplete = loader.is_incomplete or loader.failure is not None
    for written, name in loader.links:
        checker.symbols.link(written, loader.source(name))

    declarations = Declarations(checker, loader.layers)
    for number, layer in enumerate(loader.layers):
        names.declare_layer(declarations, layer, number)
    _require_game(declarations, Scope(checker, loader.layers[-1]), start)
    types.build_types(declarations)
    amend.amend(declarations)
    hiding.redirect_waivers(declarations)
    advice.leave_out(declarations, left_out)
    if only_tests is not None:
        _keep_tests(declarations, only_tests)

    check_bodies(declarations)
    if outdated := advice.outdated(declarations) - left_out:
        return _run_passes(new_loader, semantics, only_tests, withheld, left_out | outdated)
    if only_tests is None:
        amend.mark_changed_tests(declarations)
    purity.classify(checker.rules)
    for step in checker.last_steps:
        step()
    checker.is_complete = True

    card_names.check_name_tests(checker)
    generics.check_generic_calls(checker)
    shown_as.check_shown_as(checker)
    constants.check_constants(checker)
    if only_tests is None and not checker.has_errors:
        checker.attempt(partial(warnings.warn, declarations), start)

    _complete(declarations, loader)
    return Analysis(checker, loader.layers, loader.failure)


def _keep_tests(declarations: Declarations, names: Container[str]) -> None:
    for entry in declarations.entries:
        if isinstance(entry.node, nodes.Test) and title(entry.node.name) not in names:
            entry.removed = True


def _complete(declarations: Declarations, loader: Loader) -> None:
    """Adds what the tools need to know of a game besides its rules."""
    rules, files = declarations.rules, loader.files
    prelude = loader.layers[0].names
    if isinstance(announce := prelude.get("announce"), model.Routine):
        rules.announce = announce
    rules.prelude = {
        name: rule for name, rule in prelude.items() if isinstance(rule, model.Def | model.Tag)
    }
    rules.sources.texts.update({name: source.text for name, source in files.sources.items()})
    rules.amendments = declarations.amendments()
    order = {name: index for index, name in enumerate(files.sources)}

    def place(found: Diagnostic) -> tuple[int, int, int]:
        return order.get(found.span.source.name, 0), found.span.line, found.span.column

    checker = declarations.checker
    scope = Scope(checker, loader.layers[-1])
    found = [unknown_names.reworded(scope, each) for each in checker.reported()]
    if checker.sole_error:
        found = [checker.sole_error]
    found = blame.merged(sorted(found, key=place), checker, loader.layers)
    rules.warnings = sorted([*files.warnings, *_capped_by_table(found)], key=place)


def _capped_by_table(diagnostics: list[Diagnostic]) -> Iterator[Diagnostic]:
    """A mistake in a column is made again in each row."""
    by_file: dict[str, list[Diagnostic]] = {}
    for found in diagnostics:
        by_file.setdefault(found.span.source.name, []).append(found)
    for name, in_file in by_file.items():
        yield from capped(in_file) if is_table(name) else in_file


@contextmanager
def _without_collection() -> Iterator[None]:
    """Pauses the garbage collector, which would slow a large game's check and free little."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _empty_rules(sources: model.Sources, span: Span) -> model.Rules:
    """A game with only what is built in: the kind `Piece`, and `move` as a target for hooks."""
    piece = t.Kind("Piece")
    wanted = {"piece": piece, "source": t.ZoneType(piece), "destination": t.ZoneType(piece)}
    parameters = [model.Parameter(name, span, type) for name, type in wanted.items()]
    what, _, zone = (ir.Local(span, type, slot) for slot, type in enumerate(wanted.values()))
    how = ir.Local(span, t.VOID, len(parameters))
    body = (ir.Effect(span, "place", (what, zone, how)),)
    move = model.Routine("move", span, parameters, size=len(parameters) + 1, body=body)
    return model.Rules(sources, piece, move)


def _require_game(declarations: Declarations, scope: Scope, start: Span) -> None:
    rules, play = declarations.rules, scope.lookup(PLAY)
    rules.play = play if isinstance(play, model.Routine) else None
    has_header = list(scope.layer.stack())[-1].has_header
    needed = {
        'a `game "Title"` line': has_header,
        "a `players 2..4` line": PLAYERS_LINE in declarations.labelled,
        "a `play:` block": rules.play is not None,
    }
    missing = [what for what, found in needed.items() if not found]
    if missing and not scope.checker.has_errors:
        fix = 'a house rule begins `variant "Title" of GAME`; for a game, name its main file'
        if len(missing) < len(needed):
            fix = "add what is missing, at the left margin"
        if isinstance(scope.lookup("play"), model.Routine) and rules.play is None:
            fix += "; the game's own `play:` has no `to` or `phase` before it"
        found = Diagnostic("not-a-game", f"a game needs {' and '.join(missing)}", start, fix)
        scope.checker.report([found])
        scope.checker.incomplete = True
        if not has_header and rules.play is None:  # it may be a variant, or one of a game's parts
            scope.checker.sole_error = found
