"""How each figure moved between paired games, and whether it moved by more than luck would."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal

from attrs import frozen

from ruledeck.stats import intervals
from ruledeck.stats.intervals import Estimate
from ruledeck.stats.playing import Played
from ruledeck.validation.pairs import Pair

Measure = Literal["wins", "first", "draws", "unfinished", "ending", "length"]
Trait = Callable[[Played], bool]

_ENDINGS = 6  # the commonest are compared


@frozen
class Difference:
    """`name` is a seat's or an ending's. `is_significant` is corrected for multiple comparisons."""

    measure: Measure
    name: str
    base: Estimate
    variant: Estimate
    change: Estimate
    p_value: float
    is_significant: bool


def differences(pairs: Sequence[Pair], seats: Sequence[str]) -> list[Difference]:
    rows = [(measure, name, *_of_rate(pairs, has)) for measure, name, has in _traits(pairs, seats)]
    rows.append(("length", "", *_of_length(pairs)))
    real = intervals.holm([row[-1] for row in rows])
    return [
        Difference(*row, is_significant) for row, is_significant in zip(rows, real, strict=True)
    ]


def _traits(pairs: Sequence[Pair], seats: Sequence[str]) -> list[tuple[Measure, str, Trait]]:
    def wins(seat: int) -> Trait:
        return lambda game: seat in game.winners

    def ends(name: str) -> Trait:
        return lambda game: game.result is not None and game.result.ending == name

    traits: list[tuple[Measure, str, Trait]]
    traits = [("wins", name, wins(seat)) for seat, name in enumerate(seats)]
    if len({pair.base.opener for pair in pairs} - {None}) > 1:
        traits.append(("first", "", lambda game: game.opener in game.winners))
    traits.append(("draws", "", lambda game: game.is_draw))
    traits.append(("unfinished", "", lambda game: game.status == "unfinished"))
    games = (game for pair in pairs for game in (pair.base, pair.variant))
    endings = Counter(game.result.ending for game in games if game.result)
    if len(endings) > 1:
        traits += [("ending", name, ends(name)) for name, _ in endings.most_common(_ENDINGS)]
    return traits


def _of_rate(pairs: Sequence[Pair], has: Trait) -> tuple[Estimate, Estimate, Estimate, float]:
    cells = Counter((has(pair.base), has(pair.variant)) for pair in pairs)
    both, lost, gained = cells[True, True], cells[True, False], cells[False, True]
    return (
        intervals.proportion(both + lost, len(pairs)),
        intervals.proportion(both + gained, len(pairs)),
        *intervals.paired_proportions(gained, lost, len(pairs)),
    )


def _of_length(pairs: Sequence[Pair]) -> tuple[Estimate, Estimate, Estimate, float]:
    return (
        intervals.mean(Counter(pair.base.moves for pair in pairs)),
        intervals.mean(Counter(pair.variant.moves for pair in pairs)),
        *intervals.paired_means(Counter(pair.variant.moves - pair.base.moves for pair in pairs)),
    )
