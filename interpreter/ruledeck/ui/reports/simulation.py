"""What `simulate` says: as blocks, as JSON fields and as CSV."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypedDict

from attrs import frozen

from ruledeck.engine import Game
from ruledeck.ir.analysis import usage
from ruledeck.source.text import counted, harmless
from ruledeck.stats import Estimate, Lineup, Simulation, Tally, intervals
from ruledeck.stats.tally import Category, Use, advantage, wins
from ruledeck.ui.reports import figures
from ruledeck.ui.reports.blocks import Block, Charts, Heading, Lines, Paragraph, Table
from ruledeck.ui.reports.figures import cells, number, percent

_BRIEF = 12  # rows of a long table, in the terminal
_SLOWEST = 15
_OPTION_WIDTH = 40
_SOURCE_WIDTH = 56
_SEAT_COLUMNS = ("bot", "won", "score")


class _SlowLine(TypedDict):
    file: str
    line: int
    share: float
    text: str


@frozen
class Run:
    """`label` tells the runs of a sweep apart: `hand_size=7`."""

    label: str
    game: Game
    lineup: Lineup
    result: Simulation

    @property
    def tally(self) -> Tally:
        return self.result.tally

    @property
    def bots(self) -> list[str]:
        """The kinds of bot, if there is more than one."""
        kinds = list(dict.fromkeys(self.lineup.seats))
        return kinds if len(kinds) > 1 else []

    def uses(self, category: Category) -> list[Use]:
        rules = self.game.rules
        if category == "card":
            return self.tally.uses(
                category, [c.name for c in rules.cards.values() if not c.removed]
            )
        offered = usage.in_play(rules)
        routines = (r for r in rules.routines if r in offered and not r.is_ability)
        actions = [r.name for r in routines if r.word == "action"]
        return self.tally.uses(category, actions)


def headline(runs: Sequence[Run], seed: int) -> Paragraph:
    first, games = runs[0], sum(run.tally.games for run in runs)
    seats = figures.lineup(first.lineup, first.game.players)
    if len({run.game.players for run in runs}) > 1:
        seats = seats.partition(", ")[2]
    options = [
        f"{n}={v}" for n, v in first.game.options.items() if not first.label.startswith(f"{n}=")
    ]
    title = ", ".join(
        [first.game.title, *(figures.clipped(text, _OPTION_WIDTH) for text in options)]
    )
    return Paragraph(f"{title}: {counted(games, 'game')}, {seats}, seed {seed}")


def blocks(runs: Sequence[Run], is_brief: bool) -> Iterator[Block]:
    yield Paragraph("Brackets hold 95% intervals.", "aside")
    for run in runs:
        yield from _problems(run)
    if runs[0].label:
        yield from _sweep(runs)
        yield Charts()
    else:
        yield from _results(runs[0])
        yield Charts()
        yield from _length_and_endings(runs[0].tally, is_brief)
        for category in ("action", "card"):
            yield from _uses(runs[0], category, is_brief)
    if slowest := _slowest(runs):
        yield Heading("Where the time goes")
        rows = [
            (
                percent(row["share"]),
                f"{row['file']}:{row['line']}",
                figures.clipped(row["text"], _SOURCE_WIDTH),
            )
            for row in slowest
        ]
        yield Table(("Time", "Line", ""), rows, "><<")
        yield Paragraph(
            "A line's time leaves out what it calls. An action's first line lists its moves.",
            "aside",
        )


def _problems(run: Run) -> Iterator[Block]:
    statuses = run.tally.statuses
    where = f" with {run.label}" if run.label else ""
    if failed := run.result.first_failure:
        yield Paragraph(
            f"A rule failed in {counted(statuses['failed'], 'game')}{where}, first in the one with "
            f"seed {failed.seed}. `ruledeck fuzz` finds a short example.",
            "bad",
        )
        yield Lines(failed.failure or "")
    if statuses["unfinished"]:
        games, most = counted(statuses["unfinished"], "game"), counted(run.lineup.max_moves, "move")
        yield Paragraph(f"warning: {games}{where} had not ended after {most}.", "doubt")


def _results(run: Run) -> Iterator[Block]:
    tally, seats = run.tally, run.game.seats
    has_bots = run.bots and not run.lineup.alternate
    rows = [
        (
            f"{name} ({run.lineup.seats[seat]})" if has_bots else name,
            *cells(tally.win_rate(seat), percent),
            *cells(tally.mean_score(seat)),
        )
        for seat, name in enumerate(seats)
    ]
    others = {
        "draw": tally.draws,
        "loss": tally.losses.total(),
        "unfinished": tally.statuses["unfinished"],
        "failed": tally.statuses["failed"],
    }
    rows += [(word, *cells(tally.rate(n), percent), "", "") for word, n in others.items() if n]
    yield Heading("Results")
    yield Table(("Seat", "Wins", "", "Mean score", ""), rows, "<><><")
    if not has_bots and len(seats) > 1:
        names = [f"seat {name}" for name in seats]
        is_level = "No seat has an advantage that these games can tell from luck."
        yield Paragraph(_advantage(tally.winners, names) or is_level)
    if len(tally.openers) > 1:
        yield from _by_turn(run)
    if run.bots and tally.bot_wins:
        yield Heading(f"Bots, in the {counted(tally.bot_wins.total(), 'game')} that one kind won")
        rates = [(kind, *cells(tally.bot_win_rate(kind), percent)) for kind in run.bots]
        yield Table(("Bot", "Wins", ""), rates, "<><")


def _turn_rates(run: Run) -> list[Estimate]:
    turns = run.tally.winning_turns
    places = range(run.game.players if turns else 0)
    return [intervals.proportion(wins(turns, place), turns.total()) for place in places]


def _by_turn(run: Run) -> Iterator[Block]:
    """Where a lot decides who begins, an advantage in beginning does not show by seat."""
    rates = enumerate(_turn_rates(run), 1)
    yield Heading("By place, counted from the seat with the first turn")
    yield Table(("Place", "Wins", ""), [(str(n), *cells(r, percent)) for n, r in rates], "<><")
    names = ["the first player", *(f"place {n}" for n in range(2, run.game.players + 1))]
    if sentence := _advantage(run.tally.winning_turns, names):
        yield Paragraph(sentence)


def _advantage(winners: Counter[tuple[int, ...]], names: Sequence[str]) -> str:
    gap = advantage(winners, len(names))
    if gap is None:
        return ""
    best_seat, worst_seat, is_significant = gap
    best, worst = names[best_seat], names[worst_seat]
    best = best[0].upper() + best[1:]
    if is_significant:
        return f"{best} has an advantage over {worst} that luck does not explain."
    return f"{best} is ahead of {worst}, but it could still be luck: play more games."


def _spread(tally: Tally) -> dict[str, int]:
    shares = {"shortest": 0, "median": 0.5, "longest": 1}
    return {word: intervals.quantile(tally.lengths, share) for word, share in shares.items()}


def _by_count(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))


def _length_and_endings(tally: Tally, is_brief: bool) -> Iterator[Block]:
    mean = " ".join(filter(None, cells(tally.mean_length())))
    spread = ", ".join(f"{word} {moves:,}" for word, moves in _spread(tally).items())
    yield Heading("Length in moves")
    yield Paragraph(f"mean {mean}, {spread}")
    rows = [
        (name, f"{n:,}", *cells(tally.rate(n), percent)) for name, n in _by_count(tally.endings)
    ]
    if rows:
        yield Heading("Endings")
        yield from _cut(Table(("Ending", "Games", "Share", ""), rows, "<>><"), is_brief)


def _cut(table: Table, is_brief: bool) -> Iterator[Block]:
    if not is_brief or len(table.rows) <= _BRIEF + 1:
        yield table
        return
    yield Table(table.header, table.rows[:_BRIEF], table.align)
    yield Paragraph(f"and {len(table.rows) - _BRIEF} more, which --all lists", "aside")


def _uses(run: Run, category: Category, is_brief: bool) -> Iterator[Block]:
    uses, games = run.uses(category), run.tally.games
    rows = [
        (
            use.name,
            number(use.times / games),
            percent(use.users / (games * run.game.players)),
            *cells(use.win_rate, percent),
        )
        for use in uses
        if use.times
    ]
    if not rows:
        return
    yield Heading("Actions" if category == "action" else "Cards picked in a move")
    header = (category.capitalize(), "Uses a game", "Players using it", "Their wins", "")
    yield from _cut(Table(header, rows, "<>>><"), is_brief)
    if unused := [use.name for use in uses if not use.times]:
        if is_brief and len(unused) > _BRIEF + 1:
            unused[_BRIEF:] = [f"{len(unused) - _BRIEF} more"]
        yield Paragraph(
            f"Never {'used' if category == 'action' else 'picked'}: {figures.listed(unused)}."
        )


def _sweep(runs: Sequence[Run]) -> Iterator[Block]:
    results, lengths = [], []
    for run in runs:
        tally = run.tally
        for seat, name in enumerate(run.game.seats):
            figure = (*cells(tally.win_rate(seat), percent), *cells(tally.mean_score(seat)))
            results.append(("" if seat else run.label, name, *figure))
        for kind in run.bots if run.lineup.alternate else ():
            results.append(("", kind, *cells(tally.bot_win_rate(kind), percent), "", ""))
        rates = (cells(tally.rate(n), percent) for n in (tally.draws, tally.statuses["unfinished"]))
        lengths.append(
            (run.label, *cells(tally.mean_length()), *(c for pair in rates for c in pair))
        )
    yield Heading("Results")
    yield Table(("", "Seat", "Wins", "", "Mean score", ""), results, "<<><><")
    yield Heading("Length and endings")
    yield Table(("", "Moves", "", "Draws", "", "Unfinished", ""), lengths, "<><><><")
    yield Paragraph(
        "To test whether two values really differ, use `ruledeck validate --set`.", "aside"
    )


def _slowest(runs: Sequence[Run]) -> list[_SlowLine]:
    times = sum((run.result.times for run in runs), Counter[tuple[str, int]]())
    texts = runs[0].game.rules.sources.texts
    return [
        {
            "file": file,
            "line": line,
            "share": time / times.total(),
            "text": texts[file].split("\n")[line - 1].strip(),
        }
        for (file, line), time in times.most_common(_SLOWEST)
    ]


def as_json(runs: Sequence[Run], seed: int) -> dict[str, object]:
    """A sweep's own fields are those of all its games together."""
    whole = Simulation()
    for run in runs:
        whole.merge(run.result)
    widest = max(runs, key=lambda run: run.game.players)
    found: dict[str, object] = {
        "title": widest.game.title,
        "seed": seed,
        **_fields(Run("", widest.game, widest.lineup, whole)),
    }
    if runs[0].label:
        found["sweep"] = [
            dict(zip(("option", "value"), run.label.split("=", 1), strict=True)) | _fields(run)
            for run in runs
        ]
    if slowest := _slowest(runs):
        found["profile"] = slowest
    return found


def _fields(run: Run) -> dict[str, object]:
    tally, failed = run.tally, run.result.first_failure

    def uses(category: Category) -> list[dict[str, object]]:
        return [
            {"name": use.name, "uses": use.times, "users": use.users}
            | figures.fields("win_rate", use.win_rate)
            for use in run.uses(category)
        ]

    return {
        "games": tally.games,
        "moves": tally.moves,
        "unfinished": tally.statuses["unfinished"],
        "draws": tally.draws,
        "losses": tally.losses.total(),
        "failed": tally.statuses["failed"],
        "first_failure": failed and {"seed": failed.seed, "message": failed.failure},
        "seats": [
            {"name": name, "wins": tally.wins(seat)}
            | figures.fields("win_rate", tally.win_rate(seat))
            | figures.fields("mean_score", tally.mean_score(seat))
            for seat, name in enumerate(run.game.seats)
        ],
        "places": [figures.fields("win_rate", rate) for rate in _turn_rates(run)],
        "bots": [
            {"name": kind, "wins": tally.bot_wins[kind]}
            | figures.fields("win_rate", tally.bot_win_rate(kind))
            for kind in run.bots
        ],
        "length": figures.fields("mean", tally.mean_length()) | _spread(tally),
        "endings": [{"name": name, "games": games} for name, games in _by_count(tally.endings)],
        "actions": uses("action"),
        "cards": uses("card"),
    }


def as_csv(runs: Sequence[Run]) -> bytes:
    """A row a game. The byte-order mark makes spreadsheets read it as UTF-8."""
    seats = max((run.game.seats for run in runs), key=len)
    swept = ["sweep"] if runs[0].label else []
    text = io.StringIO()
    writer = csv.writer(text)
    by_seat = [f"{word}_{seat}" for seat in seats for word in _SEAT_COLUMNS]
    writer.writerow([*swept, "game", "seed", "status", "moves", "ending", "winners", *by_seat])
    for run in runs:
        for game in run.result.rows:
            result, kinds = game.result, run.lineup.kinds(run.game.players, game.number)
            row: list[object] = [_as_text(run.label)] if swept else []
            row += [game.number + 1, game.seed, game.status, game.moves]
            row += [
                _as_text(result.ending if result else ""),
                " ".join(seats[s] for s in game.winners),
            ]
            for seat, kind in enumerate(kinds):
                row += [
                    kind,
                    int(seat in game.winners),
                    _as_number(result.scores[seat]) if result else "",
                ]
            writer.writerow(row + [""] * len(_SEAT_COLUMNS) * (len(seats) - len(kinds)))
    return text.getvalue().encode("utf-8-sig", "replace")


def _as_text(text: str) -> str:
    """A spreadsheet runs a cell that opens like a formula, unless an apostrophe comes first."""
    text = harmless(text)
    return (
        f"'{text}"
        if text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text[:1] in ("\t", "\n")
        else text
    )


def _as_number(score: int | Fraction) -> int | float:
    """A spreadsheet would take `1/2` for a date."""
    return int(score) if score.denominator == 1 else float(score)
