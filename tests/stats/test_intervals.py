"""The intervals and tests agree with SciPy, and cover as often as they claim."""

from collections import Counter
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from scipy import stats

from ruledeck.stats import Tally, intervals
from ruledeck.stats.tally import advantage


@pytest.mark.parametrize(
    ("hits", "total"), [(0, 1), (1, 1), (0, 40), (7, 20), (40, 40), (5012, 10**4)]
)
def test_a_proportion(hits, total):
    found, known = intervals.proportion(hits, total), stats.binomtest(hits, total)
    assert (found.low, found.high) == pytest.approx(known.proportion_ci(method="wilson"), abs=1e-12)


@pytest.mark.parametrize("freedom", [1, 2, 5, 29, 399, 10**4, 10**6])
def test_students_t(freedom):
    assert intervals.t_bound(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-7)
    for t in (0, 0.3, 2, 9):
        assert intervals.t_tails(t, freedom) == pytest.approx(2 * stats.t.sf(t, freedom), rel=1e-6)


@pytest.mark.parametrize("size", [2, 3, 30, 1000])
def test_a_mean(size):
    random = Random(size)
    sample = [Fraction(random.randrange(-40, 90), 4) for _ in range(size)]
    found, known = intervals.mean(Counter(sample)), stats.ttest_1samp(list(map(float, sample)), 0)
    assert (found.low, found.high) == pytest.approx(known.confidence_interval())


def test_one_game_gives_no_interval():
    assert intervals.mean({5: 1}) == intervals.Estimate(5, None, None)


@pytest.mark.parametrize(("ups", "downs"), [(1, 0), (0, 9), (5, 5), (6, 5), (12, 30), (5100, 4900)])
def test_the_sign_test(ups, downs):
    assert intervals.sign_test(ups, downs) == pytest.approx(
        stats.binomtest(ups, ups + downs).pvalue
    )


def test_paired_means_with_no_tail_are_students():
    random = Random(1)
    changes = [5 + side * gap for gap in random.choices(range(1, 25), k=40) for side in (-1, 1)]
    change, p_value = intervals.paired_means(Counter(changes))
    known = stats.ttest_1samp(changes, 0)
    assert (change.low, change.high, p_value) == pytest.approx(
        (*known.confidence_interval(), known.pvalue), abs=1e-4
    )


def test_the_p_value_of_paired_means_is_5_percent_at_a_bound():
    changes = Counter({1: 30, 2: 20, 7: 5, 30: 1})
    change, _ = intervals.paired_means(changes, spread=40)
    for bound in (change.low, change.high):
        moved = {value - bound: times for value, times in changes.items()}
        assert intervals.paired_means(moved, spread=40)[1] == pytest.approx(0.05)


def test_a_few_like_differences_prove_nothing():
    assert intervals.paired_means({2: 3})[1] == pytest.approx(0.25)
    assert intervals.paired_means({0: 500})[1] == 1


@pytest.mark.parametrize(
    ("up", "down", "pairs"), [(0.25, 0.25, 60), (0.1, 0.02, 100), (0.01, 0, 200)]
)
def test_the_interval_of_paired_rates_covers_the_true_change(up, down, pairs):
    cells = [(g, lost, pairs - g - lost) for g in range(pairs + 1) for lost in range(pairs + 1 - g)]
    changes = (intervals.paired_proportions(g, lost, pairs)[0] for g, lost, _ in cells)
    covering = [
        cell for cell, c in zip(cells, changes, strict=True) if c.low <= up - down <= c.high
    ]
    assert stats.multinomial.pmf(covering, pairs, [up, down, 1 - up - down]).sum() > 0.94


def test_holm_steps_down_and_stops_at_the_first_doubt():
    assert intervals.holm([0.04, 0.012, 0.03, 0.001], 0.05) == [False, True, False, True]


def test_quantiles():
    assert [intervals.quantile({1: 2, 5: 1, 9: 2}, share) for share in (0, 0.5, 1)] == [1, 5, 9]


# How much a changed game changes, and the mean of that.
CHANGES = {
    "fixed": (lambda random, size: np.ones(size), 1),
    "skewed": (lambda random, size: random.geometric(1 / 3, size), 3),
    "long tail": (lambda random, size: random.lognormal(0, 1, size).round(1), np.exp(0.5)),
    "rare jump": (lambda random, size: np.where(random.random(size) < 0.1, 9, -1), 0),
}


@pytest.mark.parametrize("shape", CHANGES)
def test_a_change_in_any_share_of_games_is_covered(shape):
    random, (draw, mean) = np.random.default_rng(1), CHANGES[shape]
    runs, pairs = 400, 300
    for share in (0.01, 0.03, 0.1, 0.3, 1):
        covered = alarms = 0
        for changed in random.binomial(pairs, share, runs).tolist():
            changes = Counter(draw(random, changed).tolist()) + Counter({0: pairs - changed})
            change, p_value = intervals.paired_means(changes, 10 + max(changes))
            covered += change.low <= share * mean <= change.high
            alarms += mean == 0 and p_value <= intervals.RISK
        # Each allows for the luck of so few runs, at a risk of 1 in 100.
        assert covered >= stats.binom.ppf(0.01, runs, 0.95), share
        assert alarms <= stats.binom.ppf(0.99, runs, intervals.RISK), share


def test_a_rate_among_seats_takes_the_game_as_its_unit():
    """Four seats that win or lose together are worth one."""
    rates = (intervals.clustered_proportion({(4, 4): n, (4, 0): 100 - n}) for n in range(101))
    covering = [n for n, rate in enumerate(rates) if rate.low <= 0.3 <= rate.high]
    assert 0.93 < stats.binom.pmf(covering, 100, 0.3).sum() < 0.97
    alone = intervals.clustered_proportion({(1, 1): 7, (1, 0): 13})
    known = stats.binomtest(7, 20).proportion_ci(method="wilson")
    assert (alone.low, alone.high) == pytest.approx(known)


def test_seats_and_places_share_one_risk():
    random, alarms = Random(1), 0
    for _ in range(4000):
        seats, places = (sum(random.getrandbits(1) for _ in range(150)) for _ in range(2))
        risk = Tally(openers=Counter([0, 1])).risk_of_advantage
        gaps = (advantage(Counter({(0,): n, (1,): 150 - n}), 2, risk) for n in (seats, places))
        alarms += any(gap and gap[2] for gap in gaps)
    assert 0 < alarms <= 0.012 * 4000
