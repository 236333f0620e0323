"""Turns an example's random draws into the shortest `chance` steps that still make it fail.

Named cards and faces tell the reader what matters, and outlast changes to the rules that a seed
would not. The seed is kept only where they cannot say it, or would run very long.
"""

from __future__ import annotations

from collections.abc import Iterator

from ruledeck.engine import Outcome
from ruledeck.fuzz.shrinking.choosers import following
from ruledeck.fuzz.shrinking.examples import Chance, ChanceEntry, Example, Start
from ruledeck.fuzz.shrinking.reproducer import Reproducer

_LONGEST = 60  # outcomes and names, beyond which a seed reads better
_FIRST_CUT = 8  # few top cards matter as a rule, so the search for how many starts low
_LOW_FACES = (1, 2, 3)


def length(chance: Chance) -> int:
    return sum(1 + len(entry) if type(entry) is tuple else 1 for entry in chance)


def written(draw: Outcome) -> ChanceEntry:
    if draw.kind == "shuffle":
        return draw.names
    return draw.drawn[0] if draw.kind == "roll" else draw.names[0]


def with_written_chance(reproducer: Reproducer, example: Example, effort: float) -> Example | None:
    """The example with chance that a test can write; None if there is no such."""
    search = _Search(reproducer, example, reproducer.work + effort)
    is_seeded = not example.start.chance
    if not search.take(tuple(map(written, example.draws())), is_first=True):
        return example if is_seeded else None
    search.shorten()
    return example if is_seeded and length(search.chance) > _LONGEST else search.best


class _Search:
    def __init__(self, reproducer: Reproducer, example: Example, limit: float) -> None:
        self.reproducer = reproducer
        self.best = example
        self.limit = limit

    @property
    def chance(self) -> Chance:
        return self.best.start.chance

    @property
    def is_exhausted(self) -> bool:
        return self.reproducer.is_past(self.limit)

    def take(self, chance: Chance, is_first: bool = False) -> bool:
        if self.is_exhausted and not is_first:
            return False
        start = Start(self.best.start.setup, 0, chance)
        steps = self.best.steps
        played = self.reproducer.attempt(start, following(steps, 0), len(steps))
        example = None if played is None else self.reproducer.example(start, played)
        self.best = example or self.best
        return example is not None

    def _put(self, at: int, entry: ChanceEntry) -> bool:
        return self.take((*self.chance[:at], entry, *self.chance[at + 1 :]))

    def shorten(self) -> None:
        self._drop_last()
        for at in range(len(self.chance)):
            if isinstance(names := self.chance[at], tuple):
                self._cut(at, names)
        for at in range(len(self.chance)):
            while not self.is_exhausted and any(
                self._put(at, e) for e in _simpler(self.chance[at])
            ):
                pass
        self._drop_last()

    def _drop_last(self) -> None:
        """Shuffles and other draws are scripted apart, so each sort can lose its last ones."""
        if not self.chance or self.take(()):
            return
        for is_shuffle in (True, False):
            count = len(self.chance)
            while count and not self.is_exhausted:
                places = [i for i, e in enumerate(self.chance) if (type(e) is tuple) == is_shuffle]
                removed = places[-count:]
                left = tuple(entry for at, entry in enumerate(self.chance) if at not in removed)
                if not (removed and self.take(left)):
                    count = min(count, len(removed)) // 2

    def _cut(self, at: int, names: tuple[str, ...]) -> None:
        """Finds how many of a shuffle's top cards matter."""
        too_few = 0
        enough = len(names)
        if not names or self._put(at, ()):
            return
        while enough - too_few > 1:
            middle = min((too_few + enough) // 2, 2 * too_few + _FIRST_CUT)
            if self._put(at, names[:middle]):
                enough = middle
            else:
                too_few = middle


def _simpler(entry: ChanceEntry) -> Iterator[ChanceEntry]:
    if type(entry) is int:
        faces = (*_LOW_FACES, entry // 2, entry - 1)
        yield from dict.fromkeys(face for face in faces if 1 <= face < entry)
    elif type(entry) is tuple:
        for at in reversed(range(len(entry))):
            yield entry[:at] + entry[at + 1 :]
        if len(entry) > 1:  # the last card named takes the place of one that does not matter
            for at in range(len(entry) - 2):
                yield (*entry[:at], entry[-1], *entry[at + 1 : -1])
