"""Spells out an `offer` or `pick` to a list of players, who all choose at once and unseen."""

from __future__ import annotations

from attrs import evolve

from ruledeck.check.scope import Scope
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

_MOVES = t.ListType(t.MOVE)


def lowered(scope: Scope, offer: ir.Offer) -> tuple[list[ir.Statement], ir.Expr]:
    """Each player picks in secret. An `offer` then shows and makes the moves, in the same order."""
    span = offer.span
    player = ir.Local(span, t.PLAYER, scope.slot())
    move = ir.Local(span, t.MOVE, offer.into)
    moves = ir.Local(span, _MOVES, scope.slot())
    longer = ir.Primitive(span, _MOVES, "concatenate", (moves, ir.MakeList(span, _MOVES, (move,))))
    pick = evolve(offer, player=player, only_pick=True, secret=True)
    statements = [
        ir.SetLocal(span, moves.slot, ir.MakeList(span, _MOVES, ())),
        _for(scope, player, offer.player, (pick, ir.SetLocal(span, moves.slot, longer))),
    ]
    if not offer.only_pick:
        statements.append(_for(scope, move, moves, _resolution(move)))
    return statements, moves


def _for(scope: Scope, item: ir.Local, source: ir.Expr, body: ir.Block) -> ir.Statement:
    cursor = scope.slot()
    scope.slot()  # the list goes in the slot after the cursor
    return ir.For(item.span, item.slot, source, None, body, cursor)


def _resolution(move: ir.Local) -> ir.Block:
    """An earlier player's move may have made this one illegal, and then it lapses."""
    span = move.span
    actor = ir.Primitive(span, t.PLAYER, ".actor", (move,))
    words = (actor, ir.Const(span, t.TEXT, "'s move is no longer possible"))
    news = (ir.Primitive(span, t.TEXT, "phrase", words), ir.Players(span, t.ListType(t.PLAYER)))
    make = (ir.UseMove(span, "pay", move), ir.UseMove(span, "perform", move))
    lapse = (ir.Effect(span, "say", news),)
    return ir.Effect(span, "show_move", (move,)), ir.If(
        span, ir.Legal(span, t.BOOL, move), make, lapse
    )
