"""Builds the declared types: enums, records and kinds, with what variants add to them."""

from __future__ import annotations

from ruledeck import limits
from ruledeck.check.declarations.entries import Declarations, Entry, new_place, title
from ruledeck.check.scope import Scope
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.syntax import nodes

_RESERVED = ("name", "text", "copies", "kind")  # a card table's own columns


def build_types(declarations: Declarations) -> None:
    rules = declarations.rules
    for kind in rules.kinds:
        _adopt(declarations, kind)
    parts = [
        e
        for e in declarations.entries
        if isinstance(e.node, nodes.Enum | nodes.Record | nodes.Kind)
    ]
    typed = [(entry.made[0], entry) for entry in parts if entry.made]
    for entry in declarations.deferred:
        node = entry.node.declaration if isinstance(entry.node, nodes.Extend) else None
        if isinstance(node, nodes.Kind | nodes.Enum):
            sort = (t.Kind, "kind") if isinstance(node, nodes.Kind) else (t.EnumType, "enum")
            if isinstance(node, nodes.Kind) and node.parent:
                entry.scope.error("misplaced", "`extend` cannot change a parent", node.parent.span)
            if found := entry.scope.find(node.name, *sort):
                typed.append((found, Entry(node, entry.scope, entry.position)))
    for type, entry in typed:
        for member in entry.node.members:
            if isinstance(type, t.EnumType):
                _member(entry.scope, type, member)
            else:
                _part(declarations, entry, type, member)
    for kind in rules.kinds:
        inherited = kind.parent.members() if kind.parent else {}
        for name in [name for name in kind.own if name in inherited]:
            message = f"{kind} already has `{name}`, from {inherited[name].span}"
            declarations.checker.error("duplicate", message, kind.own.pop(name).span)
    for kind in [rules.piece, *rules.kinds]:
        for index, field in enumerate(model.printed_fields(kind)):
            field.index = index


def _adopt(declarations: Declarations, kind: t.Kind) -> None:
    entry = declarations.of[kind]
    written = entry.node.parent
    parent = written and entry.scope.find(written, t.Kind, "kind")
    if parent and (kind in parent.lineage() or len(parent.lineage()) > limits.TREE_DEPTH):
        entry.scope.error("circular", f"{kind} cannot be a kind of itself", written.span)
        parent = None
    kind.parent = parent or declarations.rules.piece


def _member(scope: Scope, enum: t.EnumType, node: nodes.EnumMember) -> None:
    name = node.name.text
    if name in enum.members:
        scope.error("duplicate", f"{enum} already has `{name}`", node.span)
        return
    member = enum.members[name] = t.Member(len(enum.members))
    member.name, member.enum = name, enum
    member.label = title(node.label) if node.label else name
    scope.checker.members.setdefault(name, []).append(member)


def _part(
    declarations: Declarations, outer: Entry, type: t.Kind | t.RecordType, node: nodes.Declaration
) -> None:
    scope = outer.scope
    if isinstance(node, nodes.ShownAs):
        type.shown = shown = model.Def(f"shown as of {type}", node.span, returns=t.TEXT)
        declarations.type_members.append((scope, type, shown, node))
        return
    if not isinstance(node, nodes.Field | nodes.Var | nodes.Zone) and isinstance(type, t.Kind):
        declarations.borne(outer, type, node)
        return
    if not isinstance(node, nodes.Field) and isinstance(type, t.RecordType):
        fix = "only a `kind` has variables, zones and hooks"
        scope.error("misplaced", "a record holds only fields and `shown as`", node.span, fix)
        return
    assert isinstance(node, nodes.Field | nodes.Var | nodes.Zone)
    name = node.name.text
    if name in (type.own if isinstance(type, t.Kind) else type.fields):
        scope.error("duplicate", f"{type} already has `{name}`", node.name.span)
    elif isinstance(type, t.Kind) and name in _RESERVED:
        message = f"every card already has a `{name}`"
        scope.error("duplicate", message, node.name.span, "remove this line, or pick another name")
    elif isinstance(node, nodes.Field):
        declared = scope.type(node.type, generic=False)
        field = model.Field(name, node.span, declared, has_default=node.default is not None)
        field.is_added = not outer.made
        declarations.type_members.append((scope, type, field, node))
        if isinstance(type, t.Kind):
            type.own[name] = field
        else:
            field.index = len(type.fields)
            type.fields[name] = field
    else:
        assert isinstance(type, t.Kind)
        place = new_place(node, type)
        assert isinstance(place, model.Var | model.Zone)
        type.own[name] = place
        declarations.rules.places.append(place)
        entry = Entry(node, scope, outer.position, [place])
        declarations.entries.append(entry)
        declarations.note("add", entry, node.span, entry.made)
