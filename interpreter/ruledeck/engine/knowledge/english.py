"""Small pieces of English for the log's sentences."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

UNKNOWN = "a card"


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
    return noun.endswith("s") and not noun.endswith(("ss", "us"))


def opened(sentence: str) -> str:
    """Gives a capital to an opening article, and leaves the game's names as they are."""
    has_article = sentence.startswith(("the ", "a ", "an "))
    return sentence[0].upper() + sentence[1:] if has_article else sentence
