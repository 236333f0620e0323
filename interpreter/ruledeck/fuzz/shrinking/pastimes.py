"""What a seat does between the moves that matter: end its turn soonest, or play at random."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Set
from contextlib import suppress
from random import Random
from types import MappingProxyType

from ruledeck.engine import Harness, Inspector, State, is_move
from ruledeck.errors import RuleError
from ruledeck.fuzz.search.policy import apply_hints
from ruledeck.fuzz.shrinking.choosers import arguments_of
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.steps import Signature, idle, signature
from ruledeck.ir import model

BUSY_ODDS = (0.0, 0.0, 0.3, 0.7, 1.0)  # to draw a `Filler`'s from

_LONGEST_TRIAL = 24  # moves
_HINTS_ODDS = 0.4
_MAX_SPREAD = 6  # an action's weight runs from 2 ** -spread to 2 ** spread
_SPARED = 0.01  # the factor for a move that names something spared
_MAX_WEIGHED = 24  # moves


class Pastimes:
    """Finds the quickest action by trying them, once for each question and set of actions."""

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


class Filler:
    """Passes the time in the quickest way, or with `busy_odds` by random weights for the actions.

    It seldom names what is `spared`. `favoured` multiplies the weights, and may change meanwhile.
    """

    def __init__(
        self,
        pastimes: Pastimes,
        random: Random,
        busy_odds: float,
        spared: Set[Signature] = frozenset(),
        favoured: Mapping[Signature, float] = MappingProxyType({}),
    ) -> None:
        self._pastimes = pastimes
        self._random = random
        self._busy_odds = busy_odds
        self._spared = spared
        self._favoured = favoured
        self._uses_hints = random.random() < _HINTS_ODDS
        spread = _MAX_SPREAD * random.random()
        self._weights = defaultdict[str, float](lambda: 2 ** random.uniform(-spread, spread))

    def choose(self, inspector: Inspector) -> int:
        if self._random.random() >= self._busy_odds:
            index = self._pastimes.choose(inspector)
            if not self._is_spared(inspector.answers[index]):
                return index
        return self.at_random(inspector)

    def at_random(self, inspector: Inspector) -> int:
        answers, random = inspector.answers, self._random
        if len(answers) == 1:
            return 0
        by_action: dict[str, list[int]] = defaultdict(list)
        for index, answer in enumerate(answers):
            by_action[answer[0].name if is_move(answer) else ""].append(index)
        most = max(2, _MAX_WEIGHED // len(by_action))
        indexes: list[int] = []
        weights: list[float] = []
        for action, group in by_action.items():
            some = group if len(group) <= most else random.sample(group, most)
            weight = self._weights[action] * self._favoured.get(action, 1) / len(some)
            indexes += some
            weights += [weight * (_SPARED if self._is_spared(answers[at]) else 1) for at in some]
        if self._uses_hints:
            apply_hints(inspector.hints(), inspector.state, indexes, weights)
        return random.choices(indexes, weights)[0]

    def _is_spared(self, answer: object) -> bool:
        return not self._spared.isdisjoint(arguments_of(signature(answer)))
