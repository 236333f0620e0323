"""Checks fields' defaults, `shown as` lines and the values printed on cards."""

from __future__ import annotations

from functools import partial

from attrs import evolve

from ruledeck.check.bodies import abilities, effects
from ruledeck.check.bodies.inference import calls, expressions
from ruledeck.check.bodies.inference.convert import primitive
from ruledeck.check.checker import Fixed
from ruledeck.check.declarations import cells
from ruledeck.check.declarations.entries import Declarations, Entry, PrintedValue
from ruledeck.check.scope import Scope, article, unknown
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic, did_you_mean, nearest
from ruledeck.syntax import nodes


def prepare(declarations: Declarations) -> None:
    """Queues each default and `shown as`, to be checked when it is first needed."""
    pending = declarations.checker.pending
    for scope, field, written in declarations.defaults:
        pending[field] = partial(_default, scope, field, written)
    for scope, type, shown, line in declarations.shown:
        pending[shown] = partial(_shown_as, scope, type, shown, line)


def _default(scope: Scope, field: model.Field, node: nodes.Field) -> None:
    if node.default:
        field.default = expressions.closed(scope, node.default, field.type, Fixed.FIELD_DEFAULT)


def _shown_as(scope: Scope, type: t.Type, shown: model.Def, node: nodes.ShownAs) -> None:
    scope = scope.fresh(node.span)
    scope.provide("this", type)
    shown.parameters = [model.Parameter("this", node.span, type)]
    shown.value = expressions.expect(scope, node.text, t.TEXT)
    shown.size = scope.body.size
    if isinstance(type, t.RecordType) and not t.may_hold_pieces(type):
        scope.checker.constants.append((Fixed.RECORD_TEXT, shown.value))


def check_enum(declarations: Declarations, entry: Entry, node: nodes.Enum) -> None:
    """Makes each field a def that looks its member up in a list of values."""
    enum = entry.made[0]
    assert isinstance(enum, t.EnumType)
    defaults = {field.name.text: field.default for field in node.fields}
    parameters = []
    for name, field in enum.fields.items():
        written = defaults[name]
        default = expressions.closed(entry.scope, written, field.returns) if written else None
        parameters.append(model.Parameter(name, field.span, field.returns, default))
    members = declarations.enum_members[enum]
    for scope, member in members:
        for named in (argument.name for argument in member.arguments if argument.name):
            scope.note_use(enum.fields.get(named.text), named)
    rows = [_member_values(scope, enum, member, parameters) for scope, member in members]
    for field, column in zip(enum.fields.values(), zip(*rows, strict=True), strict=True):
        values = ir.MakeList(field.span, t.ListType(field.returns), column)
        position = ir.Local(field.span, enum, 0)  # a member is its own position
        field.value = primitive(field.span, field.returns, "item", values, position)


def _member_values(
    scope: Scope, enum: t.EnumType, member: nodes.EnumMember, parameters: list[model.Parameter]
) -> list[ir.Expr]:
    scope = scope.fresh(member.span)
    if member.ability:
        parameters = _with_ability(scope, enum, member.ability, parameters)
    call = nodes.Call(member.span, member.name, member.arguments)
    values, _ = calls.arguments(scope, call, parameters)
    scope.checker.constants += [(Fixed.PRINTED, value) for value in values]
    size = scope.body.size
    return [ir.Closed(value.span, value.type, value, size) if size else value for value in values]


def _with_ability(
    scope: Scope, enum: t.EnumType, node: nodes.Routine, parameters: list[model.Parameter]
) -> list[model.Parameter]:
    """The enum's fields, with this action as the default of the first that holds an ability."""
    field = next((each for each in parameters if t.present(each.type) is t.ABILITY), None)
    if field is None:
        message = f"{enum} has no field for this action to fill"
        scope.error("misplaced", message, node.name.span, f"write `enum {enum}(ability: Ability):`")
        return parameters
    filled = evolve(field, default=abilities.member_ability(scope, enum, node))
    return [filled if each is field else each for each in parameters]


def _under_alias(card: model.Card, printed: PrintedValue) -> PrintedValue:
    """The value, filed under its field's alias if a variant has hidden that field."""
    field = printed.scope.printed_fields(card.kind).get(printed.field)
    return printed._replace(field=field.name) if field else printed


def check_values(declarations: Declarations, card: model.Card) -> None:
    entry = declarations.of[card]
    fields = model.printed_fields(card.kind)
    types = {field.name: field.type for field in fields} | {"text": t.TEXT, "copies": t.INT}
    given = entry.printed
    if declarations.checker.hidden_members:
        given = [_under_alias(card, printed) for printed in given]
    in_force = {printed.field: printed.value for printed in given}
    card.cells = {name: value for name, value in in_force.items() if isinstance(value, nodes.Cell)}
    for name, span, value, scope in given:
        is_ability = t.present(types.get(name, t.ERROR)) is t.ABILITY
        if name not in types:
            fix = did_you_mean(name, types)
            if isinstance(value, nodes.Cell):
                fix = "leave this cell empty"
            message = f"{article(card.kind)} has no printed `{name}`"
            found = Diagnostic("unknown-field", message, span, fix)
            scope.checker.report_unknown((f".{name}", fix), found)
            card.values[nearest(name, types.keys() - card.values.keys()) or name] = unknown(span)
        elif isinstance(value, nodes.Routine) or (is_ability and isinstance(value, nodes.Cell)):
            if value is in_force[name]:
                card.values[name] = abilities.ability(scope, card, name, value)
        elif isinstance(value, nodes.Cell):
            card.values[name] = cells.cell(scope, value, types[name], name)
        elif is_ability and effects.is_effect(scope, value):
            fix = f"write `action {name}: {value.span.text}`"
            card.values[name] = scope.error("impure", "an ability's steps are a block", span, fix)
        else:
            card.values[name] = expressions.closed(scope, value, types[name], Fixed.PRINTED)
    copies = card.values.setdefault("copies", ir.Const(card.span, t.INT, 1))
    if isinstance(copies, ir.Const) and copies.type is t.INT and copies.value < 0:
        entry.scope.error("bad-cell", "a card cannot have fewer than 0 copies", copies.span)
    card.values.setdefault("text", ir.Const(card.span, t.TEXT, ""))
    for field in fields:
        declarations.checker.resolve(field)
        if field.name not in card.values and field.default is None:
            fix = f"give it one, or give the field a default at {field.span}"
            found = Diagnostic(
                "missing-field", f'"{card.name}" has no `{field.name}`', card.span, fix
            )
            declarations.checker.report_shared(field, found)
        card.values.setdefault(field.name, field.default or unknown(card.span))
