"""What `balance` says: as blocks, as a page and as JSON fields."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import median

from ruledeck.source.text import counted
from ruledeck.stats import intervals
from ruledeck.stats.balance import Balance, Worth
from ruledeck.ui.reports import figures
from ruledeck.ui.reports.blocks import Block, Charts, Heading, Lines, Paragraph, Table
from ruledeck.ui.reports.figures import bounds, cells, clipped, listed

_BRIEF = 8  # rows at each end of a long table, and names in a sentence
_NAME_WIDTH = 24
_PLOT_WIDTH = 21
_MOST = 0.5
_CAPTION = "Gain in wins, with 95% intervals"


def headline(found: Balance) -> Paragraph:
    said = []
    for label in ("too strong", "never worth it", "weak"):
        if names := [_name(each) for each in found.cards + found.actions if each.label == label]:
            said.append(f"{label}: {_some(names)}")
    if not said:
        margins = [intervals.Z * each.error for each in found.cards or found.actions]
        within = f", to within about {100 * median(margins):.0f} points" if margins else ""
        return Paragraph(f"no card or action stands out{within}", "good")
    return Paragraph("; ".join(said), "doubt")


def _name(worth: Worth) -> str:
    return f"`{worth.name}`" if worth.category == "action" else worth.name


def _some(names: Sequence[str], is_brief: bool = True) -> str:
    if is_brief and len(names) > _BRIEF + 1:
        return listed([*names[:_BRIEF], f"{len(names) - _BRIEF} more"])
    return listed(names)


def blocks(found: Balance, is_brief: bool, is_page: bool = False) -> Iterator[Block]:
    games, seats = (
        counted(len(found.games), "game"),
        figures.lineup(found.lineup, found.game.players),
    )
    yield Paragraph(f"{found.game.title}: {games}, {seats}, seed {found.seed}", "aside")
    if failures := [game.failure for game in found.games if game.failure]:
        count = counted(len(failures), "game")
        yield Paragraph(f"A rule failed in {count}. `ruledeck fuzz` finds a short example.", "bad")
        yield Lines(failures[0])
    if found.limited > _MOST:
        share = f"{found.limited:.0%}"
        yield Paragraph(
            f"warning: {share} of the games ended at a limit, unlike real ones", "doubt"
        )
    yield Charts()
    tables = {
        "Dealt cards: the gain in wins from drawing one, in place of another card": [
            each for each in found.cards if each.method == "dealt"
        ],
        "Chosen cards: the wins that a player loses when barred from one": [
            each for each in found.cards if each.method == "chosen"
        ],
        "Actions: the wins that a player loses when barred from one": found.actions,
    }
    for title, worths in tables.items():
        if worths:
            yield Heading(title)
            yield from _table(worths, is_brief, has_plot=not is_page)
    if found.unjudged:
        yield Heading("Not judged")
        names = _some(found.unjudged, is_brief)
        yield Paragraph(f"Never dealt to a player by lot, and never a choice: {names}.")
    yield Heading("How to read this")
    yield Paragraph(" ".join(_key(found)), "aside")


def _table(worths: Sequence[Worth], is_brief: bool, has_plot: bool) -> Iterator[Block]:
    middle = worths[_BRIEF:-_BRIEF] if is_brief else []
    shown = [each for each in worths if each.label or each not in middle]
    effects = [each.effect for each in shown]
    low = min(0.0, *(effect.low or 0 for effect in effects))
    high = max(0.0, *(effect.high or 0 for effect in effects))
    rows = [
        (
            clipped(each.name, _NAME_WIDTH),
            _points(each.effect.value),
            bounds(each.effect, _points),
            _plot(each, low, high) if has_plot else "",
            "" if each.chosen is None else f"{each.chosen:.0%}",
            each.label,
        )
        for each in shown
    ]
    chosen = "Wanted" if any(each.chosen is not None for each in shown) else ""
    marked = frozenset(
        at for at, each in enumerate(shown) if each.label not in ("", "seldom chosen")
    )
    yield Table(("", "Points", "95% interval", "", chosen, ""), rows, "<><<><", marked)
    if len(shown) < len(worths):
        yield Paragraph(f"and {len(worths) - len(shown)} in between, which --all lists", "aside")
    for each in shown:
        if each.forced:
            loss, interval = cells(each.forced, lambda share: f"{100 * share:.1f}")
            yield Paragraph(
                f"A player made to take {_name(each)} wins less, by {loss} points {interval}."
            )


def _key(found: Balance) -> Iterator[str]:
    """What the table's words mean, and what it cannot show."""
    worths = found.cards + found.actions
    yield "Points are percentage points of wins, whatever the score."
    if any(each.chosen is not None for each in worths):
        yield "Wanted is how often the bots went for it, of the games with it on offer."
    if any(each.label == "seldom chosen" for each in worths):
        yield "What is seldom chosen may be poor, or one of several equals; more games may tell."
    if any(not each.label and abs(each.value) > intervals.Z * each.error for each in worths):
        yield "A row is labelled only if it stands out by more than luck among so many."


def _points(share: float) -> str:
    return f"{100 * share:+z.1f}".replace("+0.0", "0.0")


def _plot(worth: Worth, low: float, high: float) -> str:
    """The interval as a line, beside a bar at zero."""

    def column(value: float | None) -> int:
        return round(((value or 0) - low) / (high - low) * (_PLOT_WIDTH - 1))

    effect = worth.effect
    line = range(column(effect.low), column(effect.high) + 1)
    marks = ["─" if at in line else " " for at in range(_PLOT_WIDTH)]
    marks[column(0)] = "┼" if column(0) in line else "│"
    marks[column(effect.value)] = "●"
    return "".join(marks)


def as_page(found: Balance) -> bytes:
    from ruledeck.ui.reports import charts, page

    groups = {"Cards": found.cards, "Actions": found.actions}
    pictures = [
        (f"{name}: {_CAPTION.lower()}", charts.effects(worths))
        for name, worths in groups.items()
        if worths
    ]
    body = blocks(found, is_brief=False, is_page=True)
    return page.page(found.game.title, headline(found), body, pictures, None, set())


def as_json(found: Balance) -> dict[str, object]:
    def fields(worth: Worth) -> dict[str, object]:
        return {
            "name": worth.name,
            **figures.fields("effect", worth.effect),
            "method": worth.method,
            "wanted": worth.chosen,
            "verdict": worth.label or None,
        }

    return {
        "title": found.game.title,
        "seed": found.seed,
        "games": len(found.games),
        "failed": sum(game.failure is not None for game in found.games),
        "seats": list(found.lineup.kinds(found.game.players)),
        "cards": list(map(fields, found.cards)),
        "actions": list(map(fields, found.actions)),
        "unjudged": found.unjudged,
    }
