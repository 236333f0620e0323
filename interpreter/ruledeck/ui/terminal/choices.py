"""The legal moves as a numbered list that narrows, and the moves that typed text could mean."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import frozen

from ruledeck.engine import Move, folded, is_short_for

MOST_DIGITS = 9  # in a typed number
_MOST_UNGROUPED = 12  # moves, beyond which those of one action share a line
_MOST_UNGROUPED_ARGUMENTS = 24  # the same, in a narrowed list


@frozen
class Entry:
    """One line of the list: a whole move, or several that begin with these words."""

    words: tuple[str, ...]
    moves: tuple[Move, ...]

    @property
    def label(self) -> str:
        return " ".join(self.words) + (" …" if len(self.moves) > 1 else "")


@frozen
class Listing:
    """Moves that all begin with the words in `chosen`."""

    moves: tuple[Move, ...]
    chosen: tuple[str, ...]
    entries: tuple[Entry, ...]

    @property
    def is_numbered(self) -> bool:
        """Where an answer is itself a number, numbering the list would make `2` mean two things."""
        return not any(is_number(entry.words[0]) for entry in self.entries)

    def numbered(self, typed: str) -> Entry | None:
        is_one = self.is_numbered and is_number(typed) and 0 < int(typed) <= len(self.entries)
        return self.entries[int(typed) - 1] if is_one else None

    def meant(self, typed: str) -> list[Move]:
        """The moves that typed text could mean, taken to follow some of the chosen words."""
        skips = range(len(self.chosen), 0, -1)
        return next((found for skip in skips if (found := meant(self.moves, typed, skip))), [])


def is_number(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) <= MOST_DIGITS


def listing(moves: Sequence[Move], whole: bool = False, narrow: bool = False) -> Listing:
    """`narrow` takes the words that all the moves begin with as chosen. `whole` groups nothing."""
    depth = 0
    while narrow and all(len(m.words) > depth + 1 for m in moves):
        if len({move.words[depth] for move in moves}) > 1:
            break
        depth += 1
    is_short = len(moves) <= (_MOST_UNGROUPED_ARGUMENTS if depth else _MOST_UNGROUPED)
    groups: dict[int | tuple[str, ...], list[Move]] = {}
    # One action with many moves is grouped by its first argument, rather than being one line.
    is_one_action = len({move.words[depth] for move in moves}) == 1
    key = depth + (2 if is_one_action else 1)
    for number, move in enumerate(moves):
        groups.setdefault(number if whole or is_short else move.words[:key], []).append(move)
    entries = (
        Entry(group[0].words[depth : key if len(group) > 1 else None], tuple(group))
        for group in groups.values()
    )
    return Listing(tuple(moves), moves[0].words[:depth] if moves else (), tuple(entries))


def exactly(moves: Sequence[Move], typed: str, skip: int = 0) -> list[Move]:
    """Those that read just as typed after `skip` words; failing that, in any letter case."""
    texts = [(" ".join(move.words[skip:]), move) for move in moves]
    return [move for text, move in texts if text == typed] or [
        move for text, move in texts if folded(text) == folded(typed)
    ]


def begins(move: Move, typed: str) -> bool:
    """Whether the text is the move's first few arguments, each in full."""
    counts = range(1, len(move.words) + 1)
    return any(folded(" ".join(move.words[:count])) == folded(typed) for count in counts)


def meant(moves: Sequence[Move], typed: str, skip: int = 0) -> list[Move]:
    """Each typed word may be cut short, and so may a name of several words. Whole words win."""
    if found := exactly(moves, typed, skip):
        return found
    words = folded(typed).split()
    if found := [move for move in moves if not skip and begins(move, typed)]:
        return found
    scored = [
        (_fit(words, [folded(argument).split() for argument in move.words[skip:]]), move)
        for move in moves
    ]
    best = max((score for score, _ in scored if score), default=None)
    return [move for score, move in scored if score and score == best]


def _fit(typed: list[str], arguments: list[list[str]]) -> tuple[bool, ...] | None:
    """For each typed word, whether it is whole; None if they are not how these arguments begin."""
    if not typed:
        return ()
    fits: list[tuple[bool, ...]] = []
    whole: tuple[bool, ...] = ()
    for used, (word, part) in enumerate(
        zip(typed, arguments[0] if arguments else (), strict=False)
    ):
        if not is_short_for(word, part):
            break
        whole += (word == part,)
        if (rest := _fit(typed[used + 1 :], arguments[1:])) is not None:
            fits.append(whole + rest)
    return max(fits, default=None)


def completions(moves: Sequence[Move], typed: str, skip: int = 0) -> list[str]:
    """What the line may become: the typed text, carried on to the end of an argument."""
    start = folded(typed) + (" " if typed[-1:].isspace() and typed.strip() else "")
    found: dict[str, None] = {}
    for move in moves:
        words = move.words[skip:]
        for count in range(1, len(words) + 1):
            line = " ".join(words[:count])
            if folded(line).startswith(start):
                found[line + (" " if count < len(words) else "")] = None
                break
    return list(found)
