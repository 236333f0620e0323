"""Coverage and false alarms of a whole comparison, by simulation, with its early stopping."""

from collections import Counter
from random import Random

import pytest
from attrs import evolve

from ruledeck.engine import Result
from ruledeck.stats.playing import Played
from ruledeck.validation.comparison import is_complete
from ruledeck.validation.coupling import Offer, coupled
from ruledeck.validation.differences import differences
from ruledeck.validation.pairs import Pair

RESULTS = Result("a", (0,), (1, 0)), Result("b", (1,), (0, 1))


def game(random, wins):
    figures = {"rounds": random.randrange(5, 9), "comebacks": random.random() < 0.3}
    moves = 20 + int(random.expovariate(0.2))
    return Played(0, 0, 0, moves, RESULTS[random.random() >= wins], figures=figures)


def run_to_the_end(pair, precision):
    pairs = []
    while not (pairs and is_complete(pairs, "AB", precision)):
        pairs += (pair() for _ in range(50))
    return differences(pairs, "AB")


def stopped_run(random, gain):
    """Half the pairs stay together. In the rest, seat A wins `2 * gain` more often."""

    def pair():
        base = game(random, 0.5)
        return Pair(base, game(random, 0.5 + 2 * gain) if random.random() < 0.5 else base)

    return run_to_the_end(pair, 0.1)


@pytest.mark.parametrize("gain", [0, 0.1])
def test_a_run_that_stops_itself_covers_the_truth_and_seldom_cries_wolf(gain):
    random = Random(1)
    runs = [stopped_run(random, gain) for _ in range(300)]
    assert all(each.margin <= 0.1 for run in runs for each in run if each.is_of_wins)
    assert sum(run[0].change.low <= gain <= run[0].change.high for run in runs) >= 0.925 * 300
    unchanged = [[d for d in run if not gain or d.measure in ("length", "figure")] for run in runs]
    assert sum(any(each.is_significant for each in run) for run in unchanged) <= 6
    for each in (each for run in runs for each in run):
        assert each.is_significant == (not each.change.low <= 0 <= each.change.high)


@pytest.mark.parametrize("share", [0.01, 0.1])
def test_a_run_that_stops_itself_covers_a_rare_and_skewed_change_in_length(share):
    """The games that get longer are those that may change hands, so they decide the stop too."""
    random, covered = Random(1), 0
    bases = [game(random, 0.5) for _ in range(200)]

    def pair():
        base = random.choice(bases)
        if random.random() >= share:
            return Pair(base, base)
        moves = base.moves + random.expovariate(1 / 8)
        return Pair(base, evolve(base, moves=moves, result=random.choice(RESULTS)))

    for _ in range(100):
        length = next(d for d in run_to_the_end(pair, 0.06) if d.measure == "length")
        covered += length.change.low <= 8 * share <= length.change.high
    assert covered >= 95


def test_a_capped_game_has_no_length():
    done, capped = Played(0, 0, 0, 10, RESULTS[0]), Played(0, 0, 0, 5000, None)
    found = differences([Pair(done, done)] * 30 + [Pair(done, capped)] * 30, "AB")
    by_measure = {each.measure: each for each in found}
    assert by_measure["length"].variant.value == 10 and by_measure["unfinished"].is_significant


def test_coupled_picks_are_each_fair_and_agree_when_they_can():
    old, new = Offer([0.5, 0.2, 0.3], "abc".__getitem__), Offer([0.25] * 4, "cbde".__getitem__)
    random = Random(1).random
    picks = [coupled(old, new, random) for _ in range(6000)]
    for side, offer in enumerate((old, new)):
        counts = Counter(pick[side] for pick in picks)
        assert [counts[at] / 6000 for at in sorted(counts)] == pytest.approx(offer.odds, abs=0.02)
    assert all(each.is_same == (old.name(each.base) == new.name(each.variant)) for each in picks)
    assert sum(each.is_same for each in picks) / 6000 == pytest.approx(0.2 + 0.25, abs=0.02)
