"""Turns an example's luck into the shortest `chance` steps that still make it fail.

Named cards and faces tell the reader what matters, and outlast changes to the rules that a seed
would not. The seed is kept only where they cannot say it, or would run very long.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ruledeck.engine.chance import Outcome
from ruledeck.fuzz.choosers import following
from ruledeck.fuzz.examples import Example, Start, Trial

_LONGEST = 60  # outcomes and names, beyond which a seed reads better

Chance = tuple[Any, ...]


def length(chance: Chance) -> int:
    return sum(1 + len(entry) if type(entry) is tuple else 1 for entry in chance)


def _written(draw: Outcome) -> Any:
    if draw.kind == "shuffle":
        return draw.names
    return draw.drawn[0] if draw.kind == "roll" else draw.names[0]


def spelt_out(trial: Trial, example: Example, effort: float) -> Example | None:
    """The example with chance that a test can write; None if there is no such."""
    search = _Search(trial, example, trial.work + effort)
    is_seeded = not example.start.chance
    if not search.take(tuple(map(_written, example.draws())), is_first=True):
        return example if is_seeded else None
    search.shorten()
    return example if is_seeded and length(search.chance) > _LONGEST else search.best


class _Search:
    def __init__(self, trial: Trial, example: Example, limit: float) -> None:
        self.trial, self.best, self.limit = trial, example, limit

    @property
    def chance(self) -> Chance:
        return self.best.start.chance

    @property
    def is_spent(self) -> bool:
        return self.trial.is_past(self.limit)

    def take(self, chance: Chance, is_first: bool = False) -> bool:
        if self.is_spent and not is_first:
            return False
        start, steps = Start(self.best.start.setup, 0, chance), self.best.steps
        played = self.trial.attempt(start, following(steps, 0), len(steps))
        example = None if played is None else self.trial.example(start, played)
        self.best = example or self.best
        return example is not None

    def _put(self, at: int, entry: Any) -> bool:
        return self.take((*self.chance[:at], entry, *self.chance[at + 1 :]))

    def shorten(self) -> None:
        self._drop_last()
        for at in range(len(self.chance)):
            if type(self.chance[at]) is tuple:
                self._cut(at)
        for at in range(len(self.chance)):
            while not self.is_spent and any(self._put(at, e) for e in _simpler(self.chance[at])):
                pass
        self._drop_last()

    def _drop_last(self) -> None:
        """Shuffles and other draws are scripted apart, so each sort can lose its last ones."""
        if not self.chance or self.take(()):
            return
        for is_shuffle in (True, False):
            count = len(self.chance)
            while count and not self.is_spent:
                places = [i for i, e in enumerate(self.chance) if (type(e) is tuple) == is_shuffle]
                gone = places[-count:]
                left = tuple(entry for at, entry in enumerate(self.chance) if at not in gone)
                if not (gone and self.take(left)):
                    count = min(count, len(gone)) // 2

    def _cut(self, at: int) -> None:
        """Finds how many of a shuffle's top cards matter."""
        names = self.chance[at]
        fails, works = 0, len(names)
        if not names or self._put(at, ()):
            return
        while works - fails > 1:
            middle = min((fails + works) // 2, 2 * fails + 8)
            fails, works = (fails, middle) if self._put(at, names[:middle]) else (middle, works)


def _simpler(entry: Any) -> Iterator[Any]:
    if type(entry) is int:
        yield from dict.fromkeys(f for f in (1, 2, 3, entry // 2, entry - 1) if 1 <= f < entry)
    elif type(entry) is tuple:
        for at in reversed(range(len(entry))):
            yield entry[:at] + entry[at + 1 :]
        if len(entry) > 1:  # the last card named takes the place of one that does not matter
            for at in range(len(entry) - 2):
                yield (*entry[:at], entry[-1], *entry[at + 1 : -1])
