"""Estimates with 95% intervals, and the tests that tell a change from noise.

Samples are given as counts by value. Sums are rounded once, so their order makes no difference.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from math import erfc, exp, fsum, hypot, lgamma, log, log1p, sqrt
from statistics import NormalDist
from typing import TypeVar

from attrs import frozen

Value = TypeVar("Value", bound=float | Fraction)

RISK = 0.01  # that a report calls any of its figures a real difference, when all are noise
_TAILS = 0.05
Z = NormalDist().inv_cdf(1 - _TAILS / 2)
_TAIL_PRIOR = 5  # differing pairs that halve the square of a missed tail; found by simulation
_LARGEST_T = 13.0  # above the bound for one degree of freedom
_T_TOLERANCE = 1e-11
_MAX_TERMS = 100_000  # of the continued fraction
_FRACTION_TOLERANCE = 1e-15
_TINY = 1e-300  # in place of a zero divisor


@frozen
class Estimate:
    """The bounds are None where one game is too few to give any."""

    value: float
    low: float | None
    high: float | None


def proportion(hits: int, total: int) -> Estimate:
    """Wilson's interval, which stays accurate near 0 and 1."""
    return Estimate(hits / total, *_wilson(hits, total))


def clustered_proportion(games: Mapping[tuple[int, int], int]) -> Estimate:
    """A rate among seats, from the number of games with each count of seats and of hits.

    The seats of one game are not independent, so Wilson's interval is given an effective size: the
    number of seats, divided by how much more the games vary than independent seats would.
    """
    total = sum(seats * times for (seats, _), times in games.items())
    rate = sum(hits * times for (_, hits), times in games.items()) / total
    squares = fsum((hits - rate * seats) ** 2 * times for (seats, hits), times in games.items())
    # Until the games show otherwise, the seats of each are taken to win or lose together.
    prior, size = Z**2 / 4, total / sum(games.values())
    effective = total * (total * rate * (1 - rate) + prior * size) / (squares + prior * size**2)
    return Estimate(rate, *_wilson(rate * effective, effective))


def _wilson(hits: float, total: float) -> tuple[float, float]:
    middle = (hits + Z**2 / 2) / (total + Z**2)
    margin = Z * sqrt(hits * (total - hits) / total + Z**2 / 4) / (total + Z**2)
    return middle - margin if hits else 0.0, middle + margin if hits < total else 1.0


def mean(sample: Mapping[Value, int]) -> Estimate:
    """Student's interval."""
    size, average, error = _moments(sample)
    if size < 2:
        return Estimate(average, None, None)
    margin = error * t_bound(size - 1)
    return Estimate(average, average - margin, average + margin)


def _moments(sample: Mapping[Value, int]) -> tuple[int, float, float]:
    """The size, the mean and its standard error."""
    size = sum(sample.values())
    average = fsum(float(value) * times for value, times in sample.items()) / size
    squares = fsum((float(value) - average) ** 2 * times for value, times in sample.items())
    return size, average, sqrt(squares / (size * (size - 1))) if size > 1 else 0.0


def quantile(sample: Mapping[int, int], share: float) -> int:
    """The least value with at least this share of the sample at or below it."""
    wanted = share * sum(sample.values())
    seen = 0
    return next(value for value in sorted(sample) if (seen := seen + sample[value]) >= wanted)


def paired_proportions(gained: int, lost: int, pairs: int) -> tuple[Estimate, float]:
    """The change in a rate, by Bonett and Price's interval, and McNemar's exact p-value.

    `gained` counts the pairs where only the second game has the trait; `lost`, only the first.
    """
    up, down = (gained + 1) / (pairs + 2), (lost + 1) / (pairs + 2)
    margin = Z * sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    low, high = max(-1.0, up - down - margin), min(1.0, up - down + margin)
    return Estimate((gained - lost) / pairs, low, high), sign_test(gained, lost)


def sign_test(ups: int, downs: int) -> float:
    """The chance of a split at least this uneven from a fair coin."""
    fewer, more = sorted((ups, downs))
    return 1.0 if more - fewer < 2 else 2 * _beta(more, fewer + 1, 0.5)


def paired_means(differences: Mapping[Value, int], spread: float = 0) -> tuple[Estimate, float]:
    """The mean of the pairs' differences, and the p-value that goes with its interval.

    Student's interval falls short on the side of a long tail: a sample that misses the tail has
    both a low mean and a low variance. So this is a score interval, as Wilson's is for a rate. Each
    candidate mean is judged by the variance that there would be if it were the true one.

    That variance grows towards the tail that the sample shows, and both ways for a tail that it may
    have missed. A missed one is taken to reach the figure's whole `spread` while no pair differs,
    and less as more do.

    A few pairs that happen to differ alike would fool the test, so the p-value is never less than
    the chance that all of them lean one way.
    """
    size, average, error = _moments(differences)
    if size < 2:
        return Estimate(average, None, None), 1.0
    unequal = sum(times for value, times in differences.items() if value != 0)
    seen, missed = _tail(differences, average), spread / sqrt(1 + unequal / _TAIL_PRIOR)
    # What the variance of the mean gains for each unit that the true mean lies that way
    down, up = ((max(0.0, side * seen) + missed) / size for side in (-1, 1))
    bound = t_bound(size - 1)

    def margin(gain: float) -> float:
        """Solves margin² = bound² × (error² + gain × margin)."""
        half = bound**2 * gain / 2
        return half + hypot(bound * error, half)

    error_at_zero = sqrt(error**2 + abs(average) * (down if average > 0 else up))
    by_t = t_tails(abs(average) / error_at_zero, size - 1) if error_at_zero else 0.0
    estimate = Estimate(average, average - margin(down), average + margin(up))
    return estimate, max(by_t, sign_test(unequal, 0))


def _tail(sample: Mapping[Value, int], average: float) -> float:
    """The third moment over the second: about how far a long tail reaches, and which way."""
    second, third = (
        fsum((float(value) - average) ** power * times for value, times in sample.items())
        for power in (2, 3)
    )
    return third / second if second else 0.0


def normal(value: float, error: float) -> Estimate:
    """The interval of a large sample, from its standard error."""
    return Estimate(value, value - Z * error, value + Z * error)


def normal_tails(value: float, error: float) -> float:
    """The chance of an estimate at least this far from zero, if zero is the truth."""
    return erfc(abs(value) / error / sqrt(2)) if error else 1.0


def reaching_zero(estimate: Estimate) -> Estimate:
    """The interval, widened to take in zero, for a difference that is not to be called real."""
    if estimate.low is None or estimate.high is None:
        return estimate
    return Estimate(estimate.value, min(estimate.low, 0.0), max(estimate.high, 0.0))


def holm(p_values: Sequence[float], risk: float = RISK) -> list[bool]:
    """Which are real, with at most this risk that noise is among them, however many are tested."""
    real = [False] * len(p_values)
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[index] * (len(p_values) - rank) > risk:
            break
        real[index] = True
    return real


def t_tails(t: float, freedom: int) -> float:
    """The chance that Student's t falls outside ±t."""
    return _beta(freedom / 2, 0.5, freedom / (freedom + t * t))


@cache
def t_bound(freedom: int) -> float:
    """The t that leaves 5% outside ±t."""
    low, high = Z, _LARGEST_T
    while high - low > _T_TOLERANCE:
        middle = (low + high) / 2
        low, high = (middle, high) if t_tails(middle, freedom) > _TAILS else (low, middle)
    return high


def _beta(a: float, b: float, x: float) -> float:
    """The regularised incomplete beta function, from its continued fraction by Lentz's method."""
    if not 0 < x < 1:
        return 1.0 if x >= 1 else 0.0
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta(b, a, 1 - x)
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in range(1, _MAX_TERMS):
        m = step // 2
        term = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term *= x / ((a + step - 1) * (a + step))
        lower = 1 / (1 + term * lower or _TINY)
        upper = 1 + term / upper or _TINY
        fraction *= upper * lower
        if abs(upper * lower - 1) < _FRACTION_TOLERANCE:
            break
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) / (a * fraction)
