"""Draws charts as SVG: win rates and lengths, with several runs side by side, and cards' worth."""

from __future__ import annotations

import io
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import matplotlib
from attrs import frozen
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ruledeck.source.text import harmless
from ruledeck.stats import Tally, measures
from ruledeck.stats.balance import Worth
from ruledeck.ui.reports.figures import clipped

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#666666")
_LABEL_COLOURS = {"too strong": _COLOURS[5], "weak": _COLOURS[0], "never worth it": _COLOURS[0]}
_ROW_INCHES = 0.22
_BINS = 16
_SIZE_INCHES = (4.8, 3.2)
_MOST_TICKS = 6
_LONGEST_LABEL = 26
# The share of the room between two ticks that a group of bars fills.
_WINS_FILL = 0.8
_LENGTHS_FILL = 0.85
_STYLE = {
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.family": "sans-serif",
    "svg.fonttype": "none",  # the browser draws the text, so any script can be read
    "svg.hashsalt": "ruledeck",
    "text.parse_math": False,
    "text.usetex": False,
}

Picture = tuple[str, bytes]  # a caption, and the chart


@frozen
class Series:
    label: str
    seats: Sequence[str]
    tally: Tally


def charts(series: Sequence[Series], in_rounds: bool = False) -> list[Picture]:
    """Lengths are in moves, unless `in_rounds`."""
    return [
        ("Wins by seat, with 95% intervals", _drawn(_wins, series)),
        ("Length of finished games", _drawn(partial(_lengths, in_rounds=in_rounds), series)),
    ]


def effects(worths: Sequence[Worth]) -> bytes:
    """A dot and its interval for each, in order from the top. Those that stand out are coloured."""
    picture = io.BytesIO()
    with _figure(picture, (_SIZE_INCHES[0], 1 + _ROW_INCHES * len(worths))) as figure:
        axes = figure.add_subplot()
        for row, worth in enumerate(worths):
            effect, colour = worth.effect, _LABEL_COLOURS.get(worth.label, _COLOURS[-1])
            axes.hlines(row, 100 * (effect.low or 0), 100 * (effect.high or 0), color=colour)
            axes.plot(100 * effect.value, row, "o", color=colour, markersize=4)
        axes.axvline(0, color=_COLOURS[-1], linewidth=0.8)
        axes.set_yticks(range(len(worths)), [_text(worth.name) for worth in worths])
        axes.set_ylim(len(worths) - 0.5, -0.5)
        axes.set_xlabel("percentage points")
        axes.grid(axis="x", color="#e4e4e4")
    return picture.getvalue()


@contextmanager
def _figure(picture: io.BytesIO, inches: tuple[float, float]) -> Iterator[Figure]:
    """A figure to draw on, which is then written to `picture`."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.simplefilter("ignore")  # of letters that only the browser's fonts need have
        figure = Figure(figsize=inches, layout="constrained")
        yield figure
        figure.savefig(
            picture, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )


def _drawn(draw: Callable[[Axes, Sequence[Series]], None], series: Sequence[Series]) -> bytes:
    picture = io.BytesIO()
    with _figure(picture, _SIZE_INCHES) as figure:
        axes = figure.add_subplot()
        draw(axes, series)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_locator(MaxNLocator(_MOST_TICKS, steps=[1, 2, 5, 10]))
        axes.set_ylabel("share of games")
        axes.grid(axis="y", color="#e4e4e4")
        if len(series) > 1:
            labels = [_text(one.label) for one in series]
            bars = [Patch(color=_colour(index)) for index in range(len(series))]
            figure.legend(bars, labels, loc="outside upper center", ncols=2, frameon=False)
    return picture.getvalue()


def _colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def _text(text: str) -> str:
    return clipped(" ".join(harmless(text).split()), _LONGEST_LABEL)


def _wins(axes: Axes, series: Sequence[Series]) -> None:
    seats = max((one.seats for one in series), key=len)
    others: dict[str, Callable[[Tally], int]] = {
        "draw": lambda tally: tally.draws,
        "loss": lambda tally: tally.losses.total(),
        "unfinished": lambda tally: tally.statuses["unfinished"],
    }
    others = {word: count for word, count in others.items() if any(count(s.tally) for s in series)}
    width = _WINS_FILL / len(series)
    for index, one in enumerate(series):
        counts = {seat: one.tally.wins(seat) for seat in range(len(one.seats))}
        counts |= {at: count(one.tally) for at, count in enumerate(others.values(), len(seats))}
        rates = [one.tally.rate(count) for count in counts.values()]
        errors = [[r.value - (r.low or 0) for r in rates], [(r.high or 0) - r.value for r in rates]]
        places = [at - _WINS_FILL / 2 + width * (index + 0.5) for at in counts]
        colour = _colour(index)
        axes.bar(places, [r.value for r in rates], width, yerr=errors, capsize=3, color=colour)
    labels = [*map(_text, seats), *others]
    axes.set_xticks(range(len(labels)), labels)
    axes.set_xlabel("seat")


def _rounds(tally: Tally) -> Counter[int]:
    found = Counter[int]()
    for value, games in tally.samples().get(measures.ROUNDS, {}).items():
        found[round(value)] += games
    return found


def _lengths(axes: Axes, series: Sequence[Series], in_rounds: bool) -> None:
    samples = [_rounds(one.tally) if in_rounds else one.tally.lengths for one in series]
    lengths = [length for sample in samples for length in sample] or [0]
    shortest = min(lengths)
    size = (max(lengths) - shortest) // _BINS + 1
    width = _LENGTHS_FILL * size / len(series)
    for index, one in enumerate(series):
        shares = [0.0] * _BINS
        for length, games in samples[index].items():
            shares[(length - shortest) // size] += games / one.tally.games
        first = shortest + (size - 1) / 2 + width * (index - (len(series) - 1) / 2)
        bins = {first + size * at: share for at, share in enumerate(shares) if share}
        axes.bar(list(bins), list(bins.values()), width, color=_colour(index))
    axes.xaxis.set_major_locator(MaxNLocator(_MOST_TICKS, integer=True, min_n_ticks=1))
    axes.set_xlabel("rounds" if in_rounds else "moves")
