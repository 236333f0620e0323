"""Card definitions, written one at a time or as tables, and their printed values."""

from __future__ import annotations

from ruledeck.check.declarations import cells
from ruledeck.check.declarations.entries import Declarations, Entry, title
from ruledeck.check.load.files import TABLES, beside
from ruledeck.check.scope import Scope
from ruledeck.errors import CheckError, UsageError
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import Span, did_you_mean
from ruledeck.syntax import nodes
from ruledeck.tables import Row, inline_table, read_table

# A card's entry lists its written values as extensions, so that the last of each name wins.
Written = tuple[str, Span, nodes.Expr | nodes.Cell]


def declare(declarations: Declarations, entry: Entry) -> None:
    node, scope = entry.node, entry.scope
    if node.kind is None:
        scope.error("misplaced", "a new card needs a kind", node.span, "or write `extend card`")
        return
    kind = scope.find(node.kind, t.Kind, "kind")
    made: list[model.Card] = []
    if kind is None:
        declarations.checker.incomplete = True
    elif isinstance(node, nodes.Cards):
        for row in _rows(declarations, scope, node, kind):
            made += _from_row(declarations, entry, row, kind)
    elif card := _new(declarations, entry, title(node.name), node.span, kind):
        _fill(declarations, entry, card, node)
        made.append(card)
    declarations.note("add", entry, node.span, made)


def replace(declarations: Declarations, entry: Entry, card: model.Card, node: nodes.Card) -> None:
    declarations.of[card].extensions.clear()
    declarations.of[card].removed = card.removed = False
    former = model.Card(card.name, card.span, card.kind)  # no piece is ever made from it
    dropped = [borne for borne in declarations.entries if borne.bearer is card]
    names = []
    for borne in dropped:
        borne.removed, borne.bearer = True, former
        for action in borne.made:
            action.removed = True
            for _, scope in (*borne.earlier, (None, borne.scope)):
                if scope.layer.names.pop(action.name, None):
                    names.append((scope.layer.names, action))
    for entries in declarations.labelled.values():
        entries[:] = [other for other in entries if other.bearer is not former]
    card.span = node.span
    card.kind = (node.kind and entry.scope.find(node.kind, t.Kind, "kind")) or card.kind
    _fill(declarations, entry, card, node)
    for known, action in names:  # the rules that name an action now mean its successor, if any
        known.setdefault(action.name, entry.scope.layer.names.get(action.name, action))
    declarations.note("replace", entry, entry.node.span, [card])


def extend(declarations: Declarations, entry: Entry, card: model.Card, node: nodes.Card) -> None:
    if node.kind and entry.scope.lookup(node.kind.text) is not card.kind:
        fix = "write `replace card` to change its kind"
        entry.scope.error("misplaced", f'"{card.name}" is a {card.kind}', node.kind.span, fix)
    _fill(declarations, entry, card, node)
    if node.copies or any(isinstance(member, nodes.Printed) for member in node.members):
        declarations.note("extend", entry, entry.node.span, [card])


def _new(
    declarations: Declarations, entry: Entry, name: str, span: Span, kind: t.Kind
) -> model.Card | None:
    if first := declarations.rules.cards.get(name):
        message = f'there is already a card called "{name}", at {first.span}'
        fix = "rename one, give it more `copies`, or change it with `extend card`"
        entry.scope.error("duplicate", message, span, fix)
        return None
    card = declarations.rules.cards[name] = model.Card(name, span, kind)
    declarations.of[card] = Entry(entry.node, entry.scope, entry.position, [card])
    return card


def _fill(declarations: Declarations, entry: Entry, card: model.Card, node: nodes.Card) -> None:
    written: list[Written] = [("copies", node.span, node.copies)] if node.copies else []
    for member in node.members:
        if not isinstance(member, nodes.Printed):
            declarations.borne(entry, card, member)
        elif any(name == member.name.text for name, _, _ in written):
            entry.scope.error("duplicate", f"`{member.name.text}` is given twice", member.name.span)
        else:
            written.append((member.name.text, member.name.span, member.value))
    declarations.of[card].extensions += [(value, entry.scope) for value in written]


def _rows(declarations: Declarations, scope: Scope, node: nodes.Cards, kind: t.Kind) -> list[Row]:
    checker = declarations.checker
    family = [other for other in declarations.rules.kinds if kind in other.lineage()]
    fields = {field.name: field for other in family for field in model.printed_fields(other)}
    columns = ["name", "copies", "text", "kind", *fields]
    required = ["name", *(f.name for f in model.printed_fields(kind) if not f.has_default)]
    try:
        if node.path is None:
            rows, diagnostics = inline_table(node.rows, columns, required)
        else:
            source = checker.files.read(beside(node.span.source.name, title(node.path)), TABLES)
            declarations.rules.origins[source.name] = scope.layer.origin
            rows, diagnostics = read_table(source, columns, required)
    except UsageError as error:
        scope.error("unreadable-file", str(error), (node.path or node).span)
        rows, diagnostics = [], []
        checker.incomplete = True
    except CheckError as error:
        rows, diagnostics = [], list(error.diagnostics)
    checker.report(diagnostics)
    checker.incomplete |= any(found.severity == "error" for found in diagnostics)
    return rows


def _from_row(declarations: Declarations, entry: Entry, row: Row, kind: t.Kind) -> list[model.Card]:
    scope, found = entry.scope, dict(row.cells)
    name, written_kind = found.pop("name", None), found.pop("kind", None)
    if name is None:
        scope.error("bad-cell", "this row has no `name`", row.span, "every card needs one")
        return []
    if written_kind:
        family = {k.name: k for k in declarations.rules.kinds if kind in k.lineage()}
        match = cells.loosely(written_kind.text, family)
        if match is None:
            message = f"`{written_kind.text}` is not a kind of {kind}"
            scope.error(
                "bad-cell", message, written_kind.span, did_you_mean(written_kind.text, family)
            )
            declarations.checker.incomplete = True
            return []
        kind = match
    card = _new(declarations, entry, name.text, row.span, kind)
    if card is None:
        return []
    written = [(column, cell.span, cell) for column, cell in found.items()]
    declarations.of[card].extensions += [(value, scope) for value in written]
    return [card]
