"""A checked game with its options and seats fixed: its constants, its code and its first heap.

Nothing here changes during play, so every state of such a game shares one program. Most of it is
worked out when first needed.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any
from weakref import WeakValueDictionary

from ruledeck import limits
from ruledeck.engine import pieces, routines, settling, tidy
from ruledeck.engine.evaluator import Evaluator, Frame, Functions, Lazy
from ruledeck.engine.failures import reading
from ruledeck.engine.frames import Code, Op
from ruledeck.engine.layout import Layout
from ruledeck.engine.menu import SharedMoves
from ruledeck.engine.primitives import plain, room_for
from ruledeck.engine.text import Reader
from ruledeck.engine.tracing import Function, Tracer
from ruledeck.engine.values import Design, Fault, Heap, Player, Record
from ruledeck.engine.walker import Walker
from ruledeck.errors import RuleError, SetupError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.options import admits, permitted
from ruledeck.source import Diagnostic, Span


class Program:
    def __init__(
        self,
        rules: model.Rules,
        settings: Mapping[str, ir.Expr],
        seats: tuple[str, ...],
        fused: bool = True,
        tracer: Tracer | None = None,
    ) -> None:
        limits.deep_recursion()
        self.rules, self.settings, self.tracer = rules, settings, tracer
        self.layout = layout = Layout(rules)
        self.everyone = (1 << len(seats)) - 1
        self.players = tuple(
            Player(layout.game.width + seat * layout.player.width, seat, name)
            for seat, name in enumerate(seats)
        )
        self.references = [*layout.game.references] + [
            player.at + offset for player in self.players for offset in layout.player.references
        ]
        self.records: dict[t.Type, type[Record]] = {
            record: type(record.name, (Record,), {"__slots__": (), "declared": record})
            for record in rules.records
        }
        self.spans: dict[Op, Span] = {}
        self.shared_moves = SharedMoves(self)
        self.zones: tuple[Any, ...] = ()
        self._made: WeakValueDictionary[Any, Design] = WeakValueDictionary()
        self._working_out: set[model.Rule] = set()
        self._heap = layout.bare_heap()

        self.options = Lazy(self._option)
        self.designs = Lazy(self._design)
        self.card_lists = Lazy(self._card_list)
        self.levels = Lazy(self._level)
        self.keys: Lazy[Any, tuple[Any, ...]] = Lazy(
            lambda zone: tuple(dict.fromkeys(self.constant(zone.keys)))
        )
        self.domains: Lazy[Any, tuple[Any, ...]] = Lazy(lambda var: self.constant(var.domain))
        self.codes: Lazy[Any, Code] = Lazy(lambda rule: routines.code_for(self, rule))

        self.walker = Walker(self)
        self.evaluator: Evaluator = self.walker
        self._check_setup()
        self.veiled = tidy.veiled_kinds(self)
        self.first_heap = self._set_table(fused)
        self.root = self._root()

    def _use(self, evaluator: Evaluator) -> None:
        """The functions that the engine and tools call from outside any expression."""
        self.evaluator, function = evaluator, evaluator.function
        self.defs, self.guards = evaluator.defs, evaluator.guards
        self.completions = evaluator.completions
        self.firings = Lazy(partial(settling.firings, evaluator))
        self.initials: Functions = Lazy(lambda place: function(place.initial, 1, place.size))
        self.panels: Functions = Lazy(lambda panel: function(panel.value, 1, panel.size))
        self.invariants: Functions = Lazy(
            lambda rule: function(settling.invariant_test(rule), 0, rule.size)
        )

    @cached_property
    def surviving_bits(self) -> dict[model.Place, int]:
        return settling.surviving_bits(self.rules)

    def constant(self, expr: ir.Expr) -> Any:
        """The value of an expression that reads no state and no local."""
        if isinstance(expr, ir.Const):
            return expr.value
        heap = self._heap[:]
        with reading(self, heap, expr.span):
            return self.walker.expression(expr)(heap, [])

    def _once(self, rule: model.Rule, exprs: list[ir.Expr]) -> list[Any]:
        if rule in self._working_out:
            raise RuleError(f"the value of `{rule.name}` depends on itself", rule.span)
        self._working_out.add(rule)
        try:
            return [self.constant(expr) for expr in exprs]
        finally:
            self._working_out.discard(rule)

    def _option(self, option: model.Option) -> Any:
        expr = self.settings.get(option.name) or option.default
        assert expr
        (value,) = self._once(option, [expr])
        if not admits(option, value):
            message = f"`{option.name}` cannot be {value}; its values are {permitted(option)}"
            raise SetupError([Diagnostic("bad-option", message, expr.span)])
        type_ = t.present(option.type)
        if value and isinstance(type_, t.ListType) and isinstance(type_.item, t.DesignType):
            return pieces.without_removed(value)
        return value

    def _design(self, card: model.Card) -> Design:
        shape = self.layout.kinds[card.kind]
        written = [card.values[name] for name in ("text", *(field.name for field in shape.fields))]
        text, *printed = self._once(card, written)
        with reading(self, self._heap, card.span):
            design = Design(
                shape, card.name, Reader(self, self._heap, None).text(text), tuple(printed)
            )
        design.card = card
        self.layout.equip(design)
        return design

    def _card_list(self, kind: t.Kind) -> tuple[Design, ...]:
        designs: list[Design] = []
        for card in self.rules.cards.values():
            if kind in self.layout.kinds[card.kind].kinds and not card.removed:
                (copies,) = self._once(card, [card.values["copies"]])
                with reading(self, self._heap, card.span):
                    room_for(len(designs) + copies)
                designs += [self.designs[card]] * max(copies, 0)
        return tuple(designs)

    def designer(self, kind: t.Kind) -> Function:
        """Gives the design for `Kind(...)`."""
        shape = self.layout.kinds[kind]

        def design(heap: Heap, name: Any, text: Any, *printed: Any) -> Design:
            found = self._made.get((kind, name, text, printed))
            if found is None:
                reader = Reader(self, heap, None)
                words = [plain(value) for value in printed]
                usual = kind.name if None in words else " ".join([kind.name, *filter(None, words)])
                found = Design(shape, reader.text(name) or usual, reader.text(text), printed)
                self.layout.equip(found)
                self._made[kind, name, text, printed] = found
            return found

        return design

    def _level(self, place: model.Place) -> model.Level | None:
        written = place.visibility
        is_met = written.condition is None or self.constant(written.condition)
        return written.level if is_met else written.otherwise

    def _check_setup(self) -> None:
        self._use(self.walker)
        for option in self.rules.options.values():
            self.options[option]
        reasons: list[Diagnostic] = []
        for requirement in self.rules.requirements:
            span = requirement.span
            fails = ir.Primitive(span, t.BOOL, "not", (requirement.condition,))
            clauses = (*requirement.clauses, ir.Clause(span, "if", fails))
            loop = ir.Loop(span, t.VOID, "list", clauses, requirement.reason)
            failing = self.constant(ir.Closed(span, t.VOID, loop, requirement.size))
            with reading(self, self._heap, span):
                reasons += (
                    Diagnostic("bad-setup", Reader(self, self._heap, None).text(r), span)
                    for r in failing
                )
        if reasons:
            raise SetupError(reasons)

    def _set_table(self, fused: bool) -> Heap:
        layout, heap = self.layout, self._heap[:]
        heap += [None] * (layout.game.width + len(self.players) * layout.player.width - len(heap))
        assert self.rules.play
        with reading(self, heap, self.rules.play.span):
            self.zones = pieces.lay_out_zones(self, heap, layout.game, None)
            for player in self.players:
                player.zones = pieces.lay_out_zones(self, heap, layout.player, player)
            holders = [(layout.game, None), *((layout.player, player) for player in self.players)]
            for fill in (pieces.fill_vars, pieces.fill_zones):  # a new piece may read any variable
                for shape, holder in holders:
                    fill(self, heap, shape, holder)
        if fused:
            from ruledeck.engine.fusing import Fuser

            self._use(Fuser(self))
        return heap

    def _root(self) -> Code:
        play = self.rules.play
        assert play

        def ran_out(_s: object, _h: Heap, _f: Frame) -> None:
            raise Fault("`play` came to its end without a `finish`")

        self.spans[ran_out] = play.span
        return routines.outermost(self, (ir.Call(play.span, play, (), None),), 0, ran_out)
