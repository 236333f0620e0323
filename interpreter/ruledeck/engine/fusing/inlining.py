"""Python forms of calls to other rules: defs with their hooks, requirements, and offers.

Small rules are written out in place. A def that reads no state has its results kept.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from ruledeck import limits
from ruledeck.engine import legality, tidy
from ruledeck.engine.failures import FAILURES
from ruledeck.engine.fusing import operations
from ruledeck.engine.fusing.builder import call, name, py, tuple_of
from ruledeck.engine.primitives import spend
from ruledeck.engine.values import TWINS
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

if TYPE_CHECKING:
    from ruledeck.engine.fusing.emitter import Emitter, Names

_SMALL = 60  # nodes in a rule that is written out in place
_TRIVIAL = 8  # nodes in a def that is quicker to work out than to look up
_FULL = 600  # nodes in one expression or action, after which nothing more is written out
_MISSING = object()


def rule(emitter: Emitter, node: ir.Expr, names: Names) -> ast.expr:
    if isinstance(node, ir.CallDef):
        return _call_def(emitter, node.definition, emitter.all_bound(node.arguments, names))
    if isinstance(node, ir.Allowed):
        return _allowed(emitter, node.routine, emitter.all_bound(node.arguments, names))
    if isinstance(node, legality.Unrestricted):
        return _unrestricted(emitter, node, emitter.all_bound(node.arguments, names))
    if isinstance(node, legality.Waived):
        return _waived(emitter, node.routine, node.label, emitter.all_bound(node.arguments, names))
    if isinstance(node, ir.MovesOf) and node.only_any:
        return _can(emitter, node.selectors, emitter.bound(node.player, names), names)
    emitter.dear_steps += isinstance(node, ir.MovesOf | ir.Legal)
    arguments = emitter.inner.as_call(node)[1]
    return operations.applied(emitter, node, [emitter.value(each, names) for each in arguments])


def _atoms(names: Names) -> list[ast.expr]:
    return [atom for atom, _ in names.values()]


def _called(emitter: Emitter, table: dict, key: object, arguments: list[ast.expr]) -> ast.expr:  # type: ignore[type-arg]
    emitter.dear_steps += 1
    return call(emitter.later(lambda: table[key]), [name("h"), *arguments])


def _has_room(emitter: Emitter, callee: object, weight: int) -> bool:
    is_shallow = len(emitter.inlined) < 8 and len(emitter.loops) < 8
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


def _call_def(emitter: Emitter, definition: model.Def, names: Names) -> ast.expr:
    inner, atoms = emitter.inner, _atoms(names)
    weight = inner.weight(definition)
    if inner.is_repeatable(definition):
        known = [emitter.known(atom) for atom in atoms]
        if all(known):
            heap = [limits.STEPS, *emitter.program.first_heap[1:]]
            with suppress(*FAILURES):
                values = (value[0] for value in known if value)
                return emitter.constant(emitter.program.walker.defs[definition](heap, *values))
        # Equal values of these types may yet differ, as two maps do in their order.
        types = (part for p in definition.parameters for part in t.leaves(p.type))
        if weight > _TRIVIAL and not any(
            isinstance(part, t.Variable | t.MoveType | t.MapType) for part in types
        ):
            return _remembered(emitter, definition, atoms)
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


def _remembered(emitter: Emitter, definition: model.Def, atoms: list[ast.expr]) -> ast.expr:
    results, work_out = emitter.inner.memories[definition]
    key, missing = atoms[0] if len(atoms) == 1 else tuple_of(atoms), emitter.constant(_MISSING)
    result = emitter.store(py("m.get(k, x)", m=emitter.constant(results), k=key, x=missing))
    with emitter.only_if(py("t is x", t=result, x=missing)):
        emitter.do("t = x", t=result, x=call(emitter.constant(work_out), [name("h"), *atoms]))
    return result


def charge_for_calls(emitter: Emitter) -> None:
    """Defs that call defs can take exponential time with no loop at all."""
    if emitter.dear_steps:
        with emitter.inside([]) as charge:
            emitter.do("h[0] -= 1")
            emitter.do("if h[0] < 0: charge(h, ())", charge=emitter.constant(spend))
        emitter.block[:0] = charge


def def_value(emitter: Emitter, definition: model.Def, names: Names) -> ast.expr:
    """The def's own value, then each `modify` in force."""
    assert definition.value
    value = emitter.value(definition.value, names)
    if not definition.hooks:
        return value
    inner, roster = emitter.inner, emitter.program.layout.rosters[definition, "modify"]
    result = emitter.store(value)
    if any(hook.bearer for hook in roster.hooks):
        entry, atoms = emitter.fresh(), _atoms(names)
        entries = _entries(emitter, definition, "modify", atoms)
        with emitter.inside(emitter.do("for t in x: pass", t=entry, x=entries).body):
            arguments = [name("h"), *atoms, py("t[1]", t=entry), result]
            guard, change = (
                call(py("table[t[0]]", table=emitter.constant(table), t=entry), arguments)
                for table in (inner.guards, inner.values)
            )
            emitter.do("if g: t = x", g=guard, t=result, x=change)
        emitter.dear_steps += 1
        return result
    for hook in roster.hooks:
        scope = _hook_names(emitter, names, result)
        with emitter.only_if(_guard(emitter, hook, scope)):
            emitter.do("t = x", t=result, x=_hook_value(emitter, hook, scope))
    return result


def _entries(
    emitter: Emitter, target: model.Callable, word: str, atoms: list[ast.expr]
) -> ast.expr:
    roster = emitter.program.layout.rosters[target, word]
    if roster.arguments:
        return py("entries(h, x)", entries=emitter.constant(roster.entries), x=tuple_of(atoms))
    return py("h[i]", i=emitter.constant(roster.slot))


def _hook_names(emitter: Emitter, names: Names, it: ast.expr | None = None) -> Names:
    none, count = emitter.constant(None), len(names)
    return names | {count: (none, 0), count + 1: (it or none, len(emitter.loops))}


def _guard(emitter: Emitter, hook: model.Hook, names: Names) -> ast.expr:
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


def _waived(emitter: Emitter, routine: model.Routine, label: str, names: Names) -> ast.expr:
    inner, hooks, atoms = emitter.inner, legality.waivers(routine, label), _atoms(names)
    if any(hook.bearer or inner.watches(hook) for hook in hooks):
        waiver = call(emitter.constant(inner.waiver(routine, label)), [name("h"), *atoms])
        return py("x and w or False", x=_entries(emitter, routine, "waive", atoms), w=waiver)
    result = emitter.constant(False)
    for hook in sorted(hooks, key=lambda hook: hook.order):
        result = emitter.logic(
            "or", result, partial(_guard, emitter, hook, _hook_names(emitter, names))
        )
    return result


def _unrestricted(emitter: Emitter, node: legality.Unrestricted, names: Names) -> ast.expr:
    routine, atoms = node.routine, _atoms(names)
    hooks = emitter.program.layout.rosters[routine, "restrict"].hooks
    if any(hook.bearer for hook in hooks):
        emitter.dear_steps += 1
        entries = _entries(emitter, routine, "restrict", atoms)
        return py("not x or y", x=entries, y=operations.applied(emitter, node, atoms))
    scope = _hook_names(emitter, names)

    def is_met(hook: model.Hook) -> ast.expr:
        exempt = (
            py("not x", x=_guard(emitter, hook, scope)) if hook.guard else emitter.constant(False)
        )
        if legality.waivers(routine, hook.name):
            exempt = emitter.logic(
                "or", exempt, partial(_waived, emitter, routine, hook.name, names)
            )
        return emitter.logic("or", exempt, partial(_hook_value, emitter, hook, scope))

    result = emitter.constant(True)
    for hook in hooks:
        result = emitter.logic("and", result, partial(is_met, hook))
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
        listing, tidier = emitter.inner.move_lists[action], tidy.tidier(emitter.program, action)
        if tidier is None:
            emitter.each(listing.clauses, names, partial(_append, emitter, moves, listing.item))
            continue
        found = emitter.collected(listing, names)
        test = "len(t) > 1 and h[i]" if tidy.is_in_sight(action) else "len(t) > 1"
        with emitter.only_if(py(test, t=found, i=emitter.constant(TWINS))):
            emitter.do("t = tidy(h, p, t)", t=found, tidy=emitter.constant(tidier), p=player[0])
        emitter.do("t = x" if len(node.selectors) == 1 else "t += x", t=moves, x=found)
    emitter.block[:0] = emitter.preamble
    return tuple_of([player[0], moves])


def _append(emitter: Emitter, moves: ast.expr, move: ir.Expr, names: Names) -> None:
    emitter.do("t.append(x)", t=moves, x=emitter.value(move, names))
