"""Lays out what has happened: the log in full, or a recap of it in a few lines."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from rich.text import Text

from ruledeck.engine import Event
from ruledeck.session import Recap, Run
from ruledeck.ui.terminal.layout.fitting import Lines, Loss, Part
from ruledeck.ui.terminal.layout.screen import BOLD, DIM, HEADING, LABEL, Screen, joined, text

_STYLES = {"move": BOLD, "choice": BOLD, "decline": DIM, "value": DIM, "end": HEADING}
_LINES_KEPT = {Loss.LONG_NEWS: 5, Loss.MOST_NEWS: 3, Loss.ALL_BUT_THE_LAST_NEWS: 1}
_MOST_RECAP = 10  # lines, however tall the screen
_TITLE = "What happened"
_MORE = "more in `log`"


def narrate(
    screen: Screen,
    events: Iterable[Event],
    declines: bool = False,
    is_traced: Callable[[str], bool] = lambda _: False,
) -> list[Text]:
    """Each move opens a paragraph, and what came of it follows in sentences."""
    paragraphs: list[Text] = []
    last = ""
    for event in events:
        if (event.kind == "decline" and not declines) or (
            event.kind == "trace" and not is_traced(event.text)
        ):
            continue
        if event.kind == "phase":
            lead = joined(paragraphs.pop(), text(" › ", DIM)) if last == "phase" else Text()
            paragraphs.append(joined(lead, text(event.text, LABEL)))
        elif event.kind == "trace":
            paragraphs.append(text(f"    · {event.text}", DIM))
        else:
            sentence = text(event.sentence, _STYLES.get(event.kind, ""))
            # A player's choices within their own move belong to its paragraph.
            opener = paragraphs[-1].plain.split(None, 1)[:1] if paragraphs else []
            names = [word.rstrip(":,") for word in (*opener, *event.text.split()[:1])]
            opens = event.kind in ("move", "decline", "end") or (
                event.kind == "choice" and (len(names) < 2 or names[0] != names[1])
            )
            if opens or last in ("", "phase", "trace"):
                paragraphs.append(joined("  ", sentence))
            else:
                paragraphs[-1] = joined(paragraphs[-1], " ", sentence)
        last = event.kind
    return [line for paragraph in paragraphs for line in screen.wrapped(paragraph)]


def headed(screen: Screen, lines: Lines, note: str = "") -> Lines:
    return [*screen.rule(_TITLE, note=note), *lines] if lines else []


def run_text(run: Run, seats: Sequence[str]) -> Text:
    """`B: load Ping, idle ×3.` and then what the game said."""
    moves = ""
    if run.seat is not None and run.moves:
        colon = "" if run.opens_with_a_choice else ":"
        moves = f"{seats[run.seat]}{colon} {run.moves_text}. "
    return joined("  ", text(moves, BOLD), run.remarks_text)


def outcome_text(recap: Recap) -> Text:
    """The net changes, and the moves that were made unasked."""
    changes = [f"{change}." for change in recap.changes]
    if recap.played_for_you:
        changes.insert(0, f"Played for you: {', '.join(recap.played_for_you)}.")
    return text(f"  {' '.join(changes)}", LABEL)


def recap_part(screen: Screen, recap: Recap, seats: Sequence[str], story: Lines) -> Part:
    """The `story`, if there is one, is shown in its place while there is room."""
    told = [*(run_text(run, seats) for run in recap.runs), outcome_text(recap)]
    paragraphs: Lines = []
    for paragraph in (each for each in told if each.plain.strip()):
        paragraph.rstrip()
        if paragraphs and paragraphs[-1].cell_len + paragraph.cell_len <= screen.width:
            paragraphs[-1] = joined(paragraphs[-1], paragraph)  # short ones share a line
        else:
            paragraphs.append(paragraph)
    part = Part(lambda: headed(screen, story) or _shortened(screen, paragraphs, _MOST_RECAP))
    for loss, most in _LINES_KEPT.items():
        part.or_else(loss, partial(_shortened, screen, paragraphs, most))
    return part.or_else(Loss.NEWS)


def _shortened(screen: Screen, paragraphs: Lines, most: int) -> Lines:
    """The longest paragraphs lose their ends, and then the oldest go."""
    if most == 1 and paragraphs:  # one line has no room for a heading
        return [screen.clipped(Text().join(paragraphs[-2:]))]
    blocks = [screen.wrapped(paragraph) for paragraph in paragraphs[-most:]]
    while sum(map(len, blocks)) > most:
        longest = max(blocks, key=len)
        dropped = longest.pop()
        longest[-1] = screen.clipped(joined(longest[-1], " ", dropped.plain.strip(), " …"))
    return headed(screen, [line for block in blocks for line in block], _MORE)
