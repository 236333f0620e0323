"""Turns a `together` block into steps that only list its moves, and one that makes them all."""

from __future__ import annotations

from ruledeck.check.bodies.inference.convert import primitive
from ruledeck.check.scope import Scope
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span

_MOVES = t.ListType(t.VOID)


def lowered(scope: Scope, span: Span, body: ir.Block) -> list[ir.Statement]:
    listed = ir.Local(span, _MOVES, scope.slot())
    cursor = scope.slot()
    scope.slot()  # the one after the cursor holds the moves that replacements leave
    rules = scope.checker.rules
    if not rules.moves_together:
        rules.moves_together = True
        rules.move.size += 1  # for the stage that a call is made for

    def only_listing(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Move):
            return ir.SetLocal(node.span, listed.slot, _with_move(listed, node))
        is_settle = isinstance(node, ir.Word) and node.word == "settle"
        is_harmless = isinstance(node, ir.SetLocal | ir.If | ir.For | ir.Word) and not is_settle
        if isinstance(node, ir.Statement) and not is_harmless:
            message = "`together` holds only `move` steps, with `for`, `if` and `let`"
            scope.error("misplaced", message, node.span, "put this step before or after the block")
        return node

    return [
        ir.SetLocal(span, listed.slot, ir.Const(span, _MOVES, ())),
        *(ir.rewritten(node, only_listing) for node in body),
        ir.MoveTogether(span, listed, cursor),
    ]


def _with_move(listed: ir.Expr, node: ir.Move) -> ir.Expr:
    span, pieces = node.span, node.what
    if not isinstance(pieces.type, t.ListType):
        pieces = ir.MakeList(span, t.ListType(pieces.type), (pieces,))
    move = ir.MakeList(span, t.VOID, (pieces, node.zone, ir.Const(span, t.BOOL, node.to_bottom)))
    return primitive(span, _MOVES, "concatenate", listed, ir.MakeList(span, _MOVES, (move,)))
