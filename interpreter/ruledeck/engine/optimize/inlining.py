"""Python forms of calls to other rules: defs with their hooks, and requirements.

Small rules are written out in place. A def that reads no state has its results kept.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from ruledeck.engine.optimize import hooks, operations
from ruledeck.engine.optimize.builder import call, name, py, tuple_of
from ruledeck.engine.optimize.caches import CHEAP_STEPS
from ruledeck.engine.runtime.evaluation import Function, Key, Lazy
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.costs import is_nested

if TYPE_CHECKING:
    from ruledeck.engine.optimize.emitter import Emitter, Names

_SMALL = 60  # nodes in a rule that is written out in place
_TRIVIAL = 8  # nodes in a def that is quicker to work out than to look up
_FULL = 600  # nodes in one expression or action, after which nothing more is written out
_DEEPEST = 8  # rules written out inside one another, or loops around one


def call_rule(emitter: Emitter, node: ir.CallExpr, names: Names) -> ast.expr:
    if isinstance(node, ir.Allowed):
        return _allowed(emitter, node.routine, emitter.all_bound(node.arguments, names))
    if isinstance(node, ir.AnyHook):
        return _any_hook(emitter, node, emitter.all_bound(node.arguments, names))
    if isinstance(node, ir.HookPart):
        part = _guard if node.part == "guard" else _hook_value
        return part(emitter, node.hook, emitter.all_bound(node.arguments, names))
    if isinstance(node, ir.MovesOf) and node.only_any:
        return _can(emitter, node.selectors, emitter.bound(node.player, names), names)
    arguments = emitter.functions.as_call(node).arguments
    return operations.applied(emitter, node, [emitter.value(each, names) for each in arguments])


def _atoms(names: Names) -> list[ast.expr]:
    return [atom for atom, _ in names.values()]


def _called(
    emitter: Emitter, table: Lazy[Key, Function], key: Key, arguments: list[ast.expr]
) -> ast.expr:
    emitter.note_call()
    return call(emitter.later(lambda: table[key]), [name("h"), *arguments])


def _has_room(emitter: Emitter, callee: object, weight: int) -> bool:
    is_shallow = len(emitter.inlined) < _DEEPEST and len(emitter.loops) < _DEEPEST
    return (
        is_shallow
        and callee not in emitter.inlined
        and weight <= _SMALL
        and emitter.emitted < _FULL
    )


@contextmanager
def _within(emitter: Emitter, callee: object) -> Iterator[None]:
    emitter.inlined.append(callee)
    yield
    emitter.inlined.pop()


def call_def(emitter: Emitter, definition: model.Def, names: Names) -> ast.expr:
    functions, atoms = emitter.functions, _atoms(names)
    weight = emitter.summaries.weight(definition)
    emitter.tally.steps += 1
    if emitter.summaries.is_cacheable(definition):
        if folded := _folded(emitter, definition, atoms):
            return folded
        if weight > _TRIVIAL and _has_good_keys(definition):
            return _cached(emitter, definition, atoms)
    if emitter.preamble is not None and _is_worth_sharing(emitter, definition):
        return _shared(emitter, definition, atoms)
    if (
        definition.recursive
        or functions.watches(definition)
        or not _has_room(emitter, definition, weight)
    ):
        return _called(emitter, functions.defs, definition, atoms)
    with _within(emitter, definition):
        return def_value(emitter, definition, names)


def _folded(emitter: Emitter, definition: model.Def, atoms: list[ast.expr]) -> ast.expr | None:
    known = [emitter.known(atom) for atom in atoms]
    if not all(known):
        return None
    walked = emitter.program.walker.defs[definition]
    return emitter.folded(lambda heap: walked(heap, *(each[0] for each in known if each)))


def _has_good_keys(definition: model.Def) -> bool:
    """Equal values of some types may yet differ, as two maps do in their order."""
    if any(is_nested(parameter.type) for parameter in definition.parameters):  # slow to hash
        return False
    types = (part for parameter in definition.parameters for part in t.leaves(parameter.type))
    return not any(isinstance(part, t.Variable | t.MoveType | t.MapType) for part in types)


def _shared(emitter: Emitter, definition: model.Def, atoms: list[ast.expr]) -> ast.expr:
    """Nothing changes while an offer is listed, so its actions can share a def's results."""
    assert emitter.preamble is not None
    if definition not in emitter.shared:
        with emitter.inside(emitter.preamble):
            emitter.shared[definition] = emitter.store(py("{}")), emitter.fresh()
    (results, cost), key = emitter.shared[definition], atoms[0] if atoms else emitter.constant(None)
    result = emitter.fresh()
    branch = emitter.do("if k in r: t, c = r[k]", k=key, r=results, t=result, c=cost)
    with emitter.inside(branch.body):
        emitter.charge(cost)
    with emitter.inside([]) as work:
        emitter.do("t = x", t=result, x=_called(emitter, emitter.functions.defs, definition, atoms))
    branch.orelse = emitter.measured(work, cost)
    with emitter.inside(branch.orelse):
        emitter.do("r[k] = t, c", r=results, k=key, t=result, c=cost)
    return result


def _is_worth_sharing(emitter: Emitter, definition: model.Def) -> bool:
    types = [parameter.type for parameter in definition.parameters]
    has_simple_key = len(types) < 2 and all(x is t.PLAYER or isinstance(x, t.Kind) for x in types)
    return has_simple_key and emitter.summaries.weight(definition) > 2 * _TRIVIAL


def _cached(emitter: Emitter, definition: model.Def, atoms: list[ast.expr]) -> ast.expr:
    cache, constant = emitter.functions.caches[definition], emitter.constant
    key, result = atoms[0] if len(atoms) == 1 else tuple_of(atoms), emitter.fresh()
    emitter.tally.steps += CHEAP_STEPS
    emitter.tally.charges = True
    emitter.do(
        "try: t = results[k]\nexcept KeyError: t = x",
        t=result,
        results=constant(cache.cheap),
        k=key,
        x=call(constant(cache.work_out), [name("h"), *atoms]),
    )
    return result


def def_value(emitter: Emitter, definition: model.Def, names: Names) -> ast.expr:
    """The def's own value, then each `modify` in force."""
    assert definition.value
    value = emitter.value(definition.value, names)
    if not definition.hooks:
        return value
    functions, table = emitter.functions, emitter.program.layout.hook_tables[definition, "modify"]
    result, atoms = emitter.store(value), _atoms(names)
    if table.has_bearers:
        with hooks.each(emitter, hooks.entries(emitter, table, atoms)) as (listed, this):
            arguments = [*atoms, this, result]
            guard = hooks.called(emitter, functions.guards, listed, arguments)
            change = hooks.called(emitter, functions.values, listed, arguments)
            emitter.do("if g: t = x", g=guard, t=result, x=change)
        return result
    for hook in table.hooks:
        scope = _hook_names(emitter, names, result)
        with emitter.only_if(_guard(emitter, hook, scope)):
            emitter.do("t = x", t=result, x=_hook_value(emitter, hook, scope))
    return result


def _hook_names(emitter: Emitter, names: Names, it: ast.expr) -> Names:
    none, count = emitter.constant(None), len(names)
    return names | {count: (none, 0), count + 1: (it, len(emitter.loops))}


def _guard(emitter: Emitter, hook: model.Hook, names: Names) -> ast.expr:
    if hook.word == "waive" and emitter.functions.watches(hook):
        return _called(emitter, emitter.functions.guards, hook, _atoms(names))
    return emitter.value(hook.guard, names) if hook.guard else emitter.constant(True)


def _hook_value(emitter: Emitter, hook: model.Hook, names: Names) -> ast.expr:
    assert hook.value
    if emitter.functions.watches(hook):
        return _called(emitter, emitter.functions.values, hook, _atoms(names))
    return emitter.value(hook.value, names)


def _allowed(emitter: Emitter, routine: model.Routine, names: Names) -> ast.expr:
    test = emitter.functions.requirements[routine]
    if not _has_room(emitter, routine, emitter.summaries[test].size):
        return _called(emitter, emitter.functions.allowed, routine, _atoms(names))
    with _within(emitter, routine):
        return emitter.value(test, names)


def _any_hook(emitter: Emitter, node: ir.AnyHook, names: Names) -> ast.expr:
    """While no piece bears one, the hooks in force are known, and their tests are written out."""
    atoms, constant = _atoms(names), emitter.constant
    table = emitter.program.layout.hook_tables[node.routine, node.word]

    def permanent() -> ast.expr:
        without_bearer = names | {len(names): (constant(None), 0)}
        result = constant(False)
        for hook in table.hooks:
            if hook in node.tests and not hook.bearer:
                test = partial(emitter.value, node.tests[hook], without_bearer)
                result = emitter.logic("or", result, test)
        return result

    if not any(hook.bearer for hook in node.tests):
        return permanent()
    entries = hooks.entries(emitter, table, atoms)
    count = sum(hook.bearer is None for hook in table.hooks)
    is_borne = py("len(x) > n", x=entries, n=constant(count)) if count else entries
    return emitter.either(is_borne, lambda: operations.applied(emitter, node, atoms), permanent)


def _can(
    emitter: Emitter, selectors: tuple[ir.Selector, ...], player: tuple[ast.expr, int], names: Names
) -> ast.expr:
    given = [
        [player[0], *_atoms(emitter.all_bound(selector.given, names))] for selector in selectors
    ]
    result = emitter.constant(False)
    for selector, atoms in zip(selectors, given, strict=True):
        possible = partial(_called, emitter, emitter.functions.possible, selector.action, atoms)
        result = emitter.logic("or", result, possible)
    return result
