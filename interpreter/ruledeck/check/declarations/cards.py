"""Declares cards, written one at a time or as tables, and collects their printed values."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from ruledeck.check.declarations import cells, gained_fields
from ruledeck.check.declarations.entries import Declarations, Entry, PrintedValue, title
from ruledeck.check.declarations.names import declare_inside
from ruledeck.check.declarations.types import BUILT_IN_COLUMNS
from ruledeck.check.load.files import TABLES, beside
from ruledeck.check.load.layers import Layer
from ruledeck.check.scope import Scope, article
from ruledeck.check.symbols import Declared, Sort, Symbol, name_span, part_of
from ruledeck.errors import CheckError, UsageError
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic, Mistake, Source, Span, did_you_mean
from ruledeck.syntax import nodes
from ruledeck.tables import OTHER_HEADINGS, Row, inline_table, is_tick, read_table, rows_from_header


def declare(declarations: Declarations, entry: Entry, node: nodes.Card | nodes.Cards) -> None:
    scope = entry.scope
    if node.kind is None:
        scope.error("misplaced", "a new card needs a kind", node.span, "or write `extend card`")
        return
    kind = scope.find(node.kind, t.Kind, "kind")
    made: list[Declared] = []
    if kind is None:
        declarations.checker.incomplete = True
    elif isinstance(node, nodes.Cards):
        for row in _rows(declarations, scope, node, kind):
            made += _from_row(declarations, entry, row, kind)
    else:
        card = model.Card(title(node.name), node.span, kind)
        if _add(declarations, entry, card, name_span(node.name)):
            _fill(declarations, entry, card, node)
            made.append(card)
    declarations.note_amendment("add", entry, node.span, made)


def replace(declarations: Declarations, entry: Entry, card: model.Card, node: nodes.Card) -> None:
    declarations.of[card].printed.clear()
    declarations.of[card].removed = False
    card.removed = False
    dropped = _drop_rules_inside(declarations, card)
    card.span = node.span
    if node.kind:
        card.kind = entry.scope.find(node.kind, t.Kind, "kind") or card.kind
    _fill(declarations, entry, card, node)
    for layer, action in dropped:  # the rules that name an action now mean its successor, if any
        layer.names.setdefault(action.name, entry.scope.layer.names.get(action.name, action))
    declarations.note_amendment("replace", entry, entry.node.span, [card])


def _drop_rules_inside(
    declarations: Declarations, card: model.Card
) -> list[tuple[Layer, model.Routine]]:
    """Removes the card's hooks and actions. Gives each action, and the layer that named it."""
    former = model.Card(card.name, card.span, card.kind)  # no piece is ever made from it
    dropped = []
    for inner in [entry for entry in declarations.entries if entry.bearer is card]:
        inner.removed = True
        inner.bearer = former
        for action in (made for made in inner.made if isinstance(made, model.Routine)):
            action.removed = True
            for _, scope in inner.versions:
                if scope.layer.names.pop(action.name, None):
                    dropped.append((scope.layer, action))
    for entries in declarations.labelled.values():
        entries[:] = [other for other in entries if other.bearer is not former]
    return dropped


def extend(declarations: Declarations, entry: Entry, card: model.Card, node: nodes.Card) -> None:
    if node.kind:
        kind = entry.scope.lookup(node.kind.text)
        entry.scope.note_use(kind, node.kind)
        if kind is not card.kind:
            fix = "write `replace card` to change its kind"
            message = f'"{card.name}" is {article(card.kind)}'
            entry.scope.error("misplaced", message, node.kind.span, fix)
    _fill(declarations, entry, card, node)
    if node.copies or any(printed_by(entry.scope, card, member) for member in node.members):
        declarations.note_amendment("extend", entry, entry.node.span, [card])


def _add(declarations: Declarations, entry: Entry, card: model.Card, name: Span) -> bool:
    """False, once reported, if the card's name is taken."""
    if first := declarations.rules.cards.get(card.name):
        message = f'there is already a card called "{card.name}", at {first.span}'
        fix = "rename one, give it more `copies`, or change it with `extend card`"
        entry.scope.error("duplicate", message, card.span, fix)
        return False
    declarations.rules.cards[card.name] = card
    declarations.of[card] = Entry(entry.node, entry.scope, entry.position, [card])
    declarations.checker.symbols.define(
        card, Symbol(card.name, Sort.CARD, name, card.span, rule=card)
    )
    return True


def _fill(declarations: Declarations, entry: Entry, card: model.Card, node: nodes.Card) -> None:
    scope = entry.scope
    values = [PrintedValue("copies", node.span, node.copies, scope)] if node.copies else []
    for member in node.members:
        printed = printed_by(entry.scope, card, member)
        if printed is None:
            declare_inside(declarations, entry, card, member)
            continue
        name, value = printed
        if entry.conditions:
            fix = "move it out of the `with`, and test the condition in its steps"
            scope.error("misplaced", "what is printed cannot depend on a condition", name.span, fix)
        elif any(other.field == name.text for other in values):
            scope.error("duplicate", f"`{name.text}` is given twice", name.span)
        else:
            values.append(PrintedValue(name.text, name.span, value, scope))
            scope.note_use(scope.kind_members(card.kind).get(name.text), name)
    declarations.of[card].printed += values


def printed_by(
    scope: Scope, card: model.Card, member: nodes.Declaration
) -> tuple[nodes.Name, nodes.Expr | nodes.Routine] | None:
    """The field and value that a card's line gives. An action may fill an `Ability` field."""
    if isinstance(member, nodes.Printed):
        return member.name, member.value
    if isinstance(member, nodes.Routine) and member.word == "action":
        field = scope.printed_fields(card.kind).get(member.name.text)
        if field and t.present(field.type) is t.ABILITY:
            is_newer = scope.is_newer_field(card.kind, field)
            if not (is_newer and gained_fields.withholds_action(scope, member.name)):
                return member.name, member
    return None


def _family(rules: model.Rules, kind: t.Kind) -> list[t.Kind]:
    """The kind and its descendants."""
    return [other for other in rules.kinds if kind in other.lineage()]


def _rows(declarations: Declarations, scope: Scope, node: nodes.Cards, kind: t.Kind) -> list[Row]:
    checker = declarations.checker
    family = _family(checker.rules, kind)
    fields = [each for other in family for each in scope.printed_fields(other).items()]
    columns = [*BUILT_IN_COLUMNS, *dict.fromkeys(name for name, _ in fields)]
    needed = {name: f for name, f in scope.printed_fields(kind).items() if not f.has_default}
    required = ["name", *needed]
    synonyms = {} if cells.reads_literally(scope) else OTHER_HEADINGS
    try:
        if node.path is None:
            checker.tables.append(lambda: node.rows)
            read = partial(inline_table, node.rows)
        else:
            source = checker.files.read(beside(node.span.source.name, title(node.path)), TABLES)
            checker.symbols.link(node.path, source)
            declarations.rules.origins[source.name] = scope.layer.origin
            checker.tables.append(partial(_cells_of, source, columns, synonyms))
            read = partial(read_table, source)
        withheld = gained_fields.withheld_columns(scope, family, checker.tables[-1])
        rows, diagnostics = read([c for c in columns if c not in withheld], required, synonyms)
        diagnostics = gained_fields.explained(diagnostics, withheld)
    except UsageError as error:
        scope.error("unreadable-file", str(error), (node.path or node).span)
        rows, diagnostics = [], []
        checker.incomplete = True
    except CheckError as error:
        rows, diagnostics = [], list(error.diagnostics)
    narrower = {name for name, _ in fields} - scope.kind_members(kind).keys()
    if lacking := _lack_of_kinds(rows, kind, narrower):
        rows, diagnostics = [], [*diagnostics, lacking]
    if checker.may_lack_kinds:
        diagnostics = [found for found in diagnostics if found.code != "unknown-column"]
    checker.report(diagnostics)
    checker.incomplete |= any(found.severity == "error" for found in diagnostics)
    for name, field in fields:
        if rows and (heading := rows[0].headings.get(name)):
            checker.symbols.use(field, part_of(heading.span, heading.text))
    for name, field in needed.items():
        if field.type is t.BOOL:
            _fill_unticked(rows, name)
    return rows


def _cells_of(
    source: Source, columns: list[str], synonyms: Mapping[str, tuple[str, ...]]
) -> list[tuple[nodes.Cell, ...]]:
    """The table as it is written, from its header on; empty if that cannot be told."""
    try:
        return rows_from_header(source, columns, synonyms) or []
    except Mistake:
        return []


def _lack_of_kinds(rows: list[Row], kind: t.Kind, narrower: set[str]) -> Diagnostic | None:
    """The error, if cells fill fields that only a narrower kind has, and none says which kind."""
    if not rows or "kind" in rows[0].headings:
        return None
    column = next((column for row in rows for column in row.cells if column in narrower), None)
    if column is None:
        return None
    fix = f"add it, since {article(kind)} has no `{column}`; or name the cards' kind after `cards`"
    span = rows[0].headings[column].span
    return Diagnostic("missing-column", "there is no `kind` column", span, fix)


def _fill_unticked(rows: list[Row], column: str) -> None:
    """In a column that holds only ticks such as `x`, an empty cell means no."""
    filled = [row.cells[column].text for row in rows if column in row.cells]
    if filled and all(map(is_tick, filled)):
        for row in rows:
            row.cells.setdefault(column, nodes.Cell(row.span, "no"))


def _from_row(declarations: Declarations, entry: Entry, row: Row, kind: t.Kind) -> list[model.Card]:
    scope, found = entry.scope, dict(row.cells)
    name, written_kind = found.pop("name", None), found.pop("kind", None)
    if name is None:
        scope.error("bad-cell", "this row has no `name`", row.span, "every card needs one")
        scope.checker.incomplete = True
        return []
    if written_kind:
        family: dict[str, t.Kind] = {}
        for other in _family(declarations.rules, kind):
            if other.name not in family or scope.lookup(other.name) is other:
                family[other.name] = other
        match = cells.loosely(written_kind.text, family)
        if match is None:
            message = f"`{written_kind.text}` is not a kind of {kind}"
            fix = did_you_mean(written_kind.text, family)
            if not scope.checker.may_lack_kinds:
                problem = Diagnostic("bad-cell", message, written_kind.span, fix)
                scope.checker.report_shared(written_kind.text, problem)
            declarations.checker.incomplete = True
            return []
        kind = match
        scope.checker.used.add(kind)
        scope.checker.symbols.use(kind, part_of(written_kind.span, written_kind.text))
    card = model.Card(name.text, row.span, kind)
    if not _add(declarations, entry, card, part_of(name.span, name.text)):
        return []
    declarations.of[card].printed += [
        PrintedValue(column, cell.span, cell, scope) for column, cell in found.items()
    ]
    return [card]
