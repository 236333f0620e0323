"""How each figure moved between paired games, and whether it moved by more than luck would."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from attrs import evolve, frozen

from ruledeck.stats import intervals, measures
from ruledeck.stats.intervals import Estimate
from ruledeck.stats.measures import Figure
from ruledeck.stats.playing import Played
from ruledeck.validation.pairs import Pair

Measure = Literal["wins", "first", "draws", "unfinished", "ending", "length", "scores", "figure"]

_MOST = 0.75  # of the pairs


class _Row(NamedTuple):
    """`read` gives None for a game that has no such figure, and its pair is then left out."""

    measure: Measure
    name: str
    read: Callable[[Played], Figure | None]


@frozen
class Difference:
    """`name` is a seat's, an ending's or a figure's.

    The interval of `change` leaves out zero exactly if it `is_significant`, which is judged among
    all the figures. One that had to be widened to zero for that `is_open`: more games may tell.
    """

    measure: Measure
    name: str
    is_rate: bool
    base: Estimate
    variant: Estimate
    change: Estimate
    p_value: float
    pairs: int  # in which both games have it
    has_moved: bool  # in any of them
    is_significant: bool = False
    is_open: bool = False
    is_shared: bool = False  # a seat's score, where every seat's really moved the same way

    @property
    def is_of_wins(self) -> bool:
        return self.measure in ("wins", "first")

    @property
    def margin(self) -> float:
        """Half the width of the interval."""
        low, high = self.change.low, self.change.high
        return float("inf") if low is None or high is None else (high - low) / 2


def differences(pairs: Sequence[Pair], seats: Sequence[str]) -> list[Difference]:
    rows = [*_wins(pairs, seats), *_scores(pairs, seats), *_others(pairs)]
    found = list(filter(None, (_difference(row, pairs) for row in rows)))
    # A figure that is equal in every pair is never a false alarm, so takes no share of the risk.
    tested = [each for each in found if each.has_moved]
    passed = intervals.holm([each.p_value for each in tested])
    real = {each for each, has_passed in zip(tested, passed, strict=True) if has_passed}
    judged = [_judged(each, each in real) for each in found]
    scores = [each for each in judged if each.measure == "scores"]
    if not _move_together(scores):
        return judged
    return [evolve(each, is_shared=each in scores) for each in judged]


def _move_together(scores: Sequence[Difference]) -> bool:
    ways = {each.change.value > 0 for each in scores}
    return len(scores) > 1 and len(ways) == 1 and all(each.is_significant for each in scores)


def is_precise(pairs: Sequence[Pair], seats: Sequence[str], precision: float) -> bool:
    """Whether every change in wins, and in comebacks, is known to within this share either way."""
    if pairs_needed(pairs, seats, precision) > len(pairs):  # quick, and widening only adds to it
        return False
    found = differences(pairs, seats)
    watched = (each for each in found if each.is_of_wins or _is_comebacks(each, len(pairs)))
    return all(each.margin <= precision for each in watched)


def _is_comebacks(difference: Difference, pairs: int) -> bool:
    """Unless so few games finish that no number of them would do."""
    is_named = (difference.measure, difference.name) == ("figure", measures.COMEBACKS)
    return is_named and difference.is_rate and difference.pairs >= _MOST * pairs


def pairs_needed(pairs: Sequence[Pair], seats: Sequence[str], precision: float) -> float:
    """About how many pairs will make every change in wins that precise."""
    plain = filter(None, (_difference(row, pairs) for row in _wins(pairs, seats)))
    return len(pairs) * (max(each.margin for each in plain) / precision) ** 2


def variant_only(pairs: Sequence[Pair]) -> dict[str, tuple[Estimate, bool]]:
    """The measures that no plain game has, each with its average and whether that is a rate."""
    names = {name for pair in pairs for name in pair.variant.figures}
    names -= {name for pair in pairs for name in pair.base.figures}
    found = {}
    for name in measures.in_order(names.difference(measures.BUILT_IN)):
        sample = Counter(p.variant.figures[name] for p in pairs if name in p.variant.figures)
        found[name] = measures.average(sample), measures.is_rate(sample)
    return found


def _judged(difference: Difference, has_passed: bool) -> Difference:
    widened = intervals.reaching_zero(difference.change)
    if widened == difference.change:
        return difference
    if has_passed:
        return evolve(difference, is_significant=True)
    return evolve(difference, change=widened, is_open=True)


def _wins(pairs: Sequence[Pair], seats: Sequence[str]) -> Iterator[_Row]:
    def wins(seat: int) -> Callable[[Played], bool]:
        return lambda game: seat in game.winners

    yield from (_Row("wins", name, wins(seat)) for seat, name in enumerate(seats))
    if len(seats) > 1 and any(pair.base.opener is not None for pair in pairs):
        yield _Row("first", "", lambda game: game.opener in game.winners)


def _scores(pairs: Sequence[Pair], seats: Sequence[str]) -> Iterator[_Row]:
    """Unless they only say who won. A rule can move the money and leave the wins alone."""

    def scores(seat: int) -> Callable[[Played], float | None]:
        return lambda game: measures.bounded(game.result.scores[seat]) if game.result else None

    results = (game.result for pair in pairs for game in (pair.base, pair.variant) if game.result)
    if any(score not in (0, 1) for each in results for score in each.scores):
        yield from (_Row("scores", name, scores(seat)) for seat, name in enumerate(seats))


def _others(pairs: Sequence[Pair]) -> Iterator[_Row]:
    def ends(name: str) -> Callable[[Played], bool]:
        return lambda game: game.result is not None and game.result.ending == name

    def figure(name: str) -> Callable[[Played], Figure | None]:
        return lambda game: game.figures.get(name)

    games = [game for pair in pairs for game in (pair.base, pair.variant)]
    yield _Row("draws", "", lambda game: game.is_draw)
    yield _Row("unfinished", "", lambda game: game.status == "unfinished")
    yield _Row("length", "", lambda game: game.moves if game.result else None)
    names = measures.in_order(name for game in games for name in game.figures)
    yield from (_Row("figure", name, figure(name)) for name in names)
    endings = Counter(game.result.ending for game in games if game.result)
    if len(endings) > 1:
        yield from (_Row("ending", name, ends(name)) for name, _ in endings.most_common())


def _difference(row: _Row, pairs: Sequence[Pair]) -> Difference | None:
    read = row.read
    cells = Counter(
        (old, new)
        for pair in pairs
        if (old := read(pair.base)) is not None and (new := read(pair.variant)) is not None
    )
    if not cells:
        return None
    base, variant, changes = Counter[Figure](), Counter[Figure](), Counter[Figure]()
    for (was, now), times in cells.items():
        base[was] += times
        variant[now] += times
        changes[now - was] += times
    values = [*base, *variant]
    is_rate = measures.is_rate(values)
    if is_rate:
        change, p_value = intervals.paired_proportions(changes[1], changes[-1], cells.total())
    else:
        change, p_value = intervals.paired_means(changes, max(values) - min(values))
    averages = measures.average(base), measures.average(variant)
    return Difference(
        row.measure, row.name, is_rate, *averages, change, p_value, cells.total(), any(changes)
    )
