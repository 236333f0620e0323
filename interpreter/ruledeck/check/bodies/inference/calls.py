"""Checks calls: matches arguments to parameters, and fills in generic types."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ruledeck.check.bodies.inference import builtins, expressions, unknown_names
from ruledeck.check.bodies.inference.convert import converted, fit
from ruledeck.check.checker import GenericCall
from ruledeck.check.load.layers import BROKEN, Broken
from ruledeck.check.scope import Scope, article, describe, is_piece, unknown
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.builtins import Signature
from ruledeck.ir.costs import nested
from ruledeck.source import Diagnostic, Span, did_you_mean
from ruledeck.syntax import nodes

_ITEM = t.Variable("T")
# The built-ins that are statements, as they change the game or ask. `choose` has its own rule.
EFFECTS: dict[str, Signature | None] = {
    "roll": Signature(t.INT, {"sides": t.INT}),
    "random": Signature(_ITEM, {"items": t.ListType(_ITEM)}),
    "choose": None,
    "slide": Signature(t.VOID, {"zone": t.ZoneType(_ITEM), "piece": _ITEM, "position": t.INT}),
    "start_clock": Signature(t.VOID, {"player": t.PLAYER, "seconds": t.INT}),
}
Callee = model.Def | model.Routine | t.Kind | t.RecordType | Broken


def as_call(node: nodes.Name | nodes.Call) -> nodes.Call:
    return node if isinstance(node, nodes.Call) else nodes.Call(node.span, node, ())


def callee(scope: Scope, name: str) -> Callee | None:
    """What a call's name means. Only what can be called shadows a built-in function."""
    meaning = scope.lookup(name)
    is_action = isinstance(meaning, model.Routine) and meaning.word == "action"
    if is_action and (builtins.is_function(name) or name in EFFECTS):
        return None
    return meaning if isinstance(meaning, Callee) else None


def pure_call(scope: Scope, node: nodes.Call, hint: t.Type | None) -> ir.Expr:
    name, span = node.name.text, node.span
    meaning = callee(scope, name)
    scope.checker.used.add(meaning)
    scope.note_use(meaning, node.name)
    match meaning:
        case model.Def():
            scope.checker.resolve(meaning, span)
            values, result = arguments(scope, node, meaning.parameters, meaning.returns)
            return ir.CallDef(span, result, meaning, values)
        case t.RecordType():
            parameters = _as_parameters(scope, node, list(meaning.fields.values()))
            values, _ = arguments(scope, node, parameters)
            return ir.MakeRecord(span, meaning, meaning, tuple(map(nested, values)))
        case t.Kind():
            return _design(scope, node, meaning)
        case model.Routine():
            return expressions.effect_in_expression(scope, span, f"{describe(meaning)}, `{name}`,")
    if meaning is not BROKEN and builtins.is_function(name):
        return builtins.check_call(scope, node, hint)
    _skip_arguments(scope, node)
    if meaning is BROKEN:
        return unknown(span)
    if name in EFFECTS:
        return expressions.effect_in_expression(scope, span, f"`{name}`")
    if name in (*scope.locals, *scope.checker.members, "players", "letters") or scope.lookup(name):
        return scope.error("wrong-sort", f"`{name}` cannot be called", span, "drop the brackets")
    return unknown_names.unknown_name(scope, node.name, is_call=True)


def _skip_arguments(scope: Scope, call: nodes.Call) -> None:
    for argument in call.arguments:
        scope.skip(partial(expressions.infer, node=argument.value))


def _as_parameters(
    scope: Scope, call: nodes.Call, fields: list[model.Field]
) -> list[model.Parameter]:
    for field in fields:
        scope.checker.resolve(field, field.span)
    _note_named_arguments(scope, call, fields)
    return [model.Parameter(f.name, f.span, f.type, f.default) for f in fields]


def _note_named_arguments(
    scope: Scope, call: nodes.Call, named: Sequence[model.Parameter | model.Field]
) -> None:
    for name in (argument.name for argument in call.arguments if argument.name):
        for each in named:
            if each.name == name.text:
                scope.note_use(each, name)


def _design(scope: Scope, node: nodes.Call, kind: t.Kind) -> ir.Expr:
    scope.checker.constructed.add(kind)
    blank = ir.Const(node.span, t.TEXT, "")
    extras = [model.Parameter(word, node.span, t.TEXT, blank) for word in ("name", "text")]
    fields = model.printed_fields(kind)
    parameters = dict(zip(fields, _as_parameters(scope, node, fields), strict=True))
    for written, field in scope.printed_fields(kind).items():  # a hidden one has an alias
        parameters[field].name = written
    # Fields from an `extend` follow the rest, and those gained since the release come last of all,
    # so that the calls written without them mean what they did.
    newer = [field for field in fields if scope.is_newer_field(kind, field)]
    older = sorted((each for each in fields if each not in newer), key=lambda each: each.is_added)
    in_order = [
        *(parameters[each] for each in older),
        *extras,
        *(parameters[each] for each in newer),
    ]
    given, _ = arguments(scope, node, in_order)
    by_name = {each.name: value for each, value in zip(in_order, given, strict=True)}
    values = tuple(by_name[parameters[field].name] for field in fields)
    name, text = by_name["name"], by_name["text"]
    return ir.MakeDesign(node.span, t.DesignType(kind), kind, name, text, values)


def match_arguments(
    scope: Scope, call: nodes.Call, names: Sequence[str], required: Sequence[str]
) -> dict[str, nodes.Expr] | None:
    """The call's arguments by parameter name; None, once reported, if they do not match."""
    found: dict[str, nodes.Expr] = {}

    def usage() -> str:
        return f"it is called as `{call.name.text}({', '.join(names)})`"

    def report(message: str, span: Span) -> None:
        scope.error("wrong-arguments", f"`{call.name.text}` {message}", span, usage())
        _skip_arguments(scope, call)

    for index, argument in enumerate(call.arguments):
        if argument.name is None and index >= len(names):
            count = f"{len(names)} argument{'' if len(names) == 1 else 's'}"
            report(f"takes {count}, not {len(call.arguments)}", argument.span)
            return None
        name = argument.name.text if argument.name else names[index]
        if name not in names:
            message = f"`{call.name.text}` has no `{name}`"
            fix = did_you_mean(name, names) or usage()
            unknown_field = Diagnostic("wrong-arguments", message, argument.span, fix)
            scope.checker.report_shared((f".{name}", fix), unknown_field)
            _skip_arguments(scope, call)
            return None
        if name in found:
            report(f"is given `{name}` twice", argument.span)
            return None
        found[name] = argument.value
    if missing := [f"`{name}`" for name in required if name not in found]:
        report(f"needs {' and '.join(missing)}", call.span)
        return None
    return found


def arguments(
    scope: Scope,
    call: nodes.Call,
    parameters: Sequence[model.Parameter],
    result: t.Type = t.VOID,
    keeps_none: bool = False,
) -> tuple[tuple[ir.Expr, ...], t.Type]:
    """A value for each parameter, and the type of the result."""
    _note_named_arguments(scope, call, parameters)
    required = [parameter.name for parameter in parameters if parameter.default is None]
    given = match_arguments(scope, call, [parameter.name for parameter in parameters], required)
    if given is None:
        return tuple(unknown(call.span) for _ in parameters), t.ERROR
    generic = [parameter for parameter in parameters if t.is_generic(parameter.type)]
    bindings: dict[t.Type, t.Type] = {}
    values: dict[str, ir.Expr] = {}
    for parameter in parameters:
        written = given.get(parameter.name)
        if written and parameter in generic:
            hint = t.substitute(parameter.type, bindings, t.ERROR)
            values[parameter.name] = value = expressions.infer(scope, written, hint)
            is_list = isinstance(parameter.type, t.ListType)
            t.bind_variables(parameter.type, value.type, bindings, keeps_none and is_list)
        elif written:
            values[parameter.name] = expressions.infer(scope, written, parameter.type)
    has_failed = generic and any(t.ERROR in t.parts(value.type) for value in values.values())
    unbound = t.ERROR if has_failed else t.NEVER
    fitted = []
    for parameter in parameters:
        is_generic = parameter in generic
        wanted = t.substitute(parameter.type, bindings, unbound) if is_generic else parameter.type
        if parameter.name not in values:
            fitted.append(parameter.default or unknown(call.span))
        elif fitting := converted(values[parameter.name], wanted):
            fitted.append(fitting)
        elif not bindings and (names := _swapped(parameters, values)):
            message = f"`{call.name.text}` takes `{names[0]}` before `{names[1]}`"
            scope.error("wrong-arguments", message, call.span, "swap those two arguments")
            return tuple(unknown(call.span) for _ in parameters), t.ERROR
        else:
            fitted.append(fit(scope, values[parameter.name], wanted, _place(call, parameter)))
        if is_generic:
            _require_pieces(scope, call, parameter, wanted)
    if bindings:
        scope.checker.generic_calls.append(GenericCall(scope.body, call, parameters[-1], bindings))
    return tuple(fitted), t.substitute(result, bindings, unbound)


def _require_pieces(
    scope: Scope, call: nodes.Call, parameter: model.Parameter, wanted: t.Type
) -> None:
    """In `Zone of T` or `Design of T`, the variable can stand only for a kind."""
    for part in t.parts(wanted):
        if isinstance(part, t.ZoneType | t.DesignType) and not is_piece(part.item):
            message = f"{_place(call, parameter)} needs pieces, not {article(part.item)}"
            scope.error("wrong-type", message, call.span)


def _place(call: nodes.Call, parameter: model.Parameter) -> str:
    return f"`{parameter.name}` of `{call.name.text}`"


def built_in_arguments(
    scope: Scope, call: nodes.Call, signature: Signature
) -> tuple[tuple[ir.Expr, ...], t.Type]:
    absent = ir.Const(call.span, t.NONE, None)
    parameters = [
        model.Parameter(name, call.span, type, absent if isinstance(type, t.Optional) else None)
        for name, type in signature.parameters.items()
    ]
    return arguments(scope, call, parameters, signature.result, keeps_none=True)


def _swapped(parameters: Sequence[model.Parameter], values: dict[str, ir.Expr]) -> list[str]:
    """Two parameters that each got the other's argument, if there are such."""
    wrong = [p for p in parameters if p.name in values and not converted(values[p.name], p.type)]
    if len(wrong) != 2:
        return []
    first, second = wrong
    if converted(values[first.name], second.type) and converted(values[second.name], first.type):
        return [first.name, second.name]
    return []


def procedure(scope: Scope, node: nodes.Call) -> model.Routine | None:
    """The procedure or phase that a call names."""
    routine = scope.find(node.name, model.Routine, "procedure")
    if routine and routine.word == "action":
        message = f"`{routine.name}` is an action, which only a player can take"
        fix = f"write `offer p: {routine.name}`, or move its body into a procedure"
        scope.error("wrong-sort", message, node.name.span, fix)
        return None
    if routine:
        scope.checker.resolve(routine, node.span)
        scope.checker.used.add(routine)
    return routine


def actions_of(meaning: model.Routine | model.Tag) -> list[model.Routine]:
    return meaning.actions if isinstance(meaning, model.Tag) else [meaning]


def selectors(scope: Scope, given: Sequence[nodes.Expr]) -> tuple[ir.Selector, ...]:
    """The actions that an offer names, tags expanded, each once."""
    found: dict[tuple[model.Routine, tuple[str, ...]], ir.Selector] = {}
    for node in given:
        if not isinstance(node, nodes.Name | nodes.Call):
            scope.error("wrong-sort", "this needs the name of an action or tag", node.span)
            continue
        call = as_call(node)
        meaning = scope.find(call.name, (model.Routine, model.Tag), "action or tag")
        if isinstance(meaning, model.Routine) and meaning.word != "action":
            message = f"`{meaning.name}` is {describe(meaning)}, and only actions can be offered"
            scope.error("wrong-sort", message, node.span, "declare it with `action`")
        elif meaning:
            is_tag = isinstance(meaning, model.Tag)
            actions = actions_of(meaning)
            scope.checker.used |= {meaning, *actions}
            for action in actions:
                selector = _selector(scope, call, action, is_tag)
                if not action.removed:
                    key = action, tuple(value.span.text for value in selector.given)
                    found.setdefault(key, selector)
            if is_tag:
                taken = max((action.given - 1 for action in actions), default=0)
                for argument in call.arguments[taken:]:
                    expressions.infer(scope, argument.value)
    return tuple(found.values())


def _selector(scope: Scope, call: nodes.Call, action: model.Routine, by_tag: bool) -> ir.Selector:
    parameters = action.parameters[1 : action.given]
    # An action may ignore the context that its tag is offered with.
    taken = call.arguments[: len(parameters)] if by_tag else call.arguments
    name = nodes.Name(call.name.span, action.name)
    if parameters and not taken:
        first = parameters[0].name
        message = f"`{action.name}` needs `{first}` from the offer, as it is declared with a type"
        fix = (
            f"to let the player choose it, declare it as `{first} in` a list; "
            f"otherwise write `{call.name.text}({', '.join(p.name for p in parameters)})` here"
        )
        scope.error("wrong-arguments", message, call.span, fix)
        return ir.Selector(call.span, action, ())
    values, _ = arguments(scope, nodes.Call(call.span, name, taken), parameters)
    return ir.Selector(call.span, action, values)
