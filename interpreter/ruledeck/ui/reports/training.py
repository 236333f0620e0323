"""What `train` prints: the learned bot's strength, and its preferences in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import frozen

from ruledeck.bots import Habit, Policy
from ruledeck.engine import Game
from ruledeck.source.text import counted
from ruledeck.stats.intervals import Estimate
from ruledeck.stats.tally import Tally
from ruledeck.ui.reports import figures
from ruledeck.ui.reports.blocks import Block, Heading, Paragraph

_BRIEF = 8  # preferences of each sort
_LEAST_GAP = 0.1  # from chance, for a move to be called preferred
_AVOIDED = 0.5  # of its share by chance, below which a move is called avoided
_DOMINANT = 0.9


@frozen
class Trained:
    """In `learned` every seat is the learned bot. In `rival`, `random` has all seats but one.

    In a co-operative game `random` has them all.
    """

    game: Game
    policy: Policy
    habits: Sequence[Habit]
    learned: Tally
    rival: Tally

    @property
    def win_rate(self) -> Estimate | None:
        if self.game.is_cooperative:
            return self.learned.win_rate(0) if self.learned.games else None
        return self.rival.bot_win_rate("learned")

    @property
    def preferences(self) -> list[Habit]:
        return [
            habit
            for habit in self.habits
            if _is_liked(habit) or _is_avoided(habit) or habit.circumstance
        ]


def _is_liked(habit: Habit) -> bool:
    return habit.share - habit.by_chance >= _LEAST_GAP


def _is_avoided(habit: Habit) -> bool:
    is_far = habit.by_chance - habit.share >= _LEAST_GAP
    return is_far or habit.share < _AVOIDED * habit.by_chance


def _sentence(habit: Habit) -> str:
    text = f"{habit.move}: {habit.share:.0%} of the times that it could"
    text += f", where chance gives {habit.by_chance:.0%}"
    if when := habit.circumstance:
        text += f"; {when.share:.0%} when {when.fact}, and {when.otherwise:.0%} otherwise"
    return f"{text}."


def headline(trained: Trained) -> Paragraph:
    game, moves = trained.game, trained.policy.moves
    return Paragraph(f"{game.title}, {counted(game.players, 'player')}: trained on {moves:,} moves")


def blocks(trained: Trained, is_brief: bool) -> Iterator[Block]:
    yield Heading("Strength")
    yield Paragraph(_strength(trained))
    yield Paragraph(_endings(trained.learned))
    habits = trained.preferences
    groups = {
        "It prefers": [habit for habit in habits if _is_liked(habit)],
        "It avoids": [habit for habit in habits if _is_avoided(habit)],
        "It depends": [habit for habit in habits if not (_is_liked(habit) or _is_avoided(habit))],
    }
    for title, group in groups.items():
        if group:
            yield Heading(title)
        shown = group[:_BRIEF] if is_brief else group
        yield from (Paragraph(_sentence(habit)) for habit in shown)
        if len(shown) < len(group):
            yield Paragraph(f"--all shows {len(group) - len(shown)} more.", "aside")
    if not habits:
        yield Heading("Preferences")
        yield Paragraph("It has none: it makes each move about as often as chance would.")
    elif always := [habit.move for habit in groups["It prefers"] if habit.share >= _DOMINANT]:
        yield Heading("Nearly always")
        moves = figures.listed(always[:_BRIEF])
        yield Paragraph(f"{moves}. If that was meant to be a real choice, it may be too strong.")


def _strength(trained: Trained) -> str:
    rate, rival = trained.win_rate, trained.rival
    if rate is None:
        return f"None of {counted(rival.games, 'game')} against random had one winner."
    won = f"{figures.percent(rate.value)} ({figures.bounds(rate, figures.percent).strip('()')})"
    if trained.game.is_cooperative:
        by_luck = figures.percent(rival.win_rate(0).value)
        return (
            f"It wins {won} of {counted(trained.learned.games, 'game')}, and random wins {by_luck}."
        )
    rivals = trained.game.players - 1
    against = "random" if rivals == 1 else f"{rivals} random players"
    return f"It wins {won} of {counted(rival.bot_wins.total(), 'decided game')} against {against}."


def _endings(tally: Tally) -> str:
    counts = [*tally.endings.most_common(_BRIEF)]
    counts += [(word, n) for word in ("unfinished", "failed") if (n := tally.statuses[word])]
    shares = ", ".join(f"{name} {count / tally.games:.0%}" for name, count in counts)
    length = counted(round(tally.moves / tally.games), "move")
    return f"Its own {counted(tally.games, 'game')} last {length} on average, and end: {shares}."


def as_json(trained: Trained) -> dict[str, object]:
    learned, rival = trained.learned, trained.rival
    is_cooperative = trained.game.is_cooperative
    return {
        "title": trained.game.title,
        "players": trained.game.players,
        "moves": trained.policy.moves,
        "strength": {
            "against": None if is_cooperative else "random",
            "games": learned.games if is_cooperative else rival.games,
            "decided": learned.games if is_cooperative else rival.bot_wins.total(),
            **figures.fields("win_rate", trained.win_rate),
        },
        "endings": [{"name": name, "games": n} for name, n in learned.endings.most_common()],
        "unfinished": learned.statuses["unfinished"],
        "failed": learned.statuses["failed"],
        "preferences": [
            {
                "move": habit.move,
                "text": _sentence(habit),
                "offers": habit.offers,
                "share": habit.share,
                "by_chance": habit.by_chance,
            }
            for habit in trained.preferences
        ],
    }
