"""Nodes for declarations. Each function is named after its rule in the grammar."""

from __future__ import annotations

import re
from typing import Literal

from ruledeck.source import Mistake, Span
from ruledeck.syntax import nodes as n
from ruledeck.syntax.builders.expressions import first_word, whole

_Members = tuple[n.Declaration, ...]
_Parameters = tuple[n.Parameter, ...]
_Clauses = tuple[n.Clause, ...]

_CELL = re.compile(r"\|((?:\\\||[^|])*)")
_ROW_COMMENT = re.compile(r"\s*(#+(?:\s.*)?)")
_HOOK_WORDS: dict[str, Literal["before", "after", "instead", "modify"]] = {
    "before": "before",
    "after": "after",
    "instead of": "instead",
    "modify": "modify",
}


def file(span: Span, *declarations: n.Declaration) -> _Members:
    for declaration in declarations:
        made = declaration.declaration if isinstance(declaration, n.Replace) else declaration
        if isinstance(made, n.Card) and made.kind is None:
            name = made.name.span.text
            raise Mistake(
                "missing-kind",
                "a card must say what kind it is",
                made.name.span,
                f"write `card {name}: Kind`, or `extend card {name}:` to add to a card",
            )
    return declarations


def version(span: Span, number: n.Constant) -> n.Version:
    return n.Version(span, whole(number))


def player_range(span: Span, least: n.Constant, most: n.Constant | None) -> n.Players:
    return n.Players(span, whole(least), whole(most or least), ())


def player_names(span: Span, names: tuple[n.Name, ...]) -> n.Players:
    return n.Players(span, len(names), len(names), names)


def setup(
    span: Span, label: n.Name | None, reason: n.String, clauses: _Clauses | None, condition: n.Expr
) -> n.Setup:
    return n.Setup(span, n.Require(span, label, reason, condition), clauses or ())


def var(
    span: Span,
    name: n.Name,
    annotation: n.TypeName | None,
    visibility: n.Visibility | None,
    quiet: str | None,
    bounds: tuple[n.Expr, n.Expr] | None,
    domain: n.Expr | None,
    initial: n.Expr,
    resets: tuple[n.Moment, ...] | None,
) -> n.Var:
    is_quiet = quiet is not None
    return n.Var(
        span, name, annotation, visibility, is_quiet, bounds, domain, initial, resets or ()
    )


def zone(
    span: Span,
    name: n.Name,
    keys: n.Expr | None,
    kind: n.Name,
    visibility: n.Visibility | None,
    quiet: str | None,
    initial: n.Expr | None,
) -> n.Zone:
    return n.Zone(span, name, keys, kind, visibility, quiet is not None, initial)


def enum(span: Span, name: n.Name, fields: _Parameters, *lines: tuple[n.EnumMember, ...]) -> n.Enum:
    return n.Enum(span, name, fields, tuple(member for line in lines for member in line))


def enum_member(
    span: Span, name: n.Name, arguments: tuple[n.Argument, ...] | None, label: n.String | None
) -> n.EnumMember:
    return n.EnumMember(span, name, arguments or (), label)


def enum_action(
    span: Span, _word: str, name: n.Name, listed: _Parameters, body: n.Block
) -> tuple[n.EnumMember]:
    action = n.Routine(span, "action", name, listed, None, (), body)
    return (n.EnumMember(span, name, (), None, action),)


def field(
    span: Span, name: n.Name, type: n.TypeName, quiet: str | None, default: n.Expr | None
) -> n.Field:
    return n.Field(span, name, type, quiet is not None, default)


def with_group(span: Span, condition: n.Expr, *members: n.Declaration) -> n.WithGroup:
    return n.WithGroup(span, condition, members)


def target(
    span: Span, your: str | None, name: n.Name, patterns: tuple[n.Pattern, ...] | None
) -> n.Target:
    return n.Target(span, name, patterns, your is not None)


def card(
    span: Span, name: n.String, kind: n.Name, copies: n.Expr | None, members: _Members | None
) -> n.Card:
    return n.Card(span, name, kind, copies, members or ())


def card_without_kind(span: Span, name: n.String, members: _Members) -> n.Card:
    return n.Card(span, name, None, None, members)


def cards_from(span: Span, kind: n.Name, path: n.String) -> n.Cards:
    return n.Cards(span, kind, path, ())


def cards_inline(span: Span, kind: n.Name, *rows: tuple[n.Cell, ...]) -> n.Cards:
    return n.Cards(span, kind, None, tuple(cells for cells in rows if not is_separator(cells)))


def row(span: Span, text: str) -> tuple[n.Cell, ...]:
    pieces = list(_CELL.finditer(text, 0, row_comment_start(text)))
    if len(pieces) > 1 and not pieces[-1][1].strip():
        pieces.pop()
    cells = []
    for piece in pieces:
        content = piece[1].strip()
        column = span.column + piece.start(1) + piece[1].find(content)
        place = Span(span.source, span.line, column, span.line, column + len(content))
        cells.append(n.Cell(place, content.replace("\\|", "|")))
    return tuple(cells)


def row_comment_start(text: str) -> int:
    """The offset of the comment after a row's last bar, or the row's length if it has none."""
    *cells, last = _CELL.finditer(text)
    comment = _ROW_COMMENT.fullmatch(text, last.start(1))
    return comment.start(1) if cells and comment else len(text)


def is_separator(cells: tuple[n.Cell, ...]) -> bool:
    return all(re.fullmatch(r":?-[-+]*:?", cell.text) for cell in cells)


def parameters(span: Span, listed: _Parameters | None) -> _Parameters:
    return listed or ()


def drawn_parameter(
    span: Span, name: n.Name, annotation: n.TypeName | None, source: n.Expr, guard: n.Expr | None
) -> n.Parameter:
    return n.Parameter(span, name, annotation, None, source, guard)


def returned(span: Span, value: n.Expr) -> n.Block:
    return (n.Return(value.span, value),)


def _value_body(body: n.Block) -> n.Block:
    """A body that is one expression returns it."""
    match body:
        case (n.Do(span=span, value=value),):
            return returned(span, value)
        case (n.Word(span=span, word=word),):
            return returned(span, n.Name(span, word))
    return body


def def_(
    span: Span, name: n.Name, listed: _Parameters, returns: n.TypeName | None, body: n.Block
) -> n.Def:
    match body:
        case (n.Assign(target=n.Name() as written),) if written.span.line == name.span.line:
            raise Mistake(
                "missing-arrow",
                "a def's type follows an arrow, not a colon",
                written.span,
                f"write `-> {written.text} =`",
            )
    return n.Def(span, name, listed, returns, _value_body(body))


def routine(
    span: Span,
    word: Literal["to", "phase", "action"],
    name: n.Name,
    listed: _Parameters,
    returns: n.TypeName | None,
    tags: tuple[n.Name, ...] | None,
    body: n.Block,
) -> n.Routine:
    if tags and word != "action":
        raise Mistake(
            "misplaced-tag",
            "only an action can have tags",
            tags[0].span,
            f"declare it with `action {name.text}`, or drop `is {tags[0].text}`",
        )
    return n.Routine(span, word, name, listed, returns, tags or (), body)


def play(span: Span, body: n.Block) -> n.Routine:
    return n.Routine(span, "play", n.Name(first_word(span, "play"), "play"), (), None, (), body)


def priority(span: Span, minus: str | None, number: n.Constant | None) -> int:
    size = whole(number) if number else 0
    return -size if minus else size


def hook(
    span: Span,
    word: str,
    targets: tuple[n.Target, ...],
    guard: n.Expr | None,
    label: n.Name | None,
    order: int,
    body: n.Block,
) -> n.Hook:
    body = _value_body(body) if word == "modify" else body
    return n.Hook(span, _HOOK_WORDS[word], targets, guard, label, order, body)


def whenever(
    span: Span,
    name: n.String,
    clauses: _Clauses | None,
    becomes: str | None,
    order: int,
    body: n.Block,
) -> n.Whenever:
    return n.Whenever(span, name, clauses or (), becomes is not None, order, body)


def invariant(
    span: Span, name: n.String, clauses: _Clauses | None, condition: n.Expr
) -> n.Invariant:
    return n.Invariant(span, name, clauses or (), condition)


def bot(span: Span, name: n.Name, *lines: n.Preference | n.Name) -> n.Bot:
    for line in lines[:-1]:
        if isinstance(line, n.Name):
            message = "`otherwise` is a bot's last line"
            raise Mistake("misplaced", message, line.span, "move it to the end")
    preferences = tuple(line for line in lines if isinstance(line, n.Preference))
    return n.Bot(span, name, preferences, lines[-1] if isinstance(lines[-1], n.Name) else None)


def move_pattern(span: Span, head: n.PatternWord, *words: n.PatternWord) -> n.MovePattern:
    return n.MovePattern(span, head, words)


game_header = n.GameHeader
variant_header = n.VariantHeader
use = n.Use
option = n.Option
set_option = n.Set
tag = n.Tag
moment = n.Moment
printed = n.Printed
shown_as = n.ShownAs
while_group = n.WhileGroup
record = n.Record
kind = n.Kind
each_player = n.EachPlayer
visibility = n.Visibility
parameter = n.Parameter
pattern = n.Pattern
restrict = n.Restrict
waive = n.Waive
show = n.Show
measure = n.Measure
preference = n.Preference
test = n.Test
replace = n.Replace
extend = n.Extend
remove = n.Remove
changes = n.Changes
