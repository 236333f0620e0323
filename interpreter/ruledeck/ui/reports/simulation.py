"""What `simulate` says, as the blocks of a report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TypedDict

from attrs import evolve, frozen

from ruledeck.engine import AT_LIMIT, Game
from ruledeck.ir import model
from ruledeck.ir.analysis import usage
from ruledeck.source.text import counted
from ruledeck.stats import Estimate, Lineup, Simulation, Tally, intervals, measures
from ruledeck.stats.measures import Figure
from ruledeck.stats.tally import Category, Use, advantage, shown_names, wins
from ruledeck.ui.reports import figures
from ruledeck.ui.reports.blocks import Block, Charts, Heading, Lines, Paragraph, Table
from ruledeck.ui.reports.figures import cells, number, percent

_BRIEF = 12  # rows of a long table, in the terminal
_SLOWEST = 15
_OPTION_WIDTH = 40
_SOURCE_WIDTH = 56


class SlowLine(TypedDict):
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
    start: model.Test | None = None

    @property
    def capped(self) -> int:
        """The games that reached `max_moves`."""
        return self.tally.statuses["unfinished"] - self.result.stopped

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
        if category == "action":
            offered = usage.in_play(rules)
            routines = (r for r in rules.routines if r in offered and not r.is_ability)
            actions = [r.name for r in routines if r.word == "action"]
            return self.tally.uses(category, actions)
        declared = [card.name for card in rules.cards.values() if not card.removed]
        picked = [use.name for use in self.tally.uses(category)]
        return self._as_shown(self.tally.uses(category, declared + picked))

    def roles(self) -> list[Use]:
        return self._as_shown(self.tally.roles())

    def _as_shown(self, uses: list[Use]) -> list[Use]:
        names = shown_names(self.game)
        return [evolve(use, name=names.get(use.name, use.name)) for use in uses]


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
    if first.start:
        title += f', from "{figures.clipped(first.start.name, _OPTION_WIDTH)}"'
    return Paragraph(f"{title}: {counted(games, 'game')}, {seats}, seed {seed}")


def blocks(runs: Sequence[Run], is_brief: bool) -> Iterator[Block]:
    yield Paragraph("Brackets hold 95% intervals.", "aside")
    for run in runs:
        yield from _problems(run)
    if not runs[0].result.is_dealt_anew:
        yield Paragraph("The test holds only for its own deal, so every game has that.", "aside")
    yield from _answers(runs)
    if runs[0].label:
        yield from _sweep(runs)
        yield Charts()
    else:
        yield from _results(runs[0])
        yield Charts()
        yield from _length_and_endings(runs[0].tally, is_brief)
        yield from _figures(runs[0].tally)
        for category in ("action", "card"):
            yield from _uses(runs[0], category, is_brief)
    if lines := slowest(runs):
        yield Heading("Where the time goes")
        rows = [
            (
                percent(row["share"]),
                f"{row['file']}:{row['line']}",
                figures.clipped(row["text"], _SOURCE_WIDTH),
            )
            for row in lines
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
    if run.capped:
        games, most = counted(run.capped, "game"), counted(run.lineup.max_moves, "move")
        yield Paragraph(f"warning: {games}{where} had not ended after {most}.", "doubt")
    elif (limited := run.tally.at_limit[True] - run.result.stopped) * 2 > run.tally.games:
        games = f"{limited:,} of {counted(run.tally.games, 'game')}{where}"
        yield Paragraph(f"warning: {games} ended at a limit, unlike real ones.", "doubt")
    if run.result.stopped:
        games = counted(run.result.stopped, "game")
        yield Paragraph(
            f"{games}{where} stopped, unfinished, where the test's `start at` ends.", "aside"
        )


def _answers(runs: Sequence[Run]) -> Iterator[Block]:
    rows = []
    for run in runs:
        for answer in run.tally.answered():
            question = " ".join(filter(None, [run.label, answer.question]))
            if answer.mean:
                rows.append(
                    (question, "", *cells(answer.mean, percent if answer.is_rate else number))
                )
            for rank, (value, share) in enumerate(() if answer.mean else answer.shares.items()):
                rows.append(("" if rank else question, value, *cells(share, percent)))
    if rows:
        yield Heading("Answers")
        yield Table(("", "", "", ""), rows, "<<><")


def _average(sample: Mapping[Figure, int]) -> tuple[str, str]:
    return cells(measures.average(sample), percent if measures.is_rate(sample) else number)


def _figures(tally: Tally) -> Iterator[Block]:
    rows = [
        (name, *_average(sample))
        for name, sample in tally.samples().items()
        if name != AT_LIMIT or True in sample
    ]
    if rows:
        yield Heading("Figures of finished games")
        yield Table(("", "", ""), rows, "<><")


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
        yield Paragraph(_advantage(tally.winners, names, tally) or is_level)
    if len(tally.openers) > 1:
        yield from _by_turn(run)
    if run.bots and tally.bot_wins:
        yield Heading(f"Bots, in the {counted(tally.bot_wins.total(), 'game')} that one kind won")
        rates = [(kind, *cells(tally.bot_win_rate(kind), percent)) for kind in run.bots]
        yield Table(("Bot", "Wins", ""), rates, "<><")


def turn_rates(run: Run) -> list[Estimate]:
    turns = run.tally.winning_turns
    places = range(run.game.players if turns else 0)
    return [intervals.proportion(wins(turns, place), turns.total()) for place in places]


def _by_turn(run: Run) -> Iterator[Block]:
    """Where a lot decides who begins, an advantage in beginning does not show by seat."""
    rates = enumerate(turn_rates(run), 1)
    yield Heading("By place, counted from the seat with the first turn")
    yield Table(("Place", "Wins", ""), [(str(n), *cells(r, percent)) for n, r in rates], "<><")
    names = ["the first player", *(f"place {n}" for n in range(2, run.game.players + 1))]
    if sentence := _advantage(run.tally.winning_turns, names, run.tally):
        yield Paragraph(sentence)


def _advantage(winners: Counter[tuple[int, ...]], names: Sequence[str], tally: Tally) -> str:
    gap = advantage(winners, len(names), tally.risk_of_advantage)
    if gap is None:
        return ""
    best_seat, worst_seat, is_significant = gap
    best, worst = names[best_seat], names[worst_seat]
    best = best[0].upper() + best[1:]
    if is_significant:
        return f"{best} has an advantage over {worst} that luck does not explain."
    return f"{best} is ahead of {worst}, but it could still be luck: play more games."


def spread(tally: Tally) -> dict[str, int | None]:
    shares = {"shortest": 0, "median": 0.5, "longest": 1}
    lengths = tally.lengths
    return {
        word: intervals.quantile(lengths, at) if lengths else None for word, at in shares.items()
    }


def by_count(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))


def _length_and_endings(tally: Tally, is_brief: bool) -> Iterator[Block]:
    if not tally.lengths:
        return
    mean = " ".join(filter(None, cells(tally.mean_length())))
    extremes = ", ".join(f"{word} {moves:,}" for word, moves in spread(tally).items())
    yield Heading("Length in moves" + (", of finished games" if tally.cut_lengths else ""))
    yield Paragraph(f"mean {mean}, {extremes}")
    rows = [(name, f"{n:,}", *cells(tally.rate(n), percent)) for name, n in by_count(tally.endings)]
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
            use.role,
            number(use.times / games),
            percent(use.users / (games * run.game.players)),
            *cells(use.win_rate, percent),
        )
        for use in (uses if category == "action" else run.roles())
        if use.times
    ]
    if not rows:
        return
    yield Heading("Actions" if category == "action" else "Cards picked in a move")
    header = (category.capitalize(), "As", "Uses a game", "Players using it", "Their wins", "")
    table = Table(header, rows, "<<>>><")
    if category == "action":
        table = Table(header[:1] + header[2:], [row[:1] + row[2:] for row in rows], "<>>><")
    yield from _cut(table, is_brief)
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
    own = [
        (run.label, name, *_average(sample))
        for run in runs
        for name, sample in run.tally.samples().items()
        if name not in measures.BUILT_IN
    ]
    if own:
        yield Heading("Measures")
        yield Table(("", "", "", ""), sorted(own, key=lambda row: row[1]), "<<><")
    yield Paragraph("To test whether two values really differ, use `ruledeck validate`.", "aside")


def slowest(runs: Sequence[Run]) -> list[SlowLine]:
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
