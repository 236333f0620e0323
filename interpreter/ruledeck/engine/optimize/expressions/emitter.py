"""Translates a checked expression to Python statements and a final Python expression.

Along the way it folds constants, and works out at most once whatever a loop does not change. It
evaluates just what the walker would, though not always in the same order, so it raises whenever the
walker would.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from attrs import Factory, define

from ruledeck import limits
from ruledeck.engine.optimize.codegen.builder import UNSET, Block, py, tuple_of
from ruledeck.engine.optimize.codegen.steps import LAP_STEPS, Meter
from ruledeck.engine.optimize.expressions import inlining, loops, operations
from ruledeck.engine.optimize.expressions.item_slots import ItemSlots
from ruledeck.engine.optimize.expressions.summaries import may_be_none
from ruledeck.engine.optimize.expressions.tables import Table
from ruledeck.engine.optimize.modes import WALK
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.failures import FAILURES, MISMATCHES
from ruledeck.engine.runtime.primitives import refill_steps
from ruledeck.engine.runtime.values import MODE, STEPS
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Items, Value

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.functions import Functions

# For each slot: where its value is, and inside how many loops that value was decided.
Names = dict[int, tuple[ast.expr, int]]

_WORTH_HOISTING = 5  # nodes


class UnknownNode(Exception):
    """The optimiser has no form for this kind of node, so what holds it is left to the walk."""


@define
class OpenLoop:
    """A loop whose body is being written."""

    items: ast.expr
    item: ast.expr
    table: Table | None
    before: Block = Factory(list)  # sets up its variables, and cannot fail
    opening: Block = Factory(list)  # runs before it, if it has an item
    body: Block = Factory(list)
    memo_tables: dict[object, ast.expr] = Factory(dict)  # the variables that hold them, by rule


class Emitter(Meter):
    def __init__(self, functions: Functions) -> None:
        super().__init__(functions.roughness)
        self.functions = functions
        self.summaries = functions.summaries
        self.program = functions.program
        self.loops: list[OpenLoop] = []
        self.frame_length = 0  # that of `f`, if it is known
        self.frequency = 1.0  # the share of moves that are likely to run this code
        self.floor = 0  # loops further out than this are already kept clear of
        self.inlined: tuple[object, ...] = ()  # the rules that are being written out
        self.is_outermost = False  # whether no def can be under way around this function
        self.placed: dict[ast.expr, model.Zone] = {}  # pieces known to be in a player's zone
        self.lengths: dict[ast.expr, int] = {}  # the most items in the list that a name holds
        self.emitted = 0  # nodes so far in this expression or action
        self.tables: dict[ast.expr, Table] = {}  # by the variable that holds a cached result
        # While an offer of several actions is written: what they share, and where that is set up.
        self._shared: dict[object, tuple[ast.expr, ast.expr]] = {}
        self.listed: dict[model.Routine, ast.expr] = {}  # the moves of those listed early
        self.listing_steps: dict[model.Routine, ast.expr] = {}  # of those that a `can` names
        # In a loop that several share: the calls that every lap makes, by def and argument.
        self.lap_results: dict[tuple[model.Def, ast.expr], inlining.LapResult] | None = None
        self.item_slots: ItemSlots | None = None  # of that loop, if its items are records
        self.sole_listing: ir.Clause | None = None  # the first loop of an offer of one action
        self.is_pausing = False  # whether the move ends with the offer that is being written
        self.preamble: Block | None = None
        self.player: ast.expr | None = None

    def start_expression(self) -> None:
        self.emitted = 0
        self.tables.clear()

    @contextmanager
    def sharing(self, player: ast.expr, is_on: bool) -> Iterator[None]:
        """For expressions that are worked out with no change to the game in between."""
        self.preamble = [] if is_on else None
        self.player = player
        with self.inside([]) as work:
            yield
        self.block += [*(self.preamble or ()), *work]
        self.preamble = None
        self._shared = {}
        self.listed = {}
        self.listing_steps = {}

    def is_shared(self, arguments: list[ast.expr]) -> bool:
        """Whether a call with these has one result for the whole of an offer's actions."""
        return self.preamble is not None and all(each is self.player for each in arguments)

    def shared(self, what: object, first_value: ast.expr) -> tuple[ast.expr, ast.expr]:
        """Two variables that last for the whole offer: one with this value, and one for steps."""
        assert self.preamble is not None
        if what not in self._shared:
            kept, _ = self._shared[what] = self.lasting(), self.lasting()
            with self.inside(self.preamble):
                self.do("t = x", t=kept, x=first_value)
        return self._shared[what]

    def unset(self, type: t.Type) -> ast.expr:
        """Marks a variable whose value has yet to be worked out. Python tests soonest for None."""
        return self.constant(UNSET if may_be_none(type) else None)

    def local(self, slot: int, names: Names) -> ast.expr:
        return names[slot][0] if slot in names else py("f[i]", i=self.frame_index(slot))

    def frame_index(self, slot: int) -> ast.expr:
        """Python reads a list sooner by an index that counts from its start."""
        return self.constant(slot % self.frame_length if self.frame_length else slot)

    def depth(self, node: ir.Expr, names: Names) -> int:
        return max((names[s][1] for s in self.summaries[node].slots if s in names), default=0)

    def most_items(self, node: ir.Expr, names: Names) -> int | None:
        """In a list; None if there is no telling."""
        known = {slot: self.lengths.get(atom) for slot, (atom, _) in names.items()}
        return self.functions.lengths.of(node, known)

    def bound(self, node: ir.Expr, names: Names) -> tuple[ast.expr, int]:
        atom = self.atom(self.value(node, names))
        if isinstance(node.type, t.ListType) and (most := self.most_items(node, names)):
            self.lengths[atom] = most
        return atom, self.depth(node, names)

    def all_bound(self, arguments: tuple[ir.Expr, ...], names: Names) -> Names:
        return {slot: self.bound(argument, names) for slot, argument in enumerate(arguments)}

    def value(self, node: ir.Expr, names: Names) -> ast.expr:
        self.emitted += 1
        if self._is_needed_early(node, names):
            return self._before_loop(node, names)
        level = self.hoisting_level(node, names)
        return self._translate(node, names) if level is None else self._hoisted(node, names, level)

    def _is_needed_early(self, node: ir.Expr, names: Names) -> bool:
        """Whether every lap of the innermost loop works it out, to the same value."""
        if not (self.loops and self.block is self.loops[-1].body):
            return False
        is_ready = isinstance(node, ir.Const) or (isinstance(node, ir.Local) and node.slot in names)
        return not is_ready and self.depth(node, names) < len(self.loops)

    def _before_loop(self, node: ir.Expr, names: Names) -> ast.expr:
        loop = self.loops.pop()
        with self.inside(loop.opening), self.repeated(loop.items):
            value = self.atom(self.value(node, names))
            if self.lap_results is not None and not self.loops and not self.known(value):
                value = self.store_lasting(value)
        self.loops.append(loop)
        return value

    def hoisting_level(self, node: ir.Expr, names: Names) -> int | None:
        """The outermost open loop that leaves its value unchanged, if it is worth keeping."""
        if len(self.loops) > self.floor and self.summaries[node].weight >= _WORTH_HOISTING:
            level = max(self.depth(node, names), self.floor)
            if level < len(self.loops):
                return level
        return None

    def _hoisted(self, node: ir.Expr, names: Names, level: int) -> ast.expr:
        """The value, worked out when first needed, once for all the loops from `level` inwards."""
        variable = self.lasting if self.lap_results is not None and level == 0 else self.fresh
        kept, cost, unset = variable(), variable(), self.unset(node.type)
        floor, self.floor = self.floor, len(self.loops)
        # Inside one loop the most uses are known, and can be charged for at the first.
        is_prepaid = self.is_rough and level == len(self.loops) - 1 and not self.is_repeated
        counted = self.repeated(self.loops[level].items) if is_prepaid else self.measured(cost)
        with self.inside([]) as work, counted as tally:
            value = self._translate(node, names)
            is_plain = not self.block and not tally.calls
            self.do("t = x", t=kept, x=value)
        self.floor = floor
        if is_plain and isinstance(value, ast.Name | ast.Constant):
            return value
        is_early = is_plain and self.only_reads_heap(value)
        with self.inside(self.loops[level].before):
            self.do("t = x", t=kept, x=value if is_early else unset)
        if is_early:
            return kept
        if is_plain:
            return py("t if t is not x else (t := v)", t=kept, x=unset, v=value)
        self.do("if t is x: pass", t=kept, x=unset).body = work
        if (tally.charges or tally.calls) and not is_prepaid:
            self.charge(cost)
        return kept

    def only_reads_heap(self, value: ast.expr) -> bool:
        """If so, it is cheap and sure to succeed, so it can be worked out before it is needed."""
        match value:
            case ast.Subscript(value=ast.Name(id="h" | "unmasked"), slice=ast.Constant()):
                return True
            case ast.UnaryOp(operand=operand):
                return self.only_reads_heap(operand)
            case ast.BoolOp(values=parts):
                return all(map(self.only_reads_heap, parts))
            case ast.Compare(left=left, comparators=parts):
                return all(map(self.only_reads_heap, [left, *parts]))
        return self.known(value) is not None

    def _translate(self, node: ir.Expr, names: Names) -> ast.expr:
        layout, constant = self.program.layout, self.constant
        match node:
            case ir.Local(slot=slot):
                return self.local(slot, names)
            case ir.Read(var=var):
                read = self.slot_of(node.holder, layout.offsets[var], names)
                return self.unmasked(read) if self.functions.is_open(var) else read
            case ir.ZoneOf():
                index = layout.zone_index[node.zone]
                if node.holder is None:
                    return constant(self.program.zones[index])
                holder = self.subject(node.holder, names)
                if (known := self.known(holder)) and known[0] is not None:
                    return constant(known[0].zones[index])
                return py("x.zones[i]", x=holder, i=constant(index))
            case ir.Every(kind=kind) if kind in layout.kind_indexes:
                return self.slot_of(None, layout.kind_indexes[kind], names)
            case ir.FieldOf():
                form = "x[i]" if node.target.type in self.program.records else "x.printed[i]"
                return py(form, x=self.subject(node.target, names), i=constant(node.field.index))
            case ir.Logic():
                return self.logic(
                    node.operator,
                    self.value(node.left, names),
                    lambda: self.value(node.right, names),
                )
            case ir.Conditional():
                test = self.value(node.condition, names)
                then, otherwise = node.then, node.otherwise
                return self.either(
                    test, lambda: self.value(then, names), lambda: self.value(otherwise, names)
                )
            case ir.LetIn():
                return self.value(node.body, names | {node.slot: self.bound(node.value, names)})
            case ir.Closed():
                return self.value(node.body, self.all_bound(node.arguments, names))
            case ir.MakeList():
                return self._tuple([self.value(item, names) for item in node.items], tuple)
            case ir.MakeRecord():
                values = [self.value(item, names) for item in node.values]
                return self._tuple(values, self.program.records[node.record])
            case ir.Loop():
                return loops.value(self, node, names)
            case ir.Setting() | ir.Players() | ir.CardDesign() | ir.CardsOf() | ir.Const():
                return self._fixed(node)
            case ir.Primitive():
                return operations.primitive(self, node, names)
            case ir.CallDef():
                return inlining.call_def(
                    self, node.definition, self.all_bound(node.arguments, names)
                )
            case _ if isinstance(node, ir.CallExpr):
                return inlining.call_rule(self, node, names)
            case _:
                raise UnknownNode

    def _fixed(self, node: ir.FixedExpr) -> ast.expr:
        try:
            value = self.functions.fixed(node)
        except FAILURES:
            return py("1 // 0")  # if this is ever reached, the walker will say what is wrong
        return self.constant(value)

    def folded(self, walked: Function, *arguments: Value) -> ast.expr | None:
        """A constant; None if it fails, as it may in a branch that is never taken."""
        if found := self._worked_out(walked, arguments):
            self.tally.steps += found[1]
            return self.constant(found[0])
        return None

    def folded_by_player(self, walked: Function) -> ast.expr | None:
        """The same for a function of a player: its values by seat."""
        values, most_steps = [], 0
        for player in self.program.players:
            if not (found := self._worked_out(walked, (player,))):
                return None
            values.append(found[0])
            most_steps = max(most_steps, found[1])
        self.tally.steps += most_steps
        return self.constant(values)

    def _worked_out(self, walked: Function, arguments: Items) -> tuple[Value, int] | None:
        heap = self.program.first_heap[:]
        heap[MODE] = WALK
        refill_steps(heap)
        try:
            return walked(heap, *arguments), limits.STEPS - heap[STEPS]
        except (*FAILURES, *MISMATCHES):
            return None

    def _tuple(self, values: list[ast.expr], sort: type) -> ast.expr:
        known = [self.known(value) for value in values]
        if all(known):
            return self.constant(sort(value[0] for value in known if value))
        return (
            tuple_of(values)
            if sort is tuple
            else py("r(x)", r=self.constant(sort), x=tuple_of(values))
        )

    def subject(self, node: ir.Expr, names: Names) -> ast.expr:
        """A value about to be looked into, which fails by itself if it is none."""
        if isinstance(node, ir.Primitive) and node.name == "present":
            return self.value(node.arguments[0], names)
        return self.value(node, names)

    def slot_of(self, holder: ir.Expr | None, offset: int, names: Names) -> ast.expr:
        if holder is None:
            return py("h[i]", i=self.constant(offset))
        return self.slot_at(self.subject(holder, names), offset)

    def slot_at(self, holder: ast.expr, offset: int) -> ast.expr:
        known = self.known(holder)
        if known and known[0] is not None:
            return py("h[i]", i=self.constant(known[0].at + offset))
        return py("h[x.addresses[i]]" if offset else "h[x.at]", x=holder, i=self.constant(offset))

    def unmasked(self, slot: ast.expr) -> ast.expr:
        """For a read that can give no secret away, and so need not pay for a heap's mask."""
        match slot:
            case ast.Subscript(value=ast.Name(id="h")) if self.functions.is_masked:
                return py("unmasked[i]", i=slot.slice)
        return slot

    def logic(self, operator: str, left: ast.expr, right: Callable[[], ast.expr]) -> ast.expr:
        if known := self.known(left):
            goes_on = {"and": bool(known[0]), "or": not known[0], "otherwise": known[0] is None}
            return right() if goes_on[operator] else left
        with self.inside([]) as work:
            value = right()
        if not work and self.known(value) == (operator == "and",) and operator != "otherwise":
            return left
        if not work and operator != "otherwise":
            return py("a and b" if operator == "and" else "a or b", a=left, b=value)
        result = self.store(left)
        with self.only_if(
            py({"and": "t", "or": "not t", "otherwise": "t is None"}[operator], t=result)
        ):
            self.block += work
            self.do("t = x", t=result, x=value)
        return self.result(result)

    def either(
        self, test: ast.expr, then: Callable[[], ast.expr], otherwise: Callable[[], ast.expr]
    ) -> ast.expr:
        if known := self.known(test):
            return then() if known[0] else otherwise()
        with self.inside([]) as first:
            a = then()
        with self.inside([]) as second:
            b = otherwise()
        if not first and not second:
            return py("a if c else b", a=a, b=b, c=test)
        result, branch = self.fresh(), self.do("if x: pass", x=test)
        branch.body, branch.orelse = first, second
        for block, value in ((first, a), (second, b)):
            with self.inside(block):
                self.do("t = x", t=result, x=value)
        return self.result(result)

    @contextmanager
    def for_each(self, source: ast.expr, most: int | None, is_last: bool = False) -> Iterator[None]:
        """For code whose tally is to be charged for each item of the list."""
        table = self.tables.get(source)
        with self.inside([]) as work, self.tallied() as tally:
            yield
        tally.steps += LAP_STEPS
        if not (table and table.charges_loop(tally)):
            self.charge_loop(source, tally, most, is_last)
        self.block += work

    def loop(
        self,
        items: ast.expr,
        item: ast.expr,
        lap: Callable[[], None],
        has_items: bool = False,
    ) -> ast.For:
        loop = OpenLoop(items, item, self.tables.pop(items, None))
        self.loops.append(loop)
        with self.inside(loop.body):
            lap()
        self.loops.pop()
        known = self.known(items)
        if has_items or (known and known[0]) or not loop.opening:
            self.block += loop.opening
        else:
            self.do("if x: pass", x=items).body = loop.opening
        rows = loop.table and loop.table.rows(item, loop.body)
        with self.inside([]) as whole:
            self.block += loop.before
            head = self.loop_over(rows.pattern, rows.rows) if rows else self.loop_over(item, items)
        head.body = loop.body or head.body
        if rows and rows.is_any_filled:
            test = self.do("if x: pass", x=rows.is_any_filled)
            test.body, test.orelse = whole, head.orelse  # skipping it is like running it out
        else:
            self.block += whole
        return head
