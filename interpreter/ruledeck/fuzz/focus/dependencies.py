"""Finds the cards and actions that a variant's lines depend on, each with a score from 0 to 1.

The variant's own rules score 1, and so do nearly those that read an option which has been set. The
score then spreads, fading at each step, along two sorts of link:

- A rule that must *run* needs one of its callers to run, and a hook needs its target to.
- What a rule *reads* needs one of the rules that write it to run.

Each rule met on the way offers the cards that it mentions: by name, by kind, or by something
printed on only a few. A link with many alternatives, such as a zone that every rule writes, fades
fastest.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import count
from typing import Literal, TypeVar

from attrs import frozen

from ruledeck.engine import Design, Game, Inspector
from ruledeck.errors import RuledeckError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import usage

# The share of its score that a rule passes on.
_TO_OPTION_READER = 0.8
_TO_TARGET = 0.9
_TO_CALLER = 0.85
_TO_WRITER = 0.8
_TO_DEF = 0.8
_TO_CALLEE = 0.5
_TO_BODY = 0.5  # of a rule that must only start
_TO_OTHER_HOOK = 0.6

_LEAST_SCORE = 0.15
_FOLLOWED_SCORE = 0.6
_MOST_FOLLOWED = 4  # names
_LARGEST_SHARE = 0.4  # of all cards, for a mention to single some out
_ALTERNATIVES_POWER = 0.5  # a link fades by this power of the number of its alternatives

Cards = tuple[str, ...]
Key = TypeVar("Key")
Role = Literal["own", "runs", "read"]  # an `own` rule must run, and all that it reads matters


@frozen
class Focus:
    """`cards` has groups of names, of which any one may do. Both are in order of score.

    `own` is the variant's rules, and `changed` the places and defs whose values they may alter.
    `followed` names the cards whose places are features: true for those most in focus, and false
    for others that have rules which work in a zone. `zones` names those that the variant mentions.
    """

    cards: dict[Cards, float]
    actions: dict[str, float]
    own: tuple[model.Rule, ...]
    changed: frozenset[model.Rule]
    followed: dict[str, bool]
    zones: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.cards or self.actions or self.own)


def focus_of(game: Game) -> Focus:
    rules = game.rules
    made = [rule for amendment in rules.amendments for rule in amendment.rules]
    bearers = [hook.bearer for hook in rules.hooks if hook.zone]
    followed = {bearer.name: False for bearer in bearers if isinstance(bearer, model.Card)}
    if not (made or game.options):
        return Focus({}, {}, (), frozenset(), followed)
    in_play = usage.in_play(rules, tools=False)
    own = [rule for rule in made if rule in in_play or isinstance(rule, model.Invariant)]
    own = list(dict.fromkeys(own))
    options = [rules.options[name] for name in game.options]
    options += [rule for rule in own if isinstance(rule, model.Option)]
    links = _Links(game, in_play)
    spread = _Spread(links)
    for rule in own:
        spread.add(rule, "own", 1)
    for option in options:
        spread.add_any(links.readers[option], "own", _TO_OPTION_READER)
    spread.run()
    cards = _ranked(spread.cards)
    groups = [group for group, score in cards.items() if score >= _FOLLOWED_SCORE]
    names = [name for group in groups if len(group) <= _MOST_FOLLOWED for name in group]
    followed |= dict.fromkeys(list(dict.fromkeys(names))[:_MOST_FOLLOWED], True)
    nodes = (node for rule in own for node in usage.own_nodes(rule))
    zones = frozenset(node.zone.name for node in nodes if isinstance(node, ir.ZoneOf))
    return Focus(cards, _ranked(spread.actions), tuple(own), _changed(own), followed, zones)


def _ranked(scores: dict[Key, float]) -> dict[Key, float]:
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


def _written(node: ir.Node) -> Iterator[model.Place]:
    if isinstance(node, ir.SetVar):
        yield node.var
    is_creation = isinstance(node, ir.Effect) and node.name in ("create", "place")
    if is_creation or isinstance(node, ir.Move | ir.MoveTogether | ir.Call):
        roots = [node.zone] if isinstance(node, ir.Move) else ir.operands(node)
        yield from (part.zone for part in ir.walk(*roots) if isinstance(part, ir.ZoneOf))


def _called(node: ir.Node) -> model.Def | model.Routine | None:
    if isinstance(node, ir.CallDef):
        return node.definition
    if isinstance(node, ir.Call | ir.Cost):
        return node.routine
    if isinstance(node, ir.Const) and isinstance(node.value, model.Ability):
        return node.value.action
    return None


def _changed(own: Sequence[model.Rule]) -> frozenset[model.Rule]:
    """What these rules and their targets write, even through calls, and the defs they amend."""
    targets = [rule.target for rule in own if isinstance(rule, model.Hook) and rule.target]
    found: set[model.Rule] = {*own, *targets}
    pending = list(found)
    while pending:
        for node in usage.own_nodes(pending.pop()):
            found.update(_written(node))
            if isinstance(callee := _called(node), model.Routine) and callee not in found:
                found.add(callee)
                pending.append(callee)
    return frozenset(found)


class _Links:
    """Who calls, reads and writes what, and which cards each mention stands for."""

    def __init__(self, game: Game, in_play: set[model.Rule]) -> None:
        rules = game.rules
        self.callers: dict[model.Rule, list[model.Rule]] = defaultdict(list)
        self.writers: dict[model.Rule, list[model.Rule]] = defaultdict(list)
        self.readers: dict[model.Rule, list[model.Rule]] = defaultdict(list)
        everything = [*rules.routines, *rules.hooks, *rules.defs, *rules.cards.values()]
        for rule in filter(in_play.__contains__, everything):
            for node in usage.own_nodes(rule):
                self._file(rule, node)
        try:
            inspector = Inspector.of_setup(game.configured(optimize=False))
        except RuledeckError:  # playing will report it
            self._designs: list[Design] = []
        else:
            cards = [card for card in rules.cards.values() if not card.removed]
            designs = [*map(inspector.design, cards), *(p.design for p in inspector.pieces())]
            self._designs = list(dict.fromkeys(designs))
        self._mention = cache(self._find)

    def _file(self, rule: model.Rule, node: ir.Node) -> None:
        filed = [self.writers[place] for place in _written(node)]
        if callee := _called(node):
            filed.append(self.callers[callee])
        if isinstance(node, ir.Offer):
            filed += [self.callers[selector.action] for selector in node.selectors]
        if isinstance(node, ir.Setting):
            filed.append(self.readers[node.option])
        for rules in filed:
            if rule not in rules:
                rules.append(rule)

    def cards(self, mention: object) -> Cards:
        """Empty if it says little of which cards matter."""
        # Members of different enums are equal as numbers, so the enum is part of the cache's key.
        return self._mention(mention, mention.enum if isinstance(mention, t.Member) else None)

    def _find(self, mention: object, _: object) -> Cards:
        designs = [design for design in self._designs if _fits(design, mention)]
        if designs and isinstance(mention, model.Field) and mention.type is t.INT:
            designs = _highest(designs, mention)
        names = tuple(dict.fromkeys(design.name for design in designs))
        return names if len(names) <= max(1, _LARGEST_SHARE * len(self._designs)) else ()


def _fits(design: Design, mention: object) -> bool:
    match mention:
        case model.Card():
            return design.card is mention
        case t.Kind():
            return mention in design.kinds
        case model.Field():
            return mention in design.fields and bool(design.printed[design.fields.index(mention)])
        case t.Member():
            values = (value if type(value) is tuple else (value,) for value in design.printed)
            return any(item is mention for items in values for item in items)
    return design.name == mention


def _highest(designs: list[Design], field: model.Field) -> list[Design]:
    """A number matters most where it is large. Of a few cards that have one, all are kept."""
    values = [design.printed[design.fields.index(field)] for design in designs]
    least = sorted(values, reverse=True)[min(len(values), _MOST_FOLLOWED) - 1]
    return [design for design, value in zip(designs, values, strict=True) if value >= least]


def _mentions(node: ir.Node) -> Iterator[object]:
    if isinstance(node, ir.CardDesign):
        yield node.card
    elif isinstance(node, ir.FieldOf):
        yield node.field
    elif isinstance(node, ir.Const):
        for value in node.value if type(node.value) is tuple else (node.value,):
            if isinstance(value, model.Card | t.Kind | t.Member | str):
                yield value


class _Spread:
    """Visits each rule once in each role, the highest score first."""

    def __init__(self, links: _Links) -> None:
        self.cards: dict[Cards, float] = {}
        self.actions: dict[str, float] = {}
        self._links = links
        self._pending: list[tuple[float, int, model.Rule, Role]] = []
        self._order = count()

    def add(self, rule: model.Rule, role: Role, score: float) -> None:
        if score >= _LEAST_SCORE:
            heappush(self._pending, (-score, next(self._order), rule, role))

    def add_any(self, rules: Sequence[model.Rule], role: Role, score: float) -> None:
        for rule in rules:
            self.add(rule, role, score / len(rules) ** _ALTERNATIVES_POWER)

    def run(self) -> None:
        seen = set()
        while self._pending:
            negated, _, rule, role = heappop(self._pending)
            if (rule, role) not in seen:
                seen.add((rule, role))
                self._visit(rule, role, -negated)

    def _visit(self, rule: model.Rule, role: Role, score: float) -> None:
        if isinstance(rule, model.Card):
            self._offer(rule, score)
        if isinstance(rule, model.Hook) and rule.bearer:
            self._offer(rule.bearer, score)
        if role == "runs":
            self._read(ir.walk(*_conditions(rule)), score)
            self._read(usage.own_nodes(rule), score * _TO_BODY)
        else:
            self._read(usage.own_nodes(rule), score)
        if isinstance(rule, model.Callable):
            self.add_any([h for h in rule.hooks if h.bearer], "read", score * _TO_OTHER_HOOK)
        if role != "read":
            self._reach(rule, score)

    def _reach(self, rule: model.Rule, score: float) -> None:
        if isinstance(rule, model.Routine) and rule.word == "action":
            self.actions.setdefault(rule.name, score)
        if isinstance(rule, model.Hook) and rule.target:
            self.add(rule.target, "runs", score * _TO_TARGET)
        if isinstance(rule, model.Hook) and rule.zone:
            self.add_any(self._links.writers[rule.zone], "runs", score * _TO_WRITER)
        if isinstance(rule, model.Callable):
            for parameter in rule.parameters:
                self._offer(parameter.type, score * _TO_BODY)
        self.add_any(self._links.callers[rule], "runs", score * _TO_CALLER)

    def _read(self, nodes: Iterable[ir.Node], score: float) -> None:
        for node in nodes if score >= _LEAST_SCORE else ():
            for mention in _mentions(node):
                self._offer(mention, score)
            if isinstance(node, ir.Read | ir.ZoneOf):
                place = node.var if isinstance(node, ir.Read) else node.zone
                self.add_any(self._links.writers[place], "runs", score * _TO_WRITER)
            elif callee := _called(node):
                share = _TO_DEF if isinstance(callee, model.Def) else _TO_CALLEE
                self.add(callee, "read", score * share)

    def _offer(self, mention: object, score: float) -> None:
        if isinstance(mention, t.Type) and not isinstance(mention, t.Kind):
            return
        if score >= _LEAST_SCORE and (cards := self._links.cards(mention)):
            self.cards[cards] = max(score, self.cards.get(cards, 0))


def _conditions(rule: model.Rule) -> list[ir.Node | None]:
    """What decides whether a rule starts."""
    if isinstance(rule, model.Routine):
        sources = [part for each in rule.parameters for part in (each.source, each.condition)]
        return [*sources, *rule.header]
    return [rule.guard, *rule.clauses] if isinstance(rule, model.Hook) else []
