"""A checked game with its options and seats fixed: its constants, its code and its first heap.

Nothing here changes during play, so every machine of such a game shares one program. Most of it is
worked out when first needed. `compile/build.py` makes a program, and gives it its code.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from ruledeck.engine.runtime import pieces, resets
from ruledeck.engine.runtime.evaluation import Evaluator, Lazy, ReferenceEvaluator, Tracer
from ruledeck.engine.runtime.events import SeenZone
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.flow import Description
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import Code, Frame, Op
from ruledeck.engine.runtime.layout import Layout
from ruledeck.engine.runtime.primitives import plain
from ruledeck.engine.runtime.values import Design, DesignKey, Heap, Player, Record, Zone, Zones
from ruledeck.errors import RuleError, SetupError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import teams
from ruledeck.ir.operations import Items, Value, check_size
from ruledeck.ir.options import admits, permitted
from ruledeck.source import Diagnostic, Span

if TYPE_CHECKING:
    from ruledeck.engine.runtime.machine import Machine


class Program:
    walker: ReferenceEvaluator
    evaluator: Evaluator  # the optimiser, or else the walker again
    new_machine: Callable[[int], Machine]  # from a seed
    codes: Lazy[model.Routine | model.Hook, Code]
    root: Code  # the call of `play`
    first_frame: Frame  # of that call
    first_heap: Heap  # the table as it is declared
    secret_kinds: set[tuple[t.Kind, model.Level]]  # see `merging.kinds_with_secrets`

    def __init__(
        self,
        rules: model.Rules,
        settings: Mapping[str, ir.Expr],
        seats: tuple[str, ...],
        tracer: Tracer | None,
    ) -> None:
        self.rules = rules
        self.settings = settings
        self.tracer = tracer
        self.layout = layout = Layout(rules)
        self.everyone = (1 << len(seats)) - 1
        self.players = tuple(
            Player(layout.game.width + seat * layout.player.width, layout.player.width, seat, name)
            for seat, name in enumerate(seats)
        )
        self.zones: Zones = ()
        # The addresses of the game's and the players' variables that can name pieces.
        self.references = [*layout.game.references] + [
            player.at + offset for player in self.players for offset in layout.player.references
        ]
        self.resetting = [
            var
            for var in rules.places
            if isinstance(var, model.Var)
            and (var.resets_as_holder_leaves or var.resets_as_value_leaves)
        ]
        self.records: dict[t.Type, type[Record]] = {
            record: type(record.name, (Record,), {"__slots__": (), "declared": record})
            for record in rules.records
        }
        self.spans: dict[Op, Span] = {}  # where each op that can fail comes from
        self.flow: dict[Op, Description] = {}
        self.seen_zones: dict[Zone, SeenZone] = {}  # the log's words for those that no piece holds
        self.bare_heap = layout.bare_heap()

        self.options = Lazy(self._option)
        self.designs = Lazy(self._design)
        self.card_lists = Lazy(self._card_list)
        self.levels = Lazy(self._level)
        self.keys = Lazy(self._keys)
        self.domains = Lazy(self._domain)
        self._made_designs: WeakValueDictionary[DesignKey, Design] = WeakValueDictionary()
        self._being_evaluated: set[model.Rule] = set()

    @cached_property
    def is_cooperative(self) -> bool:
        return len(self.players) == 1 or teams.is_cooperative(self.rules)

    def constant(self, expr: ir.Expr) -> Value:
        """The value of an expression that reads no state and no local."""
        if isinstance(expr, ir.Const) and not (self.tracer and self.tracer.value_listener(expr)):
            return expr.value
        heap = self.bare_heap[:]
        with reading(self, heap, expr.span):
            return self.walker.evaluate(expr, heap, [])

    def constant_text(self, value: Value, span: Span) -> str:
        with reading(self, self.bare_heap, span):
            return Formatter(self, self.bare_heap, None).text(value)

    def _constants_of(self, rule: model.Rule, exprs: list[ir.Expr]) -> list[Value]:
        if rule in self._being_evaluated:
            raise RuleError(f"the value of `{rule.name}` depends on itself", rule.span)
        self._being_evaluated.add(rule)
        try:
            return [self.constant(expr) for expr in exprs]
        finally:
            self._being_evaluated.discard(rule)

    def _option(self, option: model.Option) -> Value:
        expr = self.settings.get(option.name) or option.default
        assert expr
        (value,) = self._constants_of(option, [expr])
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
        text, *printed = self._constants_of(card, written)
        design = Design(shape, card.name, self.constant_text(text, card.span), tuple(printed))
        design.card = card
        self.layout.attach_hooks(design)
        resets.attach(self, design)
        return design

    def _card_list(self, kind: t.Kind) -> tuple[Design, ...]:
        designs: list[Design] = []
        for card in self.rules.cards.values():
            if kind in self.layout.kinds[card.kind].kinds and not card.removed:
                (copies,) = self._constants_of(card, [card.values["copies"]])
                with reading(self, self.bare_heap, card.span):
                    check_size(len(designs) + copies)
                designs += [self.designs[card]] * max(copies, 0)
        return tuple(designs)

    def made_design(
        self, kind: t.Kind, heap: Heap, name: Value, text: Value, *printed: Value
    ) -> Design:
        """The design for `Kind(...)`."""
        key = kind, name, text, printed
        found = self._made_designs.get(key)
        if found is not None:
            return found
        formatter = Formatter(self, heap, None)
        words = [plain(value) for value in printed]
        default_name = kind.name if None in words else " ".join([kind.name, *filter(None, words)])
        return self.interned_design(key, formatter.text(name) or default_name, formatter.text(text))

    def interned_design(self, key: DesignKey, name: str, text: str) -> Design:
        """The one design with this key. The name and text are used only if it is new."""
        found = self._made_designs.get(key)
        if found is None:
            kind, _, _, printed = key
            found = self._made_designs[key] = Design(self.layout.kinds[kind], name, text, printed)
            found.key = key
            self.layout.attach_hooks(found)
            resets.attach(self, found)
        return found

    def _level(self, place: model.Place) -> model.Level | None:
        written = place.visibility
        is_met = written.condition is None or self.constant(written.condition)
        return written.level if is_met else written.otherwise

    def _keys(self, zone: model.Zone) -> Items:
        assert zone.keys
        return tuple(dict.fromkeys(self.constant(zone.keys)))

    def _domain(self, var: model.Var) -> Items:
        assert var.domain
        return tuple(self.constant(var.domain))
