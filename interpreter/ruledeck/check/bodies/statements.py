"""Checks the bodies of procedures, phases, actions and hooks, and turns a def's into one value."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import assert_never

from attrs import evolve

from ruledeck.check.bodies import effects, together, variables
from ruledeck.check.bodies.inference import calls, conditions, expressions, operators, unknown_names
from ruledeck.check.bodies.inference.convert import fit, item_type, primitive, unified
from ruledeck.check.bodies.inference.expressions import condition, expect, infer
from ruledeck.check.bodies.inference.narrowing import narrowed, narrowings
from ruledeck.check.checker import Shadowing
from ruledeck.check.scope import Scope, article, describe
from ruledeck.check.symbols import Sort, Symbol
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.source.text import quoted
from ruledeck.syntax import nodes
from ruledeck.syntax.forms import STATEMENT_FORMS

_PLAYERS = t.ListType(t.PLAYER)
_SCORES = t.MapType(t.PLAYER, t.NUMBER)
_RESTRICT = 'to forbid a move, write a rule like `restrict draw "reason": condition`'


def block(scope: Scope, body: nodes.Block) -> ir.Block:
    """Checks in `scope` itself, so pass a child if the block's names must not outlive it."""
    for before, after in pairwise(body):
        if always_exits((before,)):
            fix = "the lines above always leave first; move it up, or check its indent"
            scope.defer_warning("unreachable", "this line can never run", after.span, fix)
            break
    return tuple(checked for node in body for checked in statement(scope, node))


def header_length(body: nodes.Block) -> int:
    """How many opening lines are requirements, costs and the `let`s among them."""
    length = 0
    for index, node in enumerate(body):
        if isinstance(node, nodes.Require | nodes.Cost):
            length = index + 1
        elif not isinstance(node, nodes.Let) or node.mutable:
            break
    return length


def header(scope: Scope, lines: nodes.Block) -> ir.Block:
    checked: list[ir.Statement] = []
    for node in lines:
        if isinstance(node, nodes.Let):
            checked += _let(scope, node, [], infer(scope, node.value, _declared_type(scope, node)))
        elif isinstance(node, nodes.Require):
            _define_label(scope, node)
            label = node.label.text if node.label else None
            test = condition(scope, node.condition)
            checked.append(ir.Require(node.span, label, infer(scope, node.reason), test))
            for name, binding in narrowings(scope, node.condition, True).items():
                before = binding.unnarrowed or (scope.locals[name].type if label else None)
                scope.locals[name] = evolve(binding, unnarrowed=before)
        elif isinstance(node, nodes.Cost):
            _define_label(scope, node)
            call = calls.as_call(node.call)
            if routine := calls.procedure(scope, call):
                values, _ = calls.arguments(scope, call, routine.parameters)
                label = node.label.text if node.label else routine.name
                checked.append(ir.Cost(node.span, label, routine, values))
    return tuple(checked)


def _define_label(scope: Scope, line: nodes.Require | nodes.Cost) -> None:
    if line.label:
        symbol = Symbol(line.label.text, Sort.LABEL, line.label.span, line.span)
        scope.checker.symbols.define(line.span, symbol)


def always_exits(body: nodes.Block) -> bool:
    """Whether the line after this block can never run."""
    for node in body:
        match node:
            case nodes.Return() | nodes.Finish() | nodes.End():
                return True
            case nodes.Word(word="break" | "continue"):
                return True
            case nodes.If() if always_exits(node.then) and always_exits(node.otherwise):
                return True
            case nodes.Repeat(times=None) | nodes.While(condition=nodes.Constant(value=True)):
                if not _breaks(node.body):
                    return True
    return False


def _breaks(body: nodes.Block) -> bool:
    return any(
        _breaks(node.then + node.otherwise)
        if isinstance(node, nodes.If)
        else isinstance(node, nodes.Word) and node.word == "break"
        for node in body
    )


def statement(scope: Scope, node: nodes.Statement) -> list[ir.Statement]:
    span = node.span
    match node:
        case nodes.Let():
            hint = _declared_type(scope, node)
            return _let(scope, node, *effects.right_side(scope, node.value, hint))
        case nodes.Assign():
            return _assign(scope, node)
        case nodes.Do():
            return _do(scope, node)
        case nodes.If():
            test = conditions.note_condition(scope, condition(scope, node.condition))
            then = block(narrowed(scope, node.condition, True).within(*node.then), node.then)
            otherwise = block(
                narrowed(scope, node.condition, False).within(*node.otherwise), node.otherwise
            )
            if always_exits(node.then) != always_exits(node.otherwise):
                scope.locals |= narrowings(scope, node.condition, always_exits(node.otherwise))
            return [ir.If(span, test, then, otherwise)]
        case nodes.For() | nodes.While() | nodes.Repeat():
            return [_loop(scope.loop(span), node)]
        case nodes.Together():
            inner = evolve(scope.child(), in_loop=False).within(*node.body)
            return together.lowered(scope, node.span, block(inner, node.body))
        case nodes.Word():
            if node.word in ("break", "continue") and not scope.in_loop:
                scope.error("misplaced", f"`{node.word}` belongs in a loop", span)
            return [ir.Word(span, node.word)]
        case nodes.Return():
            return _return(scope, node)
        case nodes.End(name=nodes.Name(text="game")) if not scope.lookup("game"):
            fix = f"it is written like `{STATEMENT_FORMS['finish']}`"
            scope.error("unknown-name", "a game ends with `finish`, not `end`", span, fix)
        case nodes.End():
            routine = scope.find(node.name, model.Routine, "phase, procedure or action")
            return [ir.End(span, routine)] if routine else []
        case nodes.Finish():
            scope.checker.has_finish = True
            scores = expect(scope, node.scores, _SCORES, "`scores`") if node.scores else None
            winners = expect(scope, node.winners, _PLAYERS, "`winners`") if node.winners else None
            return [ir.Finish(span, infer(scope, node.ending), scores, winners)]
        case nodes.Move():
            what, kind = effects.pieces(scope, node.what)
            zone = effects.destination(scope, node.zone, kind, what.span)
            return [ir.Move(span, what, zone, node.to_bottom, scope.slot())]
        case nodes.Command():
            return [_command(scope, node)]
        case nodes.Sight():
            viewers = effects.viewers(scope, node.viewers, span)
            shown = _piece_list(scope, node.what)
            scope.checker.revealed |= {n.zone for n in ir.walk(shown) if isinstance(n, ir.ZoneOf)}
            return [ir.Effect(span, node.verb, (shown, viewers))]
        case nodes.Say():
            viewers = effects.viewers(scope, node.viewers, span)
            return [ir.Effect(span, "say", (infer(scope, node.text), viewers))]
        case nodes.Assert():
            message = infer(scope, node.message) if node.message else None
            checked = ir.Assert(span, message, condition(scope, node.condition))
            scope.locals |= narrowings(scope, node.condition, True)
            return [checked]
        case nodes.Require() | nodes.Cost():
            text = "`require` and `cost` belong at the top of an action or procedure"
            fix = "move it above the other lines, or use `assert`"
            scope.error("misplaced", text, span, _RESTRICT if scope.body.is_hook else fix)
        case _:
            assert_never(node)
    return []


def _command(scope: Scope, node: nodes.Command) -> ir.Statement:
    match verb := node.verb:
        case "shuffle":
            return ir.Effect(node.span, verb, (effects.zone_of(scope, node.operand),))
        case "destroy":
            return ir.Effect(node.span, verb, (_piece_list(scope, node.operand),))
        case "pay" | "perform":
            return ir.UseMove(node.span, verb, expect(scope, node.operand, t.MOVE, f"`{verb}`"))
        case _:
            assert_never(verb)


def _declared_type(scope: Scope, node: nodes.Let) -> t.Type | None:
    return scope.written_type(node.type) if node.type else None


def variable_type(scope: Scope, name: str, value: ir.Expr, word: str = "var") -> t.Type:
    """The type of a variable that starts with this value."""
    if any(part in (t.NONE, t.NEVER) for part in t.parts(value.type)):
        item = next(iter(scope.declared(t.Kind)), t.INT)
        examples = {t.ListType: f"List of {item}", t.MapType: "Map of Player to Int"}
        example = examples.get(type(value.type), "Player?")
        message = f"{quoted(value.span)} does not say what `{name}` will hold"
        written = f"{word} {name}: {example} = {value.span.text}".strip()
        fix = f"give it a type, as in `{written}`"
        return scope.error("needs-type", message, value.span, fix).type
    return t.MOVE if isinstance(value.type, t.MoveType) else value.type


def _let(
    scope: Scope, node: nodes.Let, before: list[ir.Statement], value: ir.Expr
) -> list[ir.Statement]:
    name, type = node.name.text, _declared_type(scope, node)
    if type:
        value = fit(scope, value, type, f"`{name}`")
    else:
        type = variable_type(scope, name, value) if node.mutable else value.type
    hidden = scope.locals.get(name)
    hides = hidden.mutable if hidden else isinstance(scope.lookup(name), model.Var | model.Option)
    if before and isinstance(value, ir.Local):
        slot = value.slot  # the effect has left its value there
    else:
        slot = scope.slot()
        before = [*before, ir.SetLocal(node.span, slot, value)]
    scope.after(node).bind(node.name, type, slot, mutable=node.mutable)
    if hides:
        scope.checker.shadowings.append(Shadowing(scope.body, slot, node.name))
    return before


def _assign(scope: Scope, node: nodes.Assign) -> list[ir.Statement]:
    if isinstance(node.target, nodes.Name) and not (
        node.target.text in scope.locals or scope.lookup(node.target.text)
    ):
        fix = f"declare it first: `var {node.target.text} = ...`"
        lacks_name = node.target.text in ("let", "var")
        if lacks_name:
            fix = f"put a name after `{node.target.text}`"
        unknown_names.unknown_name(scope, node.target, fix)
        scope.checker.incomplete |= lacks_name
        scope.skip(partial(infer, node=node.value))
        return []
    target = infer(scope, node.target)
    before, value = effects.right_side(scope, node.value, target.type)
    if target.type is t.ERROR:
        return []
    if isinstance(target.type, t.ZoneType) and isinstance(target, ir.ZoneOf):
        return _store(scope, node, target, value)
    if node.operator != "=":
        value = operators.arithmetic(scope, node.span, node.operator[0], target, value)
    value = fit(scope, value, target.type, quoted(target.span))
    return before + _store(scope, node, target, value)


def _store(scope: Scope, node: nodes.Assign, target: ir.Expr, value: ir.Expr) -> list[ir.Statement]:
    fix = ""
    match target:
        case ir.Read():
            value = variables.clamped(target.var, target.holder, value)
            return [ir.SetVar(node.span, target.holder, target.var, value)]
        case ir.Local() if any(b.mutable and b.slot == target.slot for b in scope.locals.values()):
            return [ir.SetLocal(node.span, target.slot, value)]
        case ir.Primitive(name="item" | "entry", arguments=(whole, key)):
            if isinstance(whole.type, t.MapType):
                key = fit(scope, key, whole.type.key, "this key")
            changed = primitive(node.span, whole.type, f"with_{target.name}", whole, key, value)
            return _store(scope, node, whole, changed)
        case ir.Primitive(name="present", arguments=(optional,)):
            return _store(scope, node, optional, value)
        case ir.Local():
            fix = "declare it with `var`"
        case ir.ZoneOf() | ir.Primitive(name="contents"):
            fix = "a zone changes by `move ... to ...`"
        case ir.FieldOf():
            fix = f"it is printed; declare `var {target.field.name}` for a value that changes"
        case ir.Setting():
            fix = "an option is fixed for the game; start a `var` from it"
        case ir.CallDef():
            fix = "a def is worked out afresh each time; change it with `modify`"
    scope.error("read-only", f"{quoted(target.span)} cannot be assigned", target.span, fix)
    return []


def _do(scope: Scope, node: nodes.Do) -> list[ir.Statement]:
    if effects.is_effect(scope, node.value):
        return effects.effect(scope, node.value)[0]
    word = node.span.text
    if word in STATEMENT_FORMS and not (word in scope.locals or scope.lookup(word)):
        fix = f"it is written like `{STATEMENT_FORMS[word]}`"
        scope.error("unfinished-line", f"`{word}` cannot stand alone", node.span, fix)
        return []
    value = infer(scope, node.value)
    if value.type is not t.ERROR:
        fix = "use its value, as in `let x = ...`"
        if isinstance(value, ir.Primitive) and value.name == "==":
            fix = "assign with a single `=`"
        elif isinstance(node.value, nodes.Binary) and node.value.operator in ("+", "-", "*"):
            fix = f"to change a variable, write `{node.value.operator}=`"
        what = describe(value.definition) if isinstance(value, ir.CallDef) else article(value.type)
        message = f"{quoted(node.span)} is {what}, so this line does nothing"
        scope.error("no-effect", message, node.span, fix)
    return []


def _loop(scope: Scope, node: nodes.For | nodes.While | nodes.Repeat) -> ir.Statement:
    span = node.span
    if isinstance(node, nodes.While):
        test = condition(scope, node.condition)
        return ir.While(span, test, block(narrowed(scope, node.condition, True), node.body))
    if isinstance(node, nodes.For):
        source = expressions.items(scope, node.source)
        slot = scope.bind(node.name, item_type(source))
        filter = condition(scope, node.condition) if node.condition else None
        scope = narrowed(scope, node.condition, True) if node.condition else scope
    elif node.times:
        ends = ir.Const(span, t.INT, 1), expect(scope, node.times, t.INT)
        source = primitive(node.times.span, t.ListType(t.INT), "range", *ends)
        slot, filter = scope.slot(), None
    else:
        return ir.While(span, None, block(scope, node.body))
    cursor = scope.slot()
    scope.slot()  # the one after the cursor holds the list
    return ir.For(span, slot, source, filter, block(scope, node.body), cursor)


def _return(scope: Scope, node: nodes.Return) -> list[ir.Statement]:
    wanted = scope.body.returns
    if node.value is None:
        if not (wanted in (t.VOID, t.ERROR) or isinstance(wanted, t.Optional)):
            scope.error("no-value", f"this must return {article(wanted)}", node.span)
        return [ir.Return(node.span, None)]
    before, value = effects.right_side(scope, node.value, wanted)
    if wanted is t.VOID and scope.body.is_hook:
        scope.error("wrong-type", "this hook gives no value", node.span, _RESTRICT)
        return []
    if wanted is t.VOID and value.type is t.ERROR:
        return []
    if wanted is t.VOID:
        fix = f"add `-> {value.type}` before the colon of its first line"
        scope.error("wrong-type", "this rule is not declared to give a value", node.span, fix)
        return []
    return [*before, ir.Return(node.span, fit(scope, value, wanted, "`return`"))]


def _piece_list(scope: Scope, node: nodes.Expr) -> ir.Expr:
    what, kind = effects.pieces(scope, node)
    is_list = isinstance(what.type, t.ListType)
    return what if is_list else ir.MakeList(what.span, t.ListType(kind), (what,))


def value_of(
    scope: Scope,
    body: nodes.Block,
    wanted: t.Type | None,
    span: Span,
    following: Callable[[], ir.Expr] | None = None,
) -> ir.Expr:
    """The one expression that a def's `let`, `if` and `return` lines amount to.

    `following` checks the lines after the `if` that these are inside, in their own scope.
    """
    if following and not body:
        return following()
    if not body:
        return scope.error(
            "no-value", "this can end without giving a value", span, "add a `return`"
        )
    node, rest = body[0], body[1:]
    match node:
        case nodes.Return(value=value) | nodes.Do(value=value) if value and (
            isinstance(node, nodes.Return) or not (rest or following)
        ):
            return expect(scope, value, wanted, "the result") if wanted else infer(scope, value)
        case nodes.Let(mutable=False):
            scope = scope.child()
            (bind,) = _let(scope, node, [], infer(scope, node.value, _declared_type(scope, node)))
            assert isinstance(bind, ir.SetLocal)
            result = value_of(scope, rest, wanted, span, following)
            return ir.LetIn(node.span, result.type, bind.slot, bind.value, result)
        case nodes.If():
            if (rest or following) and not (
                always_exits(node.then) or always_exits(node.otherwise)
            ):
                message = "in a def, one side of each `if` must end in `return`"
                return scope.error("no-value", message, node.span, "join the tests with `and`")
            test = condition(scope, node.condition)
            branches = []
            for truth, side in ((True, node.then), (False, node.otherwise)):
                inner = narrowed(scope, node.condition, truth)
                goes_on = (rest or following) and not always_exits(side)
                after = partial(value_of, inner, rest, wanted, node.span, following)
                if side:
                    branches.append(
                        value_of(
                            inner.within(*side), side, wanted, node.span, after if goes_on else None
                        )
                    )
                else:
                    branches.append(after())
            shared, branches = unified(scope, branches)
            return ir.Conditional(node.span, shared, test, *branches)
    message = "a def or `modify` only works out a value: it may hold `let`, `if` and `return`"
    fix = "use a comprehension for a loop, or a procedure (`to ...`) to change the game"
    if isinstance(node, nodes.Assign) and node.target.span.text == "it":
        start = "" if node.operator == "=" else f"it {node.operator[0]} "
        fix = f"write the new value alone: `{start}{node.value.span.text}`"
    return scope.error("impure", message, node.span, fix)
