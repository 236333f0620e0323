"""One `Move` for each answer whose text never changes, so that listing them builds nothing."""

from __future__ import annotations

from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.frames import Question
from ruledeck.engine.runtime.menu import Menu, Move
from ruledeck.engine.runtime.merging import is_in_sight
from ruledeck.engine.runtime.program import Program
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

_MOST_SHARED = 20_000  # moves kept for reuse

# The actions whose moves cannot be shared: while no two pieces are copies, and once some are.
Unshared = tuple[set[model.Routine], set[model.Routine]]


class SharedMoves(dict[Value, Move]):
    """`unshared` gives None for a question none of whose moves can be shared."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.unshared = Lazy(self._unshared)
        self.is_unambiguous = True  # until two answers to one question turn out to read alike
        self._answers: dict[Value, Value] = {}

    def __missing__(self, answer: Value) -> Move:
        if len(self) >= _MOST_SHARED:
            self.clear()
            self._answers.clear()
        menu = Menu(self.program, self.program.first_heap, None, (answer,))
        move = self[answer] = Move((menu, 0))
        context = answer[: answer[0].given + 1]
        self.is_unambiguous &= self._answers.setdefault((str(move), context), answer) == answer
        return move

    def _unshared(self, question: Question | None) -> Unshared | None:
        node = question.node if question else None
        if not isinstance(node, ir.Offer):
            return None
        actions = {selector.action for selector in node.selectors}
        if len(actions) < len(node.selectors):  # two moves could read alike
            return None
        changing = {each for each in actions if not _has_fixed_texts(self.program.rules, each)}
        if changing == actions:
            return None
        return changing, changing | set(filter(_takes_a_piece, actions))


def _takes_a_piece(action: model.Routine) -> bool:
    return any(isinstance(each.type, t.Kind) for each in action.parameters[action.given :])


def _has_fixed_texts(rules: model.Rules, action: model.Routine) -> bool:
    """Whether a move's text follows from the move alone, as long as no two pieces are copies."""
    for parameter in action.parameters[action.given :]:
        kind = parameter.type
        if isinstance(kind, t.Kind):
            family = [*kind.lineage(), *(k for k in rules.kinds if kind in k.lineage())]
            if not is_in_sight(action) or any(member.shown for member in family):
                return False
        elif t.may_hold_pieces(kind) or t.TEXT in t.leaves(kind):
            return False
    return True
