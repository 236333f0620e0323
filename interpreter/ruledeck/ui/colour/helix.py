"""Prints the tree-sitter query that `editors/helix/highlights.scm` holds.

Helix colours only by tree-sitter. Its own Python grammar finds the comments, texts, numbers and
words of a rules file, even in lines that it cannot parse, so the query colours those one by one.
"""

from __future__ import annotations

import keyword
import textwrap
from collections.abc import Iterable

from ruledeck.ui.colour import words

_WIDTH = 100
# The query cannot see where a word stands, so those that are often names are left plain.
_OFTEN_NAMES = frozenset({"bottom", "card", "cards", "copies", "cost", "player", "players"})
_CONSTANTS = words.CONSTANTS + words.PROVIDED_NAMES


def query() -> str:
    keywords = words.KEYWORDS - _OFTEN_NAMES - {*words.CONSTANTS, *words.TYPES}
    in_python = keywords.intersection(keyword.kwlist)
    lines = [
        "; Written by `python -m ruledeck.ui.colour.helix`. Edit words.py instead.",
        '((identifier) @type (#match? @type "^[A-Z]"))',
        f"((identifier) @constant.builtin (#any-of? @constant.builtin {_quoted(_CONSTANTS)}))",
        f"((identifier) @keyword (#any-of? @keyword {_quoted(keywords)}))",
        f"[{_quoted(in_python)}] @keyword",
        "[(integer) (float)] @constant.numeric",
        "(string) @string",
        "(comment) @comment",
    ]
    return "".join(textwrap.fill(line, _WIDTH, subsequent_indent="  ") + "\n" for line in lines)


def _quoted(texts: Iterable[str]) -> str:
    return " ".join(f'"{text}"' for text in sorted(texts))


if __name__ == "__main__":
    print(query(), end="")
