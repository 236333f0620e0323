"""Python forms of calls to other rules: defs with their hooks, and requirements.

Small rules are written out in place. A def that reads no state has its results kept.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ruledeck.engine.optimize.codegen.builder import call, name, py, tuple_of
from ruledeck.engine.optimize.expressions import hooks, memos, operations, tables
from ruledeck.engine.optimize.expressions.summaries import is_by_player
from ruledeck.engine.runtime.evaluation import FirstHit, Function, Key, Lazy
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.costs import is_nested

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter, Names

_SMALL = 60  # nodes in a rule that is written out in place
_TRIVIAL = 8  # nodes in a def that is quicker to work out than to look up
_TRIVIAL_OF_RECORD = 2  # the same for a def of a record, whose fields Python reads slowly
_TRIVIAL_OF_PIECES = 24  # and of a list of pieces, which seldom comes up again in the same order
_WORTH_SHARING = 16  # nodes in a def whose results the actions of an offer share
_WORTH_KEEPING = 12  # nodes in one whose results are kept while what it reads is unchanged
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
def within(emitter: Emitter, callees: tuple[object, ...]) -> Iterator[None]:
    """For code that is written out from these rules, the outermost first."""
    outer, emitter.inlined = emitter.inlined, callees
    yield
    emitter.inlined = outer


class LapResult(NamedTuple):
    value: ast.expr
    steps: int  # tallied for each use
    uses: ast.Constant  # it multiplies what the call charges, so each use raises it


def call_def(emitter: Emitter, definition: model.Def, names: Names) -> ast.expr:
    """In a loop that several actions share, a call that every lap makes is made once for all."""
    results, is_cacheable = emitter.lap_results, emitter.summaries.is_cacheable(definition)
    if results is None or not emitter.loops or is_cacheable or len(names) != 1:
        return _call_def(emitter, definition, names)
    (argument,), loop = _atoms(names), emitter.loops[0]
    if found := results.get((definition, argument)):
        emitter.tally.steps += found.steps
        assert isinstance(found.uses.value, int)
        found.uses.value += 1
        return found.value
    lasting = [loop.item, *(each.value for each in results.values())]
    if emitter.block is not loop.body or argument not in lasting:
        return _call_def(emitter, definition, names)
    uses = emitter.counter()
    with emitter.multiplied(uses) as tally:
        value = emitter.store_lasting(_call_def(emitter, definition, names))
    results[definition, argument] = LapResult(value, tally.steps, uses)
    return value


def _call_def(emitter: Emitter, definition: model.Def, names: Names) -> ast.expr:
    atoms = _atoms(names)
    emitter.tally.steps += 1
    if emitter.summaries.is_cacheable(definition):
        if folded := _folded(emitter, definition, atoms):
            return folded
        walked = emitter.program.walker.defs[definition]
        if is_by_player(definition) and (by_player := emitter.folded_by_player(walked)):
            value = py("table[p.seat]", table=by_player, p=atoms[0])
            if emitter.loops and emitter.is_shared(atoms):
                return emitter.shared(definition, value)[0]
            return value
        if _is_worth_caching(emitter, definition):
            return _cached(emitter, definition, atoms)
    if _is_worth_sharing(emitter, definition):
        return _shared(emitter, definition, atoms)
    if not _can_write_out(emitter, definition):
        return _called(emitter, emitter.functions.defs, definition, atoms)
    with within(emitter, (*emitter.inlined, definition)):
        return def_value(emitter, definition, names)


def _can_write_out(emitter: Emitter, definition: model.Def) -> bool:
    if definition.recursive or emitter.functions.watches(definition):
        return False
    return _has_room(emitter, definition, emitter.summaries.weight(definition))


def comprehension(emitter: Emitter, node: ir.Expr, names: Names) -> tuple[ir.Loop, Names] | None:
    """The comprehension that makes a list, looking through small defs, if its items are not kept.

    The caller must go on to write it out.
    """
    if len(emitter.loops) > max(emitter.floor, emitter.depth(node, names)):  # it will be hoisted
        return None
    if isinstance(node, ir.Loop) and node.collector == "list":
        return node, names
    if not isinstance(node, ir.CallDef):
        return None
    definition, value = node.definition, node.definition.value
    if not isinstance(value, ir.Loop) or value.collector != "list":
        return None
    if not _is_plain(emitter, definition):
        return None
    emitter.tally.steps += 1
    return value, emitter.all_bound(node.arguments, names)


def opened(emitter: Emitter, node: ir.Expr, names: Names) -> tuple[object, ir.Expr, Names] | None:
    """The rule that a call names and its expression, if that is all there is to write out.

    The caller must go on to write it, `within` that rule.
    """
    if isinstance(node, ir.Allowed):
        test = emitter.functions.requirements[node.routine]
        if _has_room(emitter, node.routine, emitter.summaries[test].size):
            return node.routine, test, emitter.all_bound(node.arguments, names)
    if isinstance(node, ir.CallDef) and _is_plain(emitter, definition := node.definition):
        assert definition.value
        emitter.tally.steps += 1
        return definition, definition.value, emitter.all_bound(node.arguments, names)
    return None


def _is_plain(emitter: Emitter, definition: model.Def) -> bool:
    """Whether a call of it is just its expression, written out."""
    return (
        not definition.hooks
        and not emitter.summaries.is_cacheable(definition)
        and not _is_worth_sharing(emitter, definition)
        and _can_write_out(emitter, definition)
    )


def _folded(emitter: Emitter, definition: model.Def, atoms: list[ast.expr]) -> ast.expr | None:
    known = [emitter.known(atom) for atom in atoms]
    if not all(known):
        return None
    walked = emitter.program.walker.defs[definition]
    return emitter.folded(walked, *(each[0] for each in known if each))


def _is_worth_caching(emitter: Emitter, definition: model.Def) -> bool:
    """Equal values of some types may yet differ, as two maps do in their order."""
    types = (part for parameter in definition.parameters for part in t.leaves(parameter.type))
    may_differ = any(isinstance(part, t.Variable | t.MoveType | t.MapType) for part in types)
    is_slow_to_hash = any(is_nested(parameter.type) for parameter in definition.parameters)
    has_record = any(isinstance(each.type, t.RecordType) for each in definition.parameters)
    trivial = _TRIVIAL_OF_RECORD if has_record else _TRIVIAL
    if any(_is_list_of_pieces(each.type) for each in definition.parameters):
        trivial = _TRIVIAL_OF_PIECES
    return emitter.summaries.weight(definition) > trivial and not (may_differ or is_slow_to_hash)


def _is_list_of_pieces(type: t.Type) -> bool:
    return isinstance(type, t.ListType) and isinstance(type.item, t.Kind)


def _cached(emitter: Emitter, definition: model.Def, atoms: list[ast.expr]) -> ast.expr:
    # Only whole numbers are taken as constants: other equal values may differ, as 1 and true do.
    known = [emitter.known(atom) for atom in atoms]
    fixed = tuple(each if each and type(each[0]) is int else None for each in known)
    cache = emitter.functions.caches[definition, fixed]
    varying = [atom for atom, each in zip(atoms, fixed, strict=True) if each is None]
    types = (t.present(each.type) for each in definition.parameters)
    lists = [atom for atom, type in zip(atoms, types, strict=True) if isinstance(type, t.ListType)]
    if lists:
        return tables.look_up_counted(emitter, cache, varying, lists)
    return tables.look_up(emitter, cache, varying)


def _is_worth_sharing(emitter: Emitter, definition: model.Def) -> bool:
    types = [parameter.type for parameter in definition.parameters]
    has_simple_key = len(types) < 2 and all(x is t.PLAYER or isinstance(x, t.Kind) for x in types)
    weight = emitter.summaries.weight(definition) if has_simple_key else 0
    if weight > _WORTH_SHARING and emitter.preamble is not None:
        return True
    return weight > _WORTH_KEEPING and memos.can_keep(emitter, definition)


def _shared(emitter: Emitter, definition: model.Def, atoms: list[ast.expr]) -> ast.expr:
    """Nothing changes while an offer is listed, so its actions can share a def's results."""
    function = emitter.later(lambda: emitter.functions.costed_defs[definition])
    costed, is_kept = call(function, [name("h"), *atoms]), memos.can_keep(emitter, definition)
    if emitter.is_shared(atoms):
        unset = emitter.unset(definition.returns)
        result, cost = emitter.shared(definition, unset)
        with emitter.only_if(py("t is x", t=result, x=unset)):
            found = memos.look_up(emitter, definition, function, atoms) if is_kept else costed
            emitter.unpack(tuple_of([result, cost]), found)
    elif is_kept:
        return memos.recall(emitter, definition, function, atoms)
    else:
        result, (results, cost) = emitter.fresh(), emitter.shared((definition, dict), py("{}"))
        form = "if k in r: t, c = r[k]\nelse: t, c = r[k] = y"
        emitter.do(form, k=atoms[0], r=results, t=result, c=cost, y=costed)
    emitter.charge(cost)
    return result


def def_value(emitter: Emitter, definition: model.Def, names: Names) -> ast.expr:
    """The def's own value, then each `modify` in force."""
    assert definition.value
    value = emitter.value(definition.value, names)
    if not definition.hooks:
        return value
    functions, table = emitter.functions, emitter.program.layout.hook_tables[definition, "modify"]
    result, atoms = emitter.fresh(), _atoms(names)
    with emitter.inside([]) as changes:
        if table.has_bearers:
            with hooks.each(emitter, hooks.entries(emitter, table, atoms)) as (listed, this):
                arguments = [*atoms, this, result]
                change = hooks.called(emitter, functions.modifiers, table, listed, arguments)
                emitter.do("t = x", t=result, x=change)
        else:
            for hook in table.hooks:
                _modify(emitter, hook, _hook_names(emitter, names, result), result)
    if not changes:  # the options rule out every hook
        return value
    emitter.do("t = x", t=result, x=value)
    emitter.block += changes
    return emitter.result(result)


def _modify(emitter: Emitter, hook: model.Hook, names: Names, it: ast.expr) -> None:
    guard = _guard(emitter, hook, names)
    if emitter.known(guard) != (False,):
        with emitter.only_if(guard):
            emitter.do("t = x", t=it, x=_hook_value(emitter, hook, names))


def modified(emitter: Emitter, hook: model.Hook, names: Names) -> ast.expr:
    """What one `modify` makes of `it`, the last of the names."""
    *_, this, it = _atoms(names)
    # Only under a fragment: as a piece moves, a reset can ask before the hook tables have followed.
    if emitter.is_rough and hook.zone and hook.zone.holder == "player" and hook.bearer_slot is None:
        emitter.placed[this] = hook.zone
    guard = _guard(emitter, hook, names)
    return emitter.either(guard, lambda: _hook_value(emitter, hook, names), lambda: it)


def _hook_names(emitter: Emitter, names: Names, it: ast.expr) -> Names:
    none, count = emitter.constant(None), len(names)
    return names | {count: (none, 0), count + 1: (it, len(emitter.loops))}


def _guard(emitter: Emitter, hook: model.Hook, names: Names) -> ast.expr:
    is_watched = hook.word == "waive" and emitter.functions.watches(hook)
    first_use = _first_use(emitter, hook) if is_watched else None
    if is_watched and not first_use:
        return _called(emitter, emitter.functions.guards, hook, _atoms(names))
    applies = emitter.value(hook.guard, names) if hook.guard else emitter.constant(True)
    if first_use and emitter.known(applies) != (False,):
        with emitter.only_if(applies := emitter.atom(applies)):
            note_hit(emitter, first_use)
    return applies


def _hook_value(emitter: Emitter, hook: model.Hook, names: Names) -> ast.expr:
    assert hook.value
    if emitter.functions.watches(hook):
        if not (first_use := _first_use(emitter, hook)):
            return _called(emitter, emitter.functions.values, hook, _atoms(names))
        note_hit(emitter, first_use)
    return emitter.value(hook.value, names)


def _first_use(emitter: Emitter, hook: model.Hook) -> FirstHit | None:
    tracer = emitter.program.tracer
    return tracer.first_use(hook) if tracer else None


def note_hit(emitter: Emitter, first_hit: FirstHit) -> None:
    hits, number, fresh = map(emitter.constant, first_hit)
    emitter.do("if not hits[i]:\n hits[i] = 1\n fresh.append(i)", hits=hits, i=number, fresh=fresh)


def _allowed(emitter: Emitter, routine: model.Routine, names: Names) -> ast.expr:
    test = emitter.functions.requirements[routine]
    if not _has_room(emitter, routine, emitter.summaries[test].size):
        return _called(emitter, emitter.functions.allowed, routine, _atoms(names))
    with within(emitter, (*emitter.inlined, routine)):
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

    def any_in_force() -> ast.expr:
        result, tests = emitter.store(constant(False)), emitter.functions.hook_tests[node]
        with hooks.each(emitter, entries) as (hook, this):
            test = hooks.called(emitter, tests, table, hook, [*atoms, this])
            emitter.do("if x:\n t = True\n break", x=test, t=result)
        return emitter.result(result)

    if not any(hook.bearer for hook in node.tests):
        return permanent()
    entries = hooks.entries(emitter, table, atoms)
    count = sum(hook.bearer is None for hook in table.hooks)
    if not count:
        return any_in_force()
    entries = emitter.store(entries)
    return emitter.either(py("len(x) > n", x=entries, n=constant(count)), any_in_force, permanent)


def _can(
    emitter: Emitter, selectors: tuple[ir.Selector, ...], player: tuple[ast.expr, int], names: Names
) -> ast.expr:
    if (
        len(selectors) > 1
        and not emitter.listing_steps
        and not any(each.given for each in selectors)
    ):
        actions = tuple(each.action for each in selectors)
        return _called(emitter, emitter.functions.any_possible, actions, [player[0]])
    given = [
        [player[0], *_atoms(emitter.all_bound(selector.given, names))] for selector in selectors
    ]
    result = emitter.constant(False)
    for selector, atoms in zip(selectors, given, strict=True):
        result = emitter.logic("or", result, partial(_is_possible, emitter, selector.action, atoms))
    return result


def _is_possible(emitter: Emitter, action: model.Routine, atoms: list[ast.expr]) -> ast.expr:
    if action not in emitter.listing_steps or atoms[0] is not emitter.player:
        return _called(emitter, emitter.functions.possible, action, atoms)
    emitter.charge(emitter.listing_steps[action])
    return py("x is not None", x=emitter.listed[action])
