"""Lays out a seat's log: each move opens a paragraph, and what came of it follows in sentences."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from rich.text import Text

from ruledeck.engine import Event, opened
from ruledeck.ui.terminal.layout.screen import BOLD, DIM, HEADING, LABEL, Screen, joined, text

_STYLES = {"move": BOLD, "choice": BOLD, "decline": DIM, "value": DIM, "end": HEADING}


def narrate(
    screen: Screen,
    events: Iterable[Event],
    declines: bool = False,
    is_traced: Callable[[str], bool] = lambda _: False,
) -> list[Text]:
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
            sentence = text(_as_sentence(event), _STYLES.get(event.kind, ""))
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


def _as_sentence(event: Event) -> str:
    words = opened(event.text.rstrip())
    return words if words.endswith((".", "!", "?", ":", "…")) else f"{words}."
