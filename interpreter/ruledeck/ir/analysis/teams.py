"""Finds whether a game is co-operative: whether every ending treats all the players alike."""

from __future__ import annotations

from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage


def is_cooperative(rules: model.Rules) -> bool:
    """Whether all can win together, and no `finish` can let some win without the rest."""
    endings = [
        node
        for rule in usage.in_play(rules, tools=False)
        for node in usage.own_nodes(rule)
        if isinstance(node, ir.Finish)
    ]
    deciding = [expr for each in endings if (expr := each.winners or each.scores)]
    can_win = any(not _is_nobody(expr) for expr in deciding)
    return can_win and all(map(_is_same_for_all, deciding))


def _is_nobody(expr: ir.Expr) -> bool:
    match expr:
        case ir.MakeList(items=()) | ir.Const(value=()):
            return True
    return False


def _is_same_for_all(expr: ir.Expr) -> bool:
    """For a list of winners, or a map of scores."""
    match expr:
        case ir.Players():
            return True
        case ir.Conditional():
            return _is_same_for_all(expr.then) and _is_same_for_all(expr.otherwise)
        case ir.LetIn():
            return _is_same_for_all(expr.body)
        case ir.CallDef(definition=model.Def(value=ir.Expr() as value, hooks=[], recursive=False)):
            return _is_same_for_all(value)
        case ir.Primitive(name="map", arguments=(entries,)):
            return _is_same_for_all(entries)
        case ir.Loop(clauses=(ir.Clause(value=ir.Players(), slot=slot), *others), item=item):
            # The player is named once: as the item, or as an entry's key.
            player = item.items[0] if isinstance(item, ir.MakeList) and item.items else item
            named = [
                n for n in ir.walk(item, *others) if isinstance(n, ir.Local) and n.slot == slot
            ]
            return named == [player] and all(clause.word != "for" for clause in others)
    return _is_nobody(expr)
