"""Small helpers for any text that is shown to a person."""

import re
import shlex
import sys

from ruledeck.source.spans import Span

QUOTED_LENGTH = 40  # the most characters of source text that a message repeats

_ELLIPSIS = "..."
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """`text` with every character that could control a terminal replaced."""
    return _CONTROLS.sub("\ufffd", text)


def quoted_word(text: str) -> str:
    """`text` between backticks, cut short if it is long."""
    if len(text) > QUOTED_LENGTH:
        text = text[: QUOTED_LENGTH - len(_ELLIPSIS)] + _ELLIPSIS
    return f"`{text}`"


def for_shell(word: str) -> str:
    """As it must be typed in a command: for cmd and PowerShell on Windows, and otherwise for sh."""
    if sys.platform != "win32":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w.:/\\+-]+", word) else f'"{word}"'


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(span: Span) -> str:
    """The span's text for a message: on one line, cut short if it is long, and in backticks."""
    return quoted_word(" ".join(span.text.split()))
