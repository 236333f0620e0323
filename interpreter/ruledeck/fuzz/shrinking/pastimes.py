"""Finds, by trying them, the moves with which a player gets their turn over soonest."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress

from ruledeck.engine import Harness, Inspector, State, is_move
from ruledeck.errors import RuleError
from ruledeck.fuzz.shrinking.examples import Reproducer, idle
from ruledeck.ir import model

_LONGEST_TRIAL = 24  # moves


class Pastimes:
    """Each question is tried once for each set of actions on offer."""

    def __init__(self, reproducer: Reproducer) -> None:
        self._reproducer = reproducer
        self._quickest: dict[Hashable, model.Routine] = {}

    def choose(self, inspector: Inspector) -> int:
        answers = inspector.answers
        if len(answers) == 1 or not all(map(is_move, (answers[0], answers[-1]))):
            return idle(inspector)
        firsts = {answers[at][0]: at for at in reversed(range(len(answers)))}
        key = inspector.question, frozenset(firsts)
        if key not in self._quickest:
            laziest = idle(inspector)

            def cost(at: int) -> tuple[int, bool, int]:
                return self._moves_to_end_phase(inspector.state, at), at != laziest, at

            self._quickest[key] = answers[min(firsts.values(), key=cost)][0]
        return firsts[self._quickest[key]]

    def _moves_to_end_phase(self, state: State, index: int) -> int:
        other = state.clone()
        Harness(other).set_invariants(False)
        inspector = Inspector(other)
        phase = inspector.phase_changes
        with suppress(RuleError):
            for moves in range(1, _LONGEST_TRIAL):
                self._reproducer.work += 1
                other.apply_index(index)
                if not other.move_count:
                    break
                if inspector.phase_changes != phase:
                    return moves
                index = idle(inspector)
        return _LONGEST_TRIAL
