"""Builds the declared types: enums, records and kinds, with what variants add to them."""

from __future__ import annotations

from ruledeck import limits
from ruledeck.check.declarations import hiding
from ruledeck.check.declarations.entries import Declarations, Entry, title
from ruledeck.check.declarations.names import declare_inside, declare_resets, new_place
from ruledeck.check.scope import Scope
from ruledeck.check.symbols import Role, Sort, Symbol, sort_of
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import nearest
from ruledeck.syntax import nodes

BUILT_IN_COLUMNS = (
    "name",
    "copies",
    "text",
    "kind",
)  # of a card table, so no field has these names


def build_types(declarations: Declarations) -> None:
    rules = declarations.rules
    _set_parents(declarations)
    parts = [
        (made, entry)
        for entry in declarations.entries
        for made in entry.made
        if isinstance(made, t.EnumType | t.RecordType | t.Kind)
    ]
    parts += _extensions(declarations)
    hiding.hide_members(declarations, parts)
    for type, entry in parts:
        match type, entry.node:
            case t.EnumType() as enum, nodes.Enum(fields=fields, members=members):
                for written in fields:
                    _add_enum_field(declarations, entry, enum, written)
                for member in members:
                    _add_member(entry.scope, enum, member)
                    declarations.enum_members.setdefault(enum, []).append((entry.scope, member))
            case t.RecordType() as record, nodes.Record(members=lines):
                for line in lines:
                    _add_to_record(declarations, entry, record, line)
            case t.Kind() as kind, nodes.Kind(members=lines):
                for line in lines:
                    _add_to_kind(declarations, entry, kind, line)
    for kind in rules.kinds:
        inherited = kind.parent.members() if kind.parent else {}
        for name in [name for name in kind.own if name in inherited]:
            message = f"{kind} already has `{name}`, from {inherited[name].span}"
            declarations.checker.error("duplicate", message, kind.own.pop(name).span)
    for kind in [rules.piece, *rules.kinds]:
        for index, field in enumerate(model.printed_fields(kind)):
            field.index = index


def _set_parents(declarations: Declarations) -> None:
    # How many generations lie below each kind, as a child may be declared before its parent.
    heights: dict[t.Kind, int] = {}
    for kind in declarations.rules.kinds:
        entry = declarations.of[kind]
        kind.parent = declarations.rules.piece
        written = entry.node.parent if isinstance(entry.node, nodes.Kind) else None
        parent = entry.scope.find(written, t.Kind, "kind") if written else None
        if written is None:
            continue
        parent = parent or _likely_parent(entry.scope, kind, written)
        if parent is None:
            declarations.checker.incomplete = True  # its inherited fields are lost
            declarations.checker.may_lack_kinds = True
            continue
        ancestors, height = parent.lineage(), heights.get(kind, 0)
        if kind in ancestors or len(ancestors) + height > limits.TREE_DEPTH:
            entry.scope.error("circular", f"{kind} cannot be a kind of itself", written.span)
            continue
        kind.parent = parent
        for below, ancestor in enumerate(reversed(ancestors), height + 1):
            heights[ancestor] = max(heights.get(ancestor, 0), below)


def _likely_parent(scope: Scope, kind: t.Kind, misspelt: nodes.Name) -> t.Kind | None:
    """The kind that the error suggests, so that the rest is checked as the author meant it."""
    name = nearest(misspelt.text, [name for name in scope.declared(t.Kind) if name != kind.name])
    meant = scope.lookup(name) if name else None
    return meant if isinstance(meant, t.Kind) and kind not in meant.lineage() else None


def _extensions(
    declarations: Declarations,
) -> list[tuple[t.EnumType | t.RecordType | t.Kind, Entry]]:
    """Each `extend kind` and `extend enum`, with the type that it extends."""
    found: list[tuple[t.EnumType | t.RecordType | t.Kind, Entry]] = []
    for entry in declarations.deferred:
        scope = entry.scope
        type: t.Kind | t.EnumType | None
        node = entry.node.declaration if isinstance(entry.node, nodes.Extend) else None
        if isinstance(node, nodes.Kind):
            if node.parent:
                scope.error("misplaced", "`extend` cannot change a parent", node.parent.span)
            type = scope.find(node.name, t.Kind, "kind", Role.AMENDMENT)
        elif isinstance(node, nodes.Enum):
            type = scope.find(node.name, t.EnumType, "enum", Role.AMENDMENT)
        else:
            continue
        if type:
            found.append((type, Entry(node, scope, entry.position, conditions=entry.conditions)))
    return found


def _add_enum_field(
    declarations: Declarations, entry: Entry, enum: t.EnumType, node: nodes.Parameter
) -> None:
    scope, name = entry.scope, node.name.text
    if not entry.made:
        scope.error("misplaced", "`extend enum` adds only members", node.span)
    elif node.type is None or node.source:
        scope.error("bad-parameter", f"`{name}` needs a type", node.span, f"write `{name}: Int`")
    elif name in enum.fields:
        scope.error("duplicate", f"{enum} already has `{name}`", node.name.span)
    else:
        this = model.Parameter("this", node.span, enum)
        type = scope.written_type(node.type, generic=False)
        field = enum.fields[name] = model.Def(f"{enum}.{name}", node.span, [this], type, size=1)
        declarations.rules.defs.append(field)
        symbol = Symbol(name, Sort.FIELD, node.name.span, node.span, type=type, owner=enum)
        scope.checker.symbols.define(field, symbol)


def _add_member(scope: Scope, enum: t.EnumType, node: nodes.EnumMember) -> None:
    name = node.name.text
    if name in enum.members:
        scope.error("duplicate", f"{enum} already has `{name}`", node.span)
        return
    member = enum.members[name] = t.Member(len(enum.members))
    member.name = name
    member.enum = enum
    member.label = title(node.label) if node.label else name
    scope.checker.members.setdefault(name, []).append((member, scope.layer))
    symbol = Symbol(name, Sort.MEMBER, node.name.span, node.span, type=enum, owner=enum)
    scope.checker.symbols.define((enum, name), symbol)


def _add_to_record(
    declarations: Declarations, outer: Entry, record: t.RecordType, node: nodes.Declaration
) -> None:
    scope = outer.scope
    if isinstance(node, nodes.ShownAs):
        _add_shown_as(declarations, scope, record, node)
    elif not isinstance(node, nodes.Field):
        fix = "only a `kind` has variables, zones and hooks"
        scope.error("misplaced", "a record holds only fields and `shown as`", node.span, fix)
    elif node.name.text in record.fields:
        scope.error("duplicate", f"{record} already has `{node.name.text}`", node.name.span)
    else:
        field = _new_field(declarations, outer, record, node)
        field.index = len(record.fields)
        record.fields[field.name] = field


def _add_to_kind(
    declarations: Declarations, outer: Entry, kind: t.Kind, node: nodes.Declaration
) -> None:
    scope = outer.scope
    if isinstance(node, nodes.ShownAs):
        _add_shown_as(declarations, scope, kind, node)
    elif not isinstance(node, nodes.Field | nodes.Var | nodes.Zone):
        declare_inside(declarations, outer, kind, node)
    elif node.name.text in kind.own:
        scope.error("duplicate", f"{kind} already has `{node.name.text}`", node.name.span)
    elif node.name.text in BUILT_IN_COLUMNS:
        message = f"every card already has a `{node.name.text}`"
        scope.error("duplicate", message, node.name.span, "remove this line, or pick another name")
    elif isinstance(node, nodes.Field):
        kind.own[node.name.text] = _new_field(declarations, outer, kind, node)
    else:
        place = kind.own[node.name.text] = new_place(node, kind)
        declarations.rules.places.append(place)
        entry = Entry(node, scope, outer.position, [place])
        declarations.entries.append(entry)
        declarations.of[place] = entry
        declarations.note_amendment("add", entry, node.span, entry.made)
        declare_resets(declarations, entry)
        symbol = Symbol(
            place.name, sort_of(place), node.name.span, node.span, owner=kind, rule=place
        )
        scope.checker.symbols.define(place, symbol)


def _new_field(
    declarations: Declarations, outer: Entry, owner: t.Type, node: nodes.Field
) -> model.Field:
    scope, name = outer.scope, node.name.text
    type = scope.written_type(node.type, generic=False)
    field = model.Field(name, node.span, type, has_default=node.default is not None)
    field.is_added = not outer.made
    field.quiet = node.quiet
    declarations.defaults.append((scope, field, node))
    symbol = Symbol(name, Sort.FIELD, node.name.span, node.span, owner=owner, rule=field)
    scope.checker.symbols.define(field, symbol)
    return field


def _add_shown_as(
    declarations: Declarations, scope: Scope, type: t.Kind | t.RecordType, node: nodes.ShownAs
) -> None:
    type.shown = model.Def(f"shown as of {type}", node.span, returns=t.TEXT)
    declarations.shown.append((scope, type, type.shown, node))
