"""Reads a line that is not just a listed move: `idle 3`, a whole payment, or a typed number."""

from __future__ import annotations

import re

from ruledeck.engine import Inspector, Move, State
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ui.terminal import choices

_MOST_REPEATS = 99
_MOST_WORDS = 40
_REPEATED = re.compile(r"(?P<move>.*\S)\s+[x×*]?(?P<times>[0-9]{1,9})")
_FILLERS = ("with", "and", "pay", "+")
_DONE = "done"  # the library's word for ending a choice of several items


def repeated(state: State, line: str) -> tuple[Move, int] | None:
    """The one whole action that the line names, and the count that follows it."""
    match = _REPEATED.fullmatch(line)
    found = choices.meant(state.moves(), match["move"]) if match else []
    if not match or len(found) != 1 or not found[0].action or not int(match["times"]):
        return None
    # Unless the move is complete without it, the number is a wrong argument and no count.
    move = found[0]
    action = move.value[0]
    chosen = zip(action.parameters, move.value[1:], strict=False)
    lacks_number = any(value is None and t.present(each.type) == t.INT for each, value in chosen)
    if lacks_number or len(match["move"].split()) < len(move.words):
        return None
    return move, min(int(match["times"]), _MOST_REPEATS)


def with_typed_number(state: State, listing: choices.Listing, line: str) -> str | None:
    """The legal move, listed or not, that ends in the line's last word as a typed number."""
    start, _, number = line.rpartition(" ")
    if not state.number_ranges():
        return None
    alike = (listing.meant(start) or choices.meant(state.moves(), start)) if start else []
    starts = {move.words[:-1] for move in alike} if start else {listing.chosen}
    texts = [line, *(" ".join([*words, number]) for words in starts if len(starts) == 1)]
    return next((text for text in texts if state.index_of(text) is not None), None)


def done_move(state: State) -> Move | None:
    """The answer that ends a choice of several items, if this question has one."""
    return next((move for move in state.moves() if move.is_skip and move == _DONE), None)


def answers(state: State, listing: choices.Listing, line: str) -> list[str]:
    """The moves of a line that goes on to answer its player's next choices; empty if it does not.

    They are tried on a copy, so that a line which is wrong at its end changes nothing.
    """
    words = line.replace(",", " ").split()
    if not 1 < len(words) <= _MOST_WORDS:
        return []
    entries = [listing.numbered(word) for word in words]
    if _is_choice(state) and all(entries):
        words = [word for entry in entries if entry for word in entry.label.split()]
    skipped = listing.chosen
    return _read(state, words) or (_read(state, [*skipped, *words]) if skipped else [])


def _read(state: State, words: list[str], is_first: bool = True) -> list[str]:
    """Reads one move, as long as will do, and then the rest of the words after it."""
    moves = state.moves()
    longest = max(len(str(move).split()) for move in moves)
    for count in range(min(longest, len(words) - is_first), 0, -1):
        found = choices.meant(moves, " ".join(words[:count]))
        if len(found) == 1 and (rest := _after(state, found[0], words[count:])) is not None:
            return [str(found[0]), *rest]
    if not is_first and words[0].casefold() in _FILLERS and words[1:]:
        return _read(state, words[1:], is_first=False)
    return []


def _after(state: State, move: Move, words: list[str]) -> list[str] | None:
    """The answers that these words give once the move is made; None if they are not answers."""
    after = state.clone()
    try:
        after.apply(str(move))
    except RuleError:
        return None if words else []
    goes_on = _is_choice(after) and after.player == state.player
    if words:
        return (_read(after, words, is_first=False) or None) if goes_on else None
    is_same_choice = goes_on and _asker(after) is _asker(state)
    return [_DONE] if is_same_choice and done_move(after) else []


def _is_choice(state: State) -> bool:
    return isinstance(Inspector(state).question, ir.Choose)


def _asker(state: State) -> model.Rule:
    return Inspector(state).call_stack()[-1].rule
