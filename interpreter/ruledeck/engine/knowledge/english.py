"""Small pieces of English for the log's sentences."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

UNKNOWN = "a card"
_VERBS = {"until": "lasts until", "aimed": "is aimed at"}  # for variables of the library
_STATE = re.compile(r"\w+(ed|ing)|out|active|all in|face (up|down)")  # reads after "is"


def listed(names: Sequence[str | None], in_order: bool = False) -> str:
    """`Ping ×2, Alarm and 3 other cards`, where None stands for an unknown piece."""
    known = [name for name in names if name is not None]
    unknown = len(names) - len(known)
    if not in_order:
        known = [name if n == 1 else f"{name} ×{n}" for name, n in Counter(known).items()]
    if unknown == 1:
        known.append("another card" if known else UNKNOWN)
    elif unknown:
        known.append(f"{unknown} other cards" if known else f"{unknown} cards")
    return " and ".join(filter(None, [", ".join(known[:-1]), *known[-1:]]))


def is_plural(noun: str) -> bool:
    """In `tricks played`, it is the tricks that count."""
    head = re.sub(r" \w+ed$", "", noun)
    return head.endswith("s") and not head.endswith(("ss", "us", "'s"))


def flag_sentence(holder: str | None, name: str, is_set: bool) -> str:
    """`A is now out`, `A no longer has priority`. A name that fits no such form is a mark."""
    now = "now" if is_set else "no longer"
    first, _, rest = name.partition(" ")
    if holder is None:
        return f'the game is {now} marked "{name}"'
    if rest and first in ("has", "can"):
        return f"{holder} {now} {name}"
    if rest and first == "is":
        return f"{holder} is {now} {rest}"
    return f"{holder} is {now} {name if _STATE.fullmatch(name) else f'marked {name}'}"


def value_sentence(holder: str | None, name: str, value: str) -> str:
    """`A's status is now off`. A few names are not nouns, and have a verb of their own."""
    if holder is not None and name in _VERBS:
        return f"{holder} {_VERBS[name]} {'nothing' if value == 'none' else value}"
    return f"{subject(holder, name)} {'are' if is_plural(name) else 'is'} now {value}"


def subject(holder: str | None, name: str) -> str:
    return f"the {name}" if holder is None else f"{holder}'s {name}"


def opened(sentence: str) -> str:
    """Gives a capital to an opening article, and leaves the game's names as they are."""
    has_article = sentence.startswith(("the ", "a ", "an "))
    return sentence[0].upper() + sentence[1:] if has_article else sentence
