"""Python forms of calls to other rules: defs with their hooks, requirements, and offers.

Small rules are written out in place. A def that reads no state has its results kept.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from ruledeck.engine.optimize import operations
from ruledeck.engine.optimize.builder import call, name, py, tuple_of
from ruledeck.engine.runtime import merging
from ruledeck.engine.runtime.evaluation import Function, Key, Lazy
from ruledeck.engine.runtime.failures import FAILURES, MISMATCHES
from ruledeck.engine.runtime.primitives import charge
from ruledeck.engine.runtime.values import HAS_COPIES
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
_MISSING = object()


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
    if isinstance(node, ir.MovesOf | ir.Legal):
        emitter.loops_and_calls += 1
    arguments = emitter.inner.as_call(node).arguments
    return operations.applied(emitter, node, [emitter.value(each, names) for each in arguments])


def _atoms(names: Names) -> list[ast.expr]:
    return [atom for atom, _ in names.values()]


def _called(
    emitter: Emitter, table: Lazy[Key, Function], key: Key, arguments: list[ast.expr]
) -> ast.expr:
    emitter.loops_and_calls += 1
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
    inner, atoms = emitter.inner, _atoms(names)
    weight = inner.weight(definition)
    if inner.is_cacheable(definition):
        known = [emitter.known(atom) for atom in atoms]
        if all(known):
            heap = inner.scratch_heap()
            with suppress(*FAILURES, *MISMATCHES):
                values = (value[0] for value in known if value)
                return emitter.constant(emitter.program.walker.defs[definition](heap, *values))
        # Equal values of these types may yet differ, as two maps do in their order.
        types = (part for p in definition.parameters for part in t.leaves(p.type))
        may_differ = any(isinstance(part, t.Variable | t.MoveType | t.MapType) for part in types)
        is_slow_to_hash = any(is_nested(p.type) for p in definition.parameters)
        if weight > _TRIVIAL and not may_differ and not is_slow_to_hash:
            return _cached(emitter, definition, atoms)
    if emitter.is_sharing and _is_worth_sharing(emitter, definition):
        return _shared(emitter, definition, atoms)
    if (
        definition.recursive
        or inner.watches(definition)
        or not _has_room(emitter, definition, weight)
    ):
        return _called(emitter, inner.defs, definition, atoms)
    with _within(emitter, definition):
        return def_value(emitter, definition, names)


def _shared(emitter: Emitter, definition: model.Def, atoms: list[ast.expr]) -> ast.expr:
    """Nothing changes while an offer is listed, so its actions can share a def's results."""
    if definition not in emitter.shared:
        with emitter.inside(emitter.preamble):
            emitter.shared[definition] = emitter.store(py("{}"))
    results, key = emitter.shared[definition], atoms[0] if atoms else emitter.constant(None)
    result = emitter.fresh()
    branch = emitter.do("if k in m: t = m[k]", k=key, m=results, t=result)
    with emitter.inside(branch.orelse):
        value = _called(emitter, emitter.inner.defs, definition, atoms)
        emitter.do("t = m[k] = x", t=result, m=results, k=key, x=value)
    return result


def _is_worth_sharing(emitter: Emitter, definition: model.Def) -> bool:
    types = [parameter.type for parameter in definition.parameters]
    has_simple_key = len(types) < 2 and all(x is t.PLAYER or isinstance(x, t.Kind) for x in types)
    return has_simple_key and emitter.inner.weight(definition) > 2 * _TRIVIAL


def _cached(emitter: Emitter, definition: model.Def, atoms: list[ast.expr]) -> ast.expr:
    results, work_out = emitter.inner.caches[definition]
    key, missing = atoms[0] if len(atoms) == 1 else tuple_of(atoms), emitter.constant(_MISSING)
    result = emitter.store(py("m.get(k, x)", m=emitter.constant(results), k=key, x=missing))
    with emitter.only_if(py("t is x", t=result, x=missing)):
        emitter.do("t = x", t=result, x=call(emitter.constant(work_out), [name("h"), *atoms]))
    return result


def charge_for_calls(emitter: Emitter) -> None:
    """Defs that call defs can take exponential time with no loop at all."""
    if emitter.loops_and_calls:
        with emitter.inside([]) as charging:
            emitter.do("h[0] -= 1")
            emitter.do("if h[0] < 0: charge(h, ())", charge=emitter.constant(charge))
        emitter.block[:0] = charging


def def_value(emitter: Emitter, definition: model.Def, names: Names) -> ast.expr:
    """The def's own value, then each `modify` in force."""
    assert definition.value
    value = emitter.value(definition.value, names)
    if not definition.hooks:
        return value
    inner, table = emitter.inner, emitter.program.layout.hook_tables[definition, "modify"]
    result = emitter.store(value)
    if table.has_bearers:
        entry, atoms = emitter.fresh(), _atoms(names)
        entries = _entries(emitter, definition, "modify", atoms)
        with emitter.inside(emitter.do("for t in x: pass", t=entry, x=entries).body):
            arguments = [name("h"), *atoms, py("t[1]", t=entry), result]
            guard, change = (
                call(py("table[t[0]]", table=emitter.constant(functions), t=entry), arguments)
                for functions in (inner.guards, inner.values)
            )
            emitter.do("if g: t = x", g=guard, t=result, x=change)
        emitter.loops_and_calls += 1
        return result
    for hook in table.hooks:
        scope = _hook_names(emitter, names, result)
        with emitter.only_if(_guard(emitter, hook, scope)):
            emitter.do("t = x", t=result, x=_hook_value(emitter, hook, scope))
    return result


def _entries(
    emitter: Emitter, target: model.Callable, word: model.HookWord, atoms: list[ast.expr]
) -> ast.expr:
    table = emitter.program.layout.hook_tables[target, word]
    if table.arguments:
        return py("entries(h, x)", entries=emitter.constant(table.entries), x=tuple_of(atoms))
    return py("h[i]", i=emitter.constant(table.slot))


def _hook_names(emitter: Emitter, names: Names, it: ast.expr) -> Names:
    none, count = emitter.constant(None), len(names)
    return names | {count: (none, 0), count + 1: (it, len(emitter.loops))}


def _guard(emitter: Emitter, hook: model.Hook, names: Names) -> ast.expr:
    if hook.word == "waive" and emitter.inner.watches(hook):
        return _called(emitter, emitter.inner.guards, hook, _atoms(names))
    return emitter.value(hook.guard, names) if hook.guard else emitter.constant(True)


def _hook_value(emitter: Emitter, hook: model.Hook, names: Names) -> ast.expr:
    assert hook.value
    if emitter.inner.watches(hook):
        return _called(emitter, emitter.inner.values, hook, _atoms(names))
    return emitter.value(hook.value, names)


def _allowed(emitter: Emitter, routine: model.Routine, names: Names) -> ast.expr:
    test = emitter.inner.requirements[routine]
    if not _has_room(emitter, routine, emitter.inner.summary(test).size):
        return _called(emitter, emitter.inner.allowed, routine, _atoms(names))
    with _within(emitter, routine):
        return emitter.value(test, names)


def _any_hook(emitter: Emitter, node: ir.AnyHook, names: Names) -> ast.expr:
    atoms = _atoms(names)
    if any(hook.bearer for hook in node.tests):
        emitter.loops_and_calls += 1
        entries = _entries(emitter, node.routine, node.word, atoms)
        return py("y if x else False", x=entries, y=operations.applied(emitter, node, atoms))
    # The hooks in force never change, so their tests can be written out in order.
    without_bearer = names | {len(names): (emitter.constant(None), 0)}
    result = emitter.constant(False)
    for hook in sorted(node.tests, key=lambda hook: hook.order):
        test = partial(emitter.value, node.tests[hook], without_bearer)
        result = emitter.logic("or", result, test)
    return result


def _can(
    emitter: Emitter, selectors: tuple[ir.Selector, ...], player: tuple[ast.expr, int], names: Names
) -> ast.expr:
    given = [
        [player[0], *_atoms(emitter.all_bound(selector.given, names))] for selector in selectors
    ]
    result = emitter.constant(False)
    for selector, atoms in zip(selectors, given, strict=True):
        possible = partial(_called, emitter, emitter.inner.possible, selector.action, atoms)
        result = emitter.logic("or", result, possible)
    return result


def offer(emitter: Emitter, node: ir.Offer) -> ast.expr:
    """The offer's player, and their legal moves."""
    player, moves = emitter.bound(node.player, {}), emitter.store(py("[]"))
    emitter.is_sharing = len(node.selectors) > 1
    for selector in node.selectors:
        action, emitter.emitted = selector.action, 0
        names = dict(enumerate([player, *emitter.all_bound(selector.given, {}).values()]))
        listing, merger = emitter.inner.move_lists[action], merging.merger(emitter.program, action)
        if merger is None:
            emitter.each(listing.clauses, names, partial(_append, emitter, moves, listing.item))
            continue
        found = emitter.collected(listing, names)
        test = "len(t) > 1 and h[i]" if merging.is_in_sight(action) else "len(t) > 1"
        with emitter.only_if(py(test, t=found, i=emitter.constant(HAS_COPIES))):
            emitter.do("t = merge(h, p, t)", t=found, merge=emitter.constant(merger), p=player[0])
        emitter.do("t = x" if len(node.selectors) == 1 else "t += x", t=moves, x=found)
    emitter.block[:0] = emitter.preamble
    return tuple_of([player[0], moves])


def _append(emitter: Emitter, moves: ast.expr, move: ir.Expr, names: Names) -> None:
    emitter.do("t.append(x)", t=moves, x=emitter.value(move, names))
