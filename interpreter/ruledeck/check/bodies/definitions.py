"""Checks the defs, procedures, phases and actions: their parameters, then their bodies."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from attrs import evolve

from ruledeck.check.bodies import hooks, statements
from ruledeck.check.bodies.inference import expressions, unknown_names
from ruledeck.check.bodies.inference.convert import fit, item_type, primitive
from ruledeck.check.bodies.inference.narrowing import narrowings
from ruledeck.check.bodies.phase_variables import PhaseVariables
from ruledeck.check.declarations.entries import Entry, Version
from ruledeck.check.scope import Binding, Scope, article, unknown
from ruledeck.check.symbols import Role, Sort, Symbol
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source.text import quoted
from ruledeck.syntax import nodes

Definition = nodes.Def | nodes.Routine


class _Written(NamedTuple):
    """A parameter as it stands. A replacement may give one just a name, and inherit the rest."""

    local_name: nodes.Name
    node: nodes.Parameter
    scope: Scope


def _written_parameters(versions: list[tuple[Definition, Scope]]) -> list[_Written]:
    found: list[_Written] = []
    for node, scope in versions:
        inherited = found
        found = [] if node.parameters else inherited
        for index, parameter in enumerate(node.parameters):
            is_bare = not (parameter.type or parameter.source or parameter.default)
            if is_bare and index < len(inherited):
                found.append(inherited[index]._replace(local_name=parameter.name))
            else:
                found.append(_Written(parameter.name, parameter, scope))
    return found


def _definitions(versions: list[Version]) -> list[tuple[Definition, Scope]]:
    return [(node, scope) for node, scope in versions if isinstance(node, Definition)]


def _tags(versions: list[Version]) -> list[tuple[tuple[nodes.Name, ...], Scope]]:
    return [
        (node.tags, scope)
        for node, scope in versions
        if isinstance(node, nodes.Routine) and node.tags
    ]


def _with_condition(entry: Entry) -> ir.Expr:
    tests = [expressions.closed(entry.scope, each, t.BOOL) for each in entry.conditions]
    test = hooks.conjunction(tests)
    assert test
    return test


class DefinitionChecker:
    """Checks one def or routine in three stages, since callers need it before its body is checked.

    Creating this declares the parameters, `_resolve` infers their types and a def's result when
    they are first needed, and `check_body` does the rest.
    """

    def __init__(
        self,
        entry: Entry,
        node: Definition,
        rule: model.Def | model.Routine,
        this: t.Kind | None = None,  # for an ability, the kind of its card
    ) -> None:
        self.entry = entry
        self.node = node
        self.rule = rule
        self.scope = entry.scope.fresh(node.span)
        self.versions = _definitions(entry.versions)
        self.written = _written_parameters(self.versions)
        self.is_action = isinstance(rule, model.Routine) and rule.word == "action"
        self.states_result = False
        for version, scope in self.versions:
            if version.returns:
                rule.returns = scope.written_type(version.returns)
                self.states_result = True
        if isinstance(rule, model.Def) and not self.states_result:
            rule.returns = t.ERROR
        if self.is_action:
            rule.parameters.append(model.Parameter("me", rule.span, t.PLAYER))
        if this:
            rule.parameters.append(model.Parameter("this", rule.span, this))
        self.declared = [self._declare(index) for index in range(len(self.written))]
        rule.parameters += self.declared
        entry.scope.checker.bodies |= dict.fromkeys(self.declared, self.scope.body)
        self.bearer = self._bearer_parameter() if entry.bearer else None
        if isinstance(rule, model.Routine):
            self._add_tags(rule)
        entry.scope.checker.pending[rule] = self._resolve
        self._unchecked: list[nodes.Statement] | None = None  # the lines after those opened
        self._opening_names: dict[str, Binding] = {}
        self._is_opening = False
        if isinstance(rule, model.Routine) and rule.word == "phase":
            shared = PhaseVariables(entry, rule, partial(self._open, rule))
            entry.scope.checker.phase_variables[rule] = shared.use

    def _declare(self, index: int) -> model.Parameter:
        _, node, scope = self.written[index]
        name = node.name.text
        parameter = model.Parameter(
            name, node.span, scope.written_type(node.type) if node.type else t.ERROR
        )
        symbol = Symbol(name, Sort.PARAMETER, node.name.span, node.span)
        scope.checker.symbols.define(parameter, symbol)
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

    def _add_tags(self, routine: model.Routine) -> None:
        """Gives it the tags of its latest version that has any, and those that `extend` adds."""
        for tags, scope in _tags(self.entry.versions)[-1:] + _tags(self.entry.extensions):
            for name in tags:
                if not self.is_action:
                    scope.error("misplaced", "only an action can have a tag", name.span)
                elif scope.lookup(name.text) is None and not name.text.islower():
                    fix = unknown_names.tag_fix(scope, name.text)
                    scope.error("unknown-name", f"there is no tag `{name.text}`", name.span, fix)
                elif (tag := scope.find(name, model.Tag, "tag")) and tag not in routine.tags:
                    routine.tags.append(tag)
                    tag.actions.append(routine)
        if self.is_action and self.node.returns:
            self.scope.error("misplaced", "an action gives no value", self.node.returns.span)

    def _resolve(self) -> None:
        scope = self.scope
        scope.body.size = len(self.rule.parameters)
        declared = dict(zip(self.declared, self.written, strict=True))
        renamed = {}  # a replacement's own names for them, which outrank the first ones
        for slot, parameter in enumerate(self.rule.parameters):
            written = declared.get(parameter)
            if written is None:
                scope.provide(parameter.name, parameter.type, slot)
                if parameter is self.bearer:
                    self._offer_from_bearers(parameter, slot)
                continue
            self._resolve_parameter(parameter, slot, written)
            name = written.local_name
            if name.text == parameter.name:
                scope.note_use(parameter, name, Role.AMENDMENT)
            else:
                binding = evolve(scope.locals[parameter.name], symbol=name)
                symbol = Symbol(name.text, Sort.PARAMETER, name.span, type=binding.type)
                scope.checker.symbols.define(name, symbol)
                scope.enter(name.text, binding)
                renamed[name.text] = binding
        scope.locals |= renamed
        if isinstance(self.rule, model.Def) and not self.states_result:
            self._check_def(self.rule)

    def _resolve_parameter(self, parameter: model.Parameter, slot: int, written: _Written) -> None:
        scope, node, home = self.scope, written.node, written.scope
        inner = evolve(scope, layer=home.layer)
        if node.default and not self.is_action:
            wanted = parameter.type if node.type else None
            parameter.default = expressions.closed(home, node.default, wanted)
            if not node.type:
                name = written.local_name.text
                parameter.type = statements.variable_type(home, name, parameter.default, "")
        if node.source and self.is_action and isinstance(self.rule, model.Routine):
            parameter.source = expressions.choices(inner, node.source, self.rule)
            parameter.type = item_type(parameter.source)
        scope.enter(parameter.name, Binding(slot, parameter.type, symbol=parameter))
        if node.condition:
            parameter.condition = expressions.condition(inner, node.condition)
            scope.locals |= narrowings(inner, node.condition, True)
            parameter.type = scope.locals[parameter.name].type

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
        scope, body = self.scope, self.node.body
        if self.states_result:
            rule.value = statements.value_of(scope, body, rule.returns, rule.span)
        else:
            rule.value = statements.value_of(scope, body, None, rule.span)
            rule.returns = rule.value.type
            if self.entry.earlier:
                self._keep_type(rule, rule.value)
        for inner, test, node in self._alternatives():
            value = statements.value_of(inner, node.body, rule.returns, node.span)
            rule.value = ir.Conditional(node.span, rule.returns, test, value, rule.value)
        rule.size = scope.body.size

    def _alternatives(self) -> Iterator[tuple[Scope, ir.Expr, Definition]]:
        """Each `replace` in a `with` group, oldest first: its scope, its condition and itself."""
        for entry in self.entry.alternatives:
            node = entry.node
            assert isinstance(node, Definition)
            test = _with_condition(entry)
            self._note_alternative(entry)
            yield self._alternative_scope(node, entry.scope), test, node

    def _note_alternative(self, entry: Entry) -> None:
        conditions = tuple(condition.span for condition in entry.conditions)
        self.rule.alternatives.append((entry.node.span, conditions))

    def _alternative_scope(self, node: Definition, home: Scope) -> Scope:
        """It shares the rule's frame and parameters, to which it may give names of its own."""
        scope = Scope(home.checker, home.layer, self.scope.body, extent=node.span)
        names = [parameter.name for parameter in self.rule.parameters]
        is_retyped = node.returns or any(p.type or p.default or p.source for p in node.parameters)
        if is_retyped or len(node.parameters) not in (0, len(names)):
            message = "in a `with`, a replacement keeps the rule's parameters and types"
            written = f"{self.rule.name}({', '.join(names)})" if names else self.rule.name
            scope.error("bad-parameter", message, node.name.span, f"write `{written}`")
        for slot, parameter in enumerate(self.rule.parameters):
            scope.enter(parameter.name, Binding(slot, parameter.type, symbol=parameter))
        for slot, (parameter, own) in enumerate(
            zip(self.rule.parameters, node.parameters, strict=False)
        ):
            if own.name.text == parameter.name:
                scope.note_use(parameter, own.name, Role.AMENDMENT)
            else:
                scope.bind(own.name, parameter.type, slot, Sort.PARAMETER)
        return scope

    def _keep_type(self, rule: model.Def, value: ir.Expr) -> None:
        """Reports a replacement of the wrong type here, and not at each of the base's uses."""
        node, home = self.versions[0]
        if len(node.parameters) == len(rule.parameters):
            scope = home.fresh(node.span)
            for written, parameter in zip(node.parameters, rule.parameters, strict=True):
                scope.bind(written.name, parameter.type, sort=Sort.PARAMETER)
            before = statements.value_of(scope, node.body, None, node.span).type
            rule.returns = t.common(before, value.type) or before
            rule.value = fit(self.scope, value, rule.returns, f"`{rule.name}`")

    def _open(self, routine: model.Routine, wanted: str | None = None) -> dict[str, Binding]:
        """Checks the header, and the `let` and `var` lines after it as far as the one wanted.

        Gives the names so far. A phase's may be wanted at any time, even by these very lines.
        """
        scope = self.scope
        if self._is_opening:
            return scope.locals | self._opening_names
        self._is_opening = True
        if self._unchecked is None:
            scope.checker.resolve(routine)
            self._check_header(routine)
            self._unchecked = list(self.node.body[statements.header_length(self.node.body) :])
            self._opening_names = dict(scope.locals)
        lines = self._unchecked
        while wanted not in self._opening_names and lines and isinstance(lines[0], nodes.Let):
            routine.body += tuple(statements.statement(scope, lines.pop(0)))
            self._opening_names = scope.locals | self._opening_names
        self._is_opening = False
        return self._opening_names

    def _conditions(self) -> ir.Block:
        """An action in a `with` group requires its condition. A card's is tested for its bearer."""
        lines = []
        for node in self.entry.conditions if self.is_action and not self.bearer else ():
            reason = ir.Const(node.span, t.TEXT, f"it is played only with {quoted(node.span)}")
            test = expressions.closed(self.entry.scope, node, t.BOOL)
            lines.append(ir.Require(node.span, None, reason, test))
        return tuple(lines)

    def _check_header(self, routine: model.Routine) -> None:
        scope, body = self.scope, self.node.body
        scope.body.returns = routine.returns
        header = body[: statements.header_length(body)]
        routine.header = self._conditions() + statements.header(scope, header)
        for node, home in _definitions(self.entry.extensions):
            routine.header += self._added_lines(node, home)
        for entry in self.entry.option_lines:
            routine.header += tuple(self._option_requirements(entry))

    def _added_lines(self, node: Definition, home: Scope) -> ir.Block:
        lines = node.body[: statements.header_length(node.body)]
        if node.parameters or len(lines) < len(node.body):
            message = "`extend` adds only tags, `require` and `cost` lines, and a phase's `var`s"
            home.error("misplaced", message, node.span, "add steps with `before` or `after`")
        inner = evolve(self.scope.child(), layer=home.layer, extent=node.span)
        return statements.header(inner, lines)

    def _option_requirements(self, entry: Entry) -> Iterator[ir.Require]:
        """Those of an `extend` in a `with` group. Each is met while its condition is false."""
        assert isinstance(entry.node, Definition)
        self._note_alternative(entry)
        for line in self._added_lines(entry.node, entry.scope):
            if not isinstance(line, ir.Require):
                message = "in a `with`, `extend` adds only `require` lines"
                entry.scope.error("misplaced", message, line.span, "move it to the left margin")
                continue
            met = ir.Const(line.span, t.BOOL, True)
            test = ir.Conditional(line.span, t.BOOL, _with_condition(entry), line.condition, met)
            yield evolve(line, condition=test)

    def _check_routine(self, routine: model.Routine) -> None:
        self._open(routine)
        rest = statements.block(self.scope, tuple(self._unchecked or ()))
        routine.body += rest
        self._require_value(self.node)
        for scope, test, node in self._alternatives():
            opening = statements.header_length(node.body)
            if opening:
                message = "in a `with`, a replacement keeps the rule's requirements and costs"
                fix = "change them with `extend`, or with `restrict` and `waive`"
                scope.error("misplaced", message, node.body[opening - 1].span, fix)
            else:
                steps = statements.block(scope, node.body)
                routine.body = (ir.If(node.span, test, steps, routine.body),)
                self._require_value(node)
        routine.size = self.scope.body.size

    def _require_value(self, node: Definition) -> None:
        returns = self.rule.returns
        needs_value = returns not in (t.VOID, t.ERROR) and not isinstance(returns, t.Optional)
        if needs_value and not statements.always_exits(node.body):
            message = f"`{self.rule.name}` can end without giving {article(returns)}"
            self.scope.error("no-value", message, node.name.span, "end it with a `return`")
