"""A pass that leaves out whole actions, and lets other cards stand in for those that change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence

from attrs import evolve

from ruledeck.engine import Outcome
from ruledeck.fuzz.shrinking import tuning
from ruledeck.fuzz.shrinking.choosers import action_of
from ruledeck.fuzz.shrinking.dealing import Deal, Sample
from ruledeck.fuzz.shrinking.histories import Action, History
from ruledeck.fuzz.shrinking.loose_replay import LooseReplay
from ruledeck.fuzz.shrinking.passes.state import ShrinkState, by_active_size


def thin_out(shrink: ShrinkState) -> None:
    """Leaves out all that a seat does, then each sort of its actions, then a few at random."""
    if len(shrink.base.steps) < tuning.LEAST_FOR_THINNING:
        return
    thinner = _Thinner(shrink)
    for sort_of in (_seat, _sort):
        for sort, _ in Counter(map(sort_of, thinner.actions[:-1])).most_common():
            thinner.try_without(thinner.of_sort(sort_of, sort))
    changes = (thinner.drop_run, thinner.drop_run, thinner.drop_piece, thinner.postpone)
    for _ in range(min(tuning.TRIES, tuning.THINNINGS_PER_ACTION * len(thinner.actions))):
        if len(thinner.actions) < 2 or shrink.is_exhausted():
            return
        shrink.random.choice(changes)(shrink.random.choice(thinner.actions[:-1]))


def _seat(action: Action) -> Hashable:
    return action.move.seat


def _sort(action: Action) -> Hashable:
    move = action.move
    return move.seat, action_of(move.signature) if type(move.signature) is tuple else None


class _Thinner:
    """`actions` are those of the base that do something, and its last."""

    def __init__(self, shrink: ShrinkState) -> None:
        self._shrink = shrink
        self._read_base()

    def _read_base(self) -> None:
        base = self._shrink.base
        self._history = History(base)
        self._sample = Sample(base.opening, base.states[:1], ())
        self.actions = self._history.active_actions()
        self._shrink.reproducer.work += len(base.steps)

    def of_sort(self, sort_of: Callable[[Action], Hashable], sort: Hashable) -> list[Action]:
        return [action for action in self.actions[:-1] if sort_of(action) == sort]

    def drop_run(self, like: Action) -> None:
        random = self._shrink.random
        sort_of = random.choice((_seat, _sort, _sort))
        alike = self.of_sort(sort_of, sort_of(like))
        size = int(len(alike) ** random.random() ** 2)
        first = random.randint(0, len(alike) - size)
        self.try_without(alike[first : first + size])

    def drop_piece(self, like: Action) -> None:
        """All the actions about one piece, such as buying a card and playing it."""
        pieces = set(like.subjects)
        self.try_without([a for a in self.actions[:-1] if not pieces.isdisjoint(a.subjects)])

    def postpone(self, action: Action) -> None:
        """Until just before the next one about its piece. Holding a card may cost a move a turn."""
        at, pieces = self.actions.index(action), set(action.subjects)
        later = self.actions[at + 1 :]
        until = next((n for n, a in enumerate(later) if not pieces.isdisjoint(a.subjects)), 0)
        if until:
            self._try([*self.actions[:at], *later[:until], action, *later[until:]])

    def try_without(self, dropped: Collection[Action]) -> None:
        if dropped:
            self._try([action for action in self.actions if action not in dropped])

    def _opening_for(self, actions: Sequence[Action]) -> tuple[Outcome, ...]:
        """Cards that were taken from a shared zone, such as a market, lie there from the start."""
        deal = Deal(self._sample)
        first_uses = {p: action.start for action in reversed(actions) for p in action.subjects}
        for piece, moves in first_uses.items():
            route = self._history.route_until(piece, moves)
            if route and route[-1].place.holder is None:
                deal.reserve(piece, route[-1].place, latest=0)
        return deal.opening({**first_uses})

    def _try(self, kept: Sequence[Action]) -> None:
        shrink, base = self._shrink, self._shrink.base
        if shrink.is_exhausted():
            return
        opening = self._opening_for(kept) if shrink.random.getrandbits(1) else base.opening
        replay = LooseReplay(kept, shrink.pastimes, shrink.random)
        start = evolve(base.start, chance=opening)
        most = len(base.steps) + tuning.IDLE_EXTRA_MOVES
        indexes = shrink.reproducer.attempt(start, replay.choose, most)
        if not indexes:
            return
        start = evolve(start, chance=(*start.chance, *replay.drawn))
        example = shrink.reproducer.example(start, indexes)
        if example and shrink.consider(example, by_active_size):
            self._read_base()
