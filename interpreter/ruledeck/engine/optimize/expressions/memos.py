"""Keeps the results of rules that read the game, until something that they read is written.

While optimised code runs, the heap's `MODE` is a list with each such rule's result and its steps,
or a table of those by argument. A fragment drops the entries that each of its changes can outdate.
Ops know nothing of this, so every entry is dropped after one that may have changed the game.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING

from attrs import frozen

from ruledeck.engine.compile import legality
from ruledeck.engine.optimize.codegen.builder import list_of, py, tuple_of
from ruledeck.engine.optimize.expressions.summaries import is_by_player
from ruledeck.engine.optimize.modes import NO_MEMOS
from ruledeck.engine.optimize.profile import Profile
from ruledeck.engine.optimize.writes import (
    ANYTHING,
    WHEREABOUTS,
    Part,
    named_zone,
)
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.formatter import WITH_PROGRAM
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import MODE
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.purity import nodes_of, reads_state

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter, Names


_RARELY = 0.4  # the share of play that may outdate a result, if it is to be worth keeping
_RARELY_IF_INNER = 0.3  # the same inside a def or a `whenever`, whose own result is often kept
_RARELY_IF_WHOLE = 0.65  # the same where there is a result for each player at most
_WRITES_PER_USE = 4  # beyond which a result would seldom last until its next use
# These read nothing else. If their last operand is a zone's name, they read only that zone.
_OF_A_ZONE = frozenset(["contents", "in_zone", "in_family", "where"])
_OF_ANY_ZONE = frozenset(
    ["located", "usable", "sees", ".zone", ".owner", ".holder", "belongs_to", "zone.owner"]
)
_OUTDATE = """
if slots:
    for i in slots: h[mode][i] = None
"""
_OUTDATE_BY_PLACE = """
if slots and (t := by_zone[h[piece.at].declared]):
    for i in t: h[mode][i] = None
"""
_OUTDATE_BY_PLACES = """
if slots:
    for piece in moving:
        for i in by_zone[h[piece.at].declared]: h[mode][i] = None
"""

Memoized = model.Def | model.Hook | model.Invariant | ir.Loop  # the hook is a `whenever`


@frozen
class Reads:
    """All that a result depends on."""

    inputs: frozenset[Part]
    recurses: bool  # then the depth of the calls around it matters too


class _Unknown(Exception):
    """There is no telling what the rule reads, or a tracer must see it run."""


class Memos:
    def __init__(self, program: Program, profile: Profile | None) -> None:
        self._tracer = program.tracer
        self._invariants = program.rules.invariants
        self.profile = profile
        self.reads = Lazy(self._reads)
        self._slots: dict[Memoized, int] = {}  # of the rules that are kept so far
        self._free_slots = count()
        self._outdated: dict[frozenset[Part], list[int]] = {}

    def slot(self, rule: Memoized) -> int:
        """The rule is kept from now on."""
        if rule not in self._slots:
            slot = self._slots.setdefault(rule, next(self._free_slots))
            for written, slots in [*self._outdated.items()]:
                if self._depends(rule, written):
                    slots.append(slot)
        return self._slots[rule]

    def is_kept(self, rule: Memoized) -> bool:
        return rule in self._slots

    def has_room_for(self, rule: Memoized) -> bool:
        return self.is_kept(rule) or len(self._slots) < len(NO_MEMOS)

    def outdated_by(self, written: frozenset[Part]) -> list[int]:
        """The slots that a change outdates. The list gains those of rules that are kept later."""
        slots = self._outdated.setdefault(written, [])
        for rule, slot in [*self._slots.items()]:
            if slot not in slots and self._depends(rule, written):
                slots.append(slot)
        return slots

    def _depends(self, rule: Memoized, written: frozenset[Part]) -> bool:
        reads = self.reads[rule]
        return reads is not None and not reads.inputs.isdisjoint(written)

    def is_read(self, written: frozenset[Part]) -> bool:
        """By a rule that is kept so far."""
        return any(self._depends(rule, written) for rule in [*self._slots])

    def may_be_read(self, written: frozenset[Part]) -> bool:
        """By a rule that is kept, or ever will be."""
        profile = self.profile
        if profile is None:
            return False
        if any(profile.rate(frozenset([part])) < _RARELY_IF_WHOLE for part in written):
            return True
        return any(self._depends(each, written) for each in self._invariants)

    def _reads(self, rule: Memoized) -> Reads | None:
        inputs: set[Part] = {ANYTHING}
        seen, pending = {rule}, [rule]
        try:
            while pending:
                for node in self._nodes(each := pending.pop()):
                    if not isinstance(node, ir.CallDef):
                        inputs.update(_inputs(node))
                    elif node.definition not in seen:
                        seen.add(node.definition)
                        pending.append(node.definition)
                if isinstance(each, model.Def):
                    inputs.update(hook.zone for hook in each.hooks if hook.zone)
        except _Unknown:
            return None
        recurses = any(isinstance(each, model.Def) and each.recursive for each in seen)
        return Reads(frozenset(inputs), recurses)

    def _nodes(self, rule: Memoized) -> Iterable[ir.Node]:
        tracer = self._tracer
        if isinstance(rule, ir.Loop):
            return ir.walk(rule)
        if isinstance(rule, model.Invariant):
            return ir.walk(legality.invariant_test(rule))
        if isinstance(rule, model.Hook):
            if tracer and tracer.watches_searches():
                raise _Unknown
            return ir.walk(legality.firings(rule))
        if tracer and tracer.watches(rule):
            raise _Unknown
        if tracer and any(tracer.watches(h) and not tracer.first_use(h) for h in rule.hooks):
            raise _Unknown
        return nodes_of(rule)


def _inputs(node: ir.Node) -> Iterable[Part]:
    """Those that the node itself reads, leaving aside its children."""
    match node:
        case ir.Read(var=var):
            return var, *var.resets_as_holder_leaves, *var.resets_as_value_leaves
        case ir.Every() | ir.Primitive(name=".exists"):
            return ()
        case ir.Primitive(name=word) if word in _OF_A_ZONE:
            return (named_zone(node.arguments[-1]) or WHEREABOUTS,)
        case ir.Primitive(name="located", arguments=(_, ir.Const(value=zone))):
            return (zone,)
        case ir.Primitive(name=word) if word in _OF_ANY_ZONE:
            return (WHEREABOUTS,)
        case ir.Primitive(name=word) if word in WITH_PROGRAM:  # a piece's name can read anything
            raise _Unknown
    if isinstance(node, ir.MakeDesign | ir.AnyHook | ir.HookPart) or reads_state(node):
        raise _Unknown
    return ()


def can_keep(emitter: Emitter, rule: Memoized) -> bool:
    memos = emitter.functions.memos
    if memos.profile is None or (reads := memos.reads[rule]) is None:
        return False
    is_deep = reads.recurses and not emitter.is_outermost
    has_piece = isinstance(rule, model.Def) and any(p.type is not t.PLAYER for p in rule.parameters)
    is_whole = not (has_piece or isinstance(rule, ir.Loop))
    rarely = _RARELY_IF_WHOLE if is_whole else _RARELY if emitter.is_outermost else _RARELY_IF_INNER
    rate = memos.profile.rate(reads.inputs)
    is_used_again = memos.is_kept(rule) or rate <= emitter.frequency * _WRITES_PER_USE
    return not is_deep and rate < rarely and is_used_again and memos.has_room_for(rule)


def of_loop(emitter: Emitter, node: ir.Loop, names: Names) -> ast.expr | None:
    """Keeps the value of a comprehension that depends on nothing but the game and a player."""
    if emitter.functions.memos.profile is None or not emitter.is_outermost:
        return None
    free = _free_locals(node)
    if free is None or [*free.values()] not in ([], [t.PLAYER]) or not can_keep(emitter, node):
        return None
    function = emitter.later(lambda: emitter.functions.costed_loop(node, [*free]))
    return recall(emitter, node, function, [emitter.atom(emitter.local(s, names)) for s in free])


def _free_locals(node: ir.Loop) -> dict[int, t.Type] | None:
    """None if it holds an expression with a frame of its own."""
    bound, read = set(), {}
    for each in ir.walk(node):
        match each:
            case ir.Closed():
                return None
            case ir.Clause(word="for" | "let") | ir.LetIn():
                bound.add(each.slot)
            case ir.Local():
                read[each.slot] = each.type
    return {slot: type for slot, type in read.items() if slot not in bound}


def recall(
    emitter: Emitter, rule: Memoized, costed: ast.expr, arguments: list[ast.expr]
) -> ast.expr:
    """The rule's result for at most one argument. The function `costed` gives it with its steps."""
    result, cost = emitter.fresh(), emitter.fresh()
    emitter.unpack(tuple_of([result, cost]), look_up(emitter, rule, costed, arguments))
    emitter.charge(cost)
    return result


def look_up(
    emitter: Emitter, rule: Memoized, costed: ast.expr, arguments: list[ast.expr]
) -> ast.expr:
    """The same as a pair of the result and its steps, which the caller must charge."""
    found = emitter.fresh()
    given = {"r": found, "f": costed}
    if not arguments:
        form = "if (r := h[mode][slot]) is None: r = h[mode][slot] = f(h)"
        emitter.do(form, **given, **entry(emitter, rule))
    elif _is_by_player(rule):
        form = "if (r := table[k.seat]) is None: r = table[k.seat] = f(h, k)"
        emitter.do(form, table=_table(emitter, rule), k=arguments[0], **given)
    else:
        form = "if (r := table.get(k)) is None: r = table[k] = f(h, k)"
        emitter.do(form, table=_table(emitter, rule), k=arguments[0], **given)
    return found


def _is_by_player(rule: Memoized) -> bool:
    """For a rule with an argument. A comprehension is kept only if that is a player."""
    return not isinstance(rule, model.Def) or is_by_player(rule)


def entry(emitter: Emitter, rule: Memoized) -> dict[str, ast.expr]:
    """What a template needs for `h[mode][slot]`."""
    slot = emitter.functions.memos.slot(rule)
    return {"mode": emitter.constant(MODE), "slot": emitter.constant(slot)}


def _table(emitter: Emitter, rule: Memoized) -> ast.expr:
    """The rule's results by argument. An expression changes nothing, so its loops can hold them."""
    form = "if (t := h[mode][slot]) is None: t = h[mode][slot] = blank"
    by_seat = list_of([emitter.constant(None) for _ in emitter.program.players])
    given = {"blank": by_seat if _is_by_player(rule) else py("{}"), **entry(emitter, rule)}
    if not emitter.loops:
        emitter.do(form, t=(table := emitter.fresh()), **given)
        return table
    outermost = emitter.loops[0]
    if rule not in outermost.memo_tables:
        table = outermost.memo_tables[rule] = emitter.lasting()
        with emitter.inside(outermost.before):
            emitter.do(form, t=table, **given)
    return outermost.memo_tables[rule]


def outdate(emitter: Emitter, written: frozenset[Part]) -> None:
    """Drops the entries that such a change may have made wrong."""
    memos, mode = emitter.functions.memos, emitter.constant(MODE)
    if ANYTHING in written:
        emitter.do("h[mode][:] = x", mode=mode, x=emitter.constant(NO_MEMOS))
        emitter.check_pieces()
    elif memos.may_be_read(written):
        slots = emitter.constant(memos.outdated_by(written))
        emitter.do(_OUTDATE, slots=slots, i=emitter.fresh(), mode=mode)


def outdate_moving(
    emitter: Emitter,
    moving: ast.expr,
    is_list: bool,
    sources: list[model.Zone],
    destinations: list[model.Zone],
) -> None:
    """The same before pieces move. Only a piece's place can tell which source it leaves."""
    memos, entered = emitter.functions.memos, frozenset[Part]([WHEREABOUTS, *destinations])
    written, constant = entered.union(sources), emitter.constant
    if len(sources) == 1:
        outdate(emitter, written)
    elif memos.may_be_read(written):
        given = {
            "slots": constant(memos.outdated_by(written)),
            "by_zone": constant({zone: memos.outdated_by(entered | {zone}) for zone in sources}),
            "i": emitter.fresh(),
            "mode": constant(MODE),
        }
        if is_list:
            emitter.do(_OUTDATE_BY_PLACES, moving=moving, piece=emitter.fresh(), **given)
        else:
            emitter.do(_OUTDATE_BY_PLACE, piece=moving, t=emitter.fresh(), **given)
