"""Small helpers for any text that is shown to a person."""

import re

from ruledeck.source.spans import Span

_LONGEST_QUOTE = 40  # characters
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """`text` with every character that could control a terminal replaced."""
    return _CONTROLS.sub("\ufffd", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(span: Span) -> str:
    """The span's text for a message: on one line, cut short if it is long, and in backticks."""
    text = " ".join(span.text.split())
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - len("...")] + "..."
    return f"`{text}`"
