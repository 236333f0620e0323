"""Checks the declarations that have a name: variables, zones, defs, procedures, phases, actions."""

from __future__ import annotations

from functools import partial

from attrs import evolve

from ruledeck.check.bodies import expressions, hooks, statements
from ruledeck.check.bodies.convert import as_list, fit, item_type, primitive
from ruledeck.check.bodies.narrowing import proven
from ruledeck.check.declarations.entries import Entry
from ruledeck.check.scope import Scope, article, unknown
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.syntax import nodes


def announce_place(entry: Entry, place: model.Place) -> None:
    node, scope = entry.node, entry.scope
    for earlier, earlier_scope in [*entry.earlier, (node, scope)]:
        if isinstance(earlier, nodes.Var) and earlier.type:
            place.type = earlier_scope.type(earlier.type, generic=False)
    if isinstance(place, model.Zone):
        place.kind = scope.find(node.kind, t.Kind, "kind")
        place.type = t.ZoneType(place.kind or t.ERROR)
        if node.keys:
            scope.checker.pending[place] = partial(_keys, scope, place, node.keys)
    elif place.type is t.ERROR:
        scope.checker.pending[place] = partial(_initial, entry, place)


def _keys(scope: Scope, zone: model.Zone, node: nodes.Expr) -> None:
    keys = as_list(scope, expressions.closed(scope, node, None, "a zone's index"))
    zone.keys, zone.type = keys, t.FamilyType(item_type(keys), zone.kind or t.ERROR)


def _initial(entry: Entry, place: model.Place) -> None:
    node, scope = entry.node, entry.scope.fresh()
    if isinstance(place.holder, t.Kind):
        scope.bind("this", place.holder)
    else:
        scope.bind("me" if place.holder == "player" else "", t.PLAYER)
    if isinstance(place, model.Zone):
        wanted: t.Type = t.ListType(t.DesignType(place.kind or t.ERROR))
        place.initial = expressions.expect(scope, node.initial, wanted, "a zone's start")
    elif place.type is t.ERROR:
        place.initial = expressions.infer(scope, node.initial)
        if node.type is None:  # otherwise its faulty type has been reported
            place.type = statements.storable(scope, place.name, place.initial)
    else:
        place.initial = expressions.expect(scope, node.initial, place.type, f"`{place.name}`")
    place.size = scope.body.size
    if not isinstance(place.holder, t.Kind):
        scope.checker.constants.append(("a starting value", place.initial))


def check_place(entry: Entry, place: model.Place) -> None:
    node, scope = entry.node, entry.scope
    scope.checker.resolve(place)
    if node.initial and place.initial is None:
        _initial(entry, place)
    place.quiet = node.quiet
    if isinstance(place, model.Var) and node.domain:
        place.domain = expressions.closed(scope, node.domain, t.ListType(place.type), "a domain")
    written = node.visibility
    if written is None:
        place.visibility = model.Visibility(None if isinstance(place.holder, t.Kind) else "public")
        return
    test = written.condition and expressions.closed(scope, written.condition, t.BOOL, "visibility")
    place.visibility = model.Visibility(written.level, test, written.otherwise)
    if place.holder == "game" and "private" in (written.level, written.otherwise):
        message = f"`{place.name}` has no owner, so it cannot be private"
        scope.error(
            "misplaced", message, written.span, "put it in `each player:`, or write `hidden`"
        )


def _written(entry: Entry) -> list[tuple[str, nodes.Parameter, Scope]]:
    """Each parameter's local name, and the declaration of it that is in force."""
    found: list[tuple[str, nodes.Parameter, Scope]] = []
    for node, scope in [*entry.earlier, (entry.node, entry.scope)]:
        inherited = found
        found = [] if node.parameters else inherited
        for index, parameter in enumerate(node.parameters):
            is_bare = not (parameter.type or parameter.source or parameter.default)
            if is_bare and index < len(inherited):
                found.append((parameter.name.text, *inherited[index][1:]))
            else:
                found.append((parameter.name.text, parameter, scope))
    return found


class Signature:
    """A def's or routine's parameters. Callers need them before its body is checked."""

    def __init__(self, entry: Entry, rule: model.Def | model.Routine) -> None:
        self.entry, self.rule = entry, rule
        self.scope = entry.scope.fresh()
        self.written = _written(entry)
        self.is_action = isinstance(rule, model.Routine) and rule.word == "action"
        self.states_result = False
        for node, scope in [*entry.earlier, (entry.node, entry.scope)]:
            if node.returns:
                rule.returns, self.states_result = scope.type(node.returns), True
        if isinstance(rule, model.Def) and not self.states_result:
            rule.returns = t.ERROR
        if self.is_action:
            rule.parameters.append(model.Parameter("me", rule.span, t.PLAYER))
        self.declared = [self._declare(index) for index in range(len(self.written))]
        rule.parameters += self.declared
        entry.scope.checker.bodies |= dict.fromkeys(self.declared, self.scope.body)
        self.bearer = self._bearer_parameter() if entry.bearer else None
        if isinstance(rule, model.Routine):
            self._tag(rule)
        entry.scope.checker.pending[rule] = self._resolve

    def _declare(self, index: int) -> model.Parameter:
        _, node, scope = self.written[index]
        name = node.name.text
        parameter = model.Parameter(
            name, node.span, scope.type(node.type) if node.type else t.ERROR
        )
        earlier = [other for _, other, _ in self.written[:index]]
        problem = fix = ""
        if node.source and not self.is_action:
            problem, fix = "only an action's parameters are chosen with `in`", "give it a type"
        elif node.source:
            parameter.source = unknown(node.span)
        elif not (node.type or node.default):
            problem = f"`{name}` needs a type"
            fix = f"write `{name}: Int`, `{name}: Player` or the like"
            if self.is_action:
                problem = f"`{name}` must say what it is chosen from"
                fix, parameter.source = f"write it like `{name} in me.hand`", unknown(node.span)
        elif self.is_action and node.default:
            problem = "an action's parameter has no default"
        elif self.is_action and any(other.source for other in earlier):
            problem = "parameters that the offer fills in come before those that are chosen"
        if any(other.name.text == name for other in earlier):
            problem, fix = f"there are two parameters called `{name}`", ""
        if self.is_action and name == "me":
            problem, fix = "every action already has its player, `me`", "remove this parameter"
            parameter.source = unknown(node.span)
        if problem:
            scope.error("bad-parameter", problem, node.span, fix)
        return parameter

    def _bearer_parameter(self) -> model.Parameter:
        assert isinstance(self.rule, model.Routine)
        span = self.rule.span
        parameter = model.Parameter(
            "this", span, hooks.bearer_kind(self.entry), None, unknown(span)
        )
        self.rule.parameters.insert(self.rule.given, parameter)
        return parameter

    def _tag(self, routine: model.Routine) -> None:
        versions = [*self.entry.earlier, (self.entry.node, self.entry.scope)]
        latest = [version for version in versions if version[0].tags][-1:]
        for node, scope in latest + self.entry.extensions:
            for name in node.tags:
                if not self.is_action:
                    scope.error("misplaced", "only an action can have a tag", name.span)
                elif scope.lookup(name.text) is None and not name.text.islower():
                    fix = expressions.tag_fix(scope, name.text)
                    scope.error("unknown-name", f"there is no tag `{name.text}`", name.span, fix)
                elif (tag := scope.find(name, model.Tag, "tag")) and tag not in routine.tags:
                    routine.tags.append(tag)
                    tag.actions.append(routine)
        if self.is_action and self.entry.node.returns:
            self.scope.error("misplaced", "an action gives no value", self.entry.node.returns.span)

    def _resolve(self) -> None:
        scope = self.scope
        scope.body.size = len(self.rule.parameters)
        written = dict(zip(self.declared, self.written, strict=True))
        renamed = {}  # a replacement's own names for them, which outrank the first ones
        for slot, parameter in enumerate(self.rule.parameters):
            name, node, home = written.get(parameter, (parameter.name, None, scope))
            inner = evolve(scope, layer=home.layer)
            if node and node.default and not self.is_action:
                parameter.default = expressions.closed(
                    home, node.default, parameter.type if node.type else None
                )
                if not node.type:
                    parameter.type = statements.storable(home, name, parameter.default)
            if node and node.source and self.is_action:
                parameter.source = expressions.items(inner, node.source)
                parameter.type = item_type(parameter.source)
            scope.name(parameter.name, slot, parameter.type)
            if node and node.condition:
                parameter.condition = expressions.condition(inner, node.condition)
                scope.locals |= proven(inner, node.condition, True)
                parameter.type = scope.locals[parameter.name].type
            if parameter is self.bearer:
                self._offer_from_bearers(parameter, slot)
            scope.locals[name] = scope.locals[parameter.name]
            if name != parameter.name:
                renamed[name] = scope.locals[name]
        scope.locals |= renamed
        if isinstance(self.rule, model.Def) and not self.states_result:
            self._check_def(self.rule)

    def _offer_from_bearers(self, parameter: model.Parameter, slot: int) -> None:
        hook = hooks.new_hook(self.entry, "offer", self.rule)
        parameter.condition = hooks.conjunction(
            hooks.while_tests(self.scope, self.entry, hook, slot)
        )
        span, pieces = parameter.span, t.ListType(parameter.type)
        me = ir.Local(span, t.PLAYER, 0)
        parameter.source = primitive(span, pieces, "usable", ir.Bearers(span, pieces, hook), me)

    def check_body(self) -> None:
        self.scope.checker.resolve(self.rule)
        if isinstance(self.rule, model.Routine):
            self._check_routine(self.rule)
        elif self.states_result:
            self._check_def(self.rule)

    def _check_def(self, rule: model.Def) -> None:
        scope, body = self.scope, self.entry.node.body
        if self.states_result:
            rule.value = statements.value_of(scope, body, rule.returns, rule.span)
        else:
            rule.value = statements.value_of(scope, body, None, rule.span)
            rule.returns = rule.value.type
            if self.entry.earlier:
                self._keep_type(rule, rule.value)
        rule.size = scope.body.size

    def _keep_type(self, rule: model.Def, value: ir.Expr) -> None:
        """Reports a replacement of the wrong type here, and not at each of the base's uses."""
        node, home = self.entry.earlier[0]
        if len(node.parameters) == len(rule.parameters):
            scope = home.fresh()
            for written, parameter in zip(node.parameters, rule.parameters, strict=True):
                scope.bind(written.name.text, parameter.type)
            before = statements.value_of(scope, node.body, None, node.span).type
            rule.returns = t.common(before, value.type) or before
            rule.value = fit(self.scope, value, rule.returns, f"`{rule.name}`")

    def _check_routine(self, routine: model.Routine) -> None:
        scope, body = self.scope, self.entry.node.body
        scope.body.returns = routine.returns
        length = statements.header_length(body)
        routine.header = statements.header(scope, body[:length])
        for node, home in self.entry.extensions:
            lines = node.body[: statements.header_length(node.body)]
            routine.header += statements.header(evolve(scope.child(), layer=home.layer), lines)
            if node.parameters or len(lines) < len(node.body):
                message = "`extend` adds only tags, `require` and `cost` lines"
                home.error("misplaced", message, node.span, "add steps with `before` or `after`")
        routine.body = statements.block(scope, body[length:])
        routine.size = scope.body.size
        needs_value = routine.returns not in (t.VOID, t.ERROR)
        if (
            needs_value
            and not isinstance(routine.returns, t.Optional)
            and not statements.leaves(body)
        ):
            message = f"`{routine.name}` can end without giving {article(routine.returns)}"
            scope.error("no-value", message, self.entry.node.name.span, "end it with a `return`")
