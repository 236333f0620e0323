"""Numbers moves for tools that need a fixed set of actions: a move is asked a word at a time.

The vocabulary has the game's own names, and single bytes for anything else, such as digits. A word
that all the remaining moves share is not asked.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from attrs import frozen

from ruledeck.engine import Game, Inspector, State
from ruledeck.errors import IllegalMove

END = 0  # the word that ends a move which another move begins with
_BYTES = 256
_TEXTS_KEPT = 50_000

Words = tuple[int, ...]


def _names(game: Game) -> Iterator[str]:
    rules, table = game.rules, Inspector.of_setup(game)
    yield from (routine.name for routine in rules.routines if routine.word == "action")
    yield from ("yes", "no", "done", *game.seats, *rules.cards)
    yield from (member.label for enum in rules.enums for member in enum.members.values())
    yield from (piece.design.name for piece in table.pieces())
    for zone in table.zones():
        yield zone.declared.name
        if zone.declared.keys:
            yield table.text(zone.key)


class Vocabulary:
    def __init__(self, game: Game) -> None:
        names = list(dict.fromkeys(name for name in _names(game) if len(name) > 1))
        self.words = ["(end)", *map(chr, range(_BYTES)), *names]
        self._numbers = {name: number for number, name in enumerate(names, 1 + _BYTES)}
        longest_first = map(re.escape, sorted(names, key=len, reverse=True))
        self._pattern = re.compile("|".join([*longest_first, "."]), re.DOTALL)
        self.spell = lru_cache(maxsize=_TEXTS_KEPT)(self._spell)

    def _spell(self, text: str) -> Words:
        words: list[int] = []
        for part in self._pattern.findall(text):
            is_name = part in self._numbers
            words += [self._numbers[part]] if is_name else [1 + byte for byte in part.encode()]
        return (*words, END)

    def begin(self, state: State) -> PartialMove:
        spelt = (self.spell(str(move)) for move in state.moves())
        return PartialMove(tuple(enumerate(spelt)), ()).past_shared_words()


@frozen
class PartialMove:
    """`candidates` pairs each move's position with its words still to come."""

    candidates: tuple[tuple[int, Words], ...]
    chosen: Words

    def __deepcopy__(self, _: object) -> PartialMove:
        return self

    @property
    def legal_words(self) -> list[int]:
        return sorted({words[0] for _, words in self.candidates})

    @property
    def index(self) -> int | None:
        """The move's position, once a word has been given and only one move is left."""
        return self.candidates[0][0] if self.chosen and len(self.candidates) == 1 else None

    def with_word(self, word: int) -> PartialMove:
        left = tuple((index, words[1:]) for index, words in self.candidates if words[0] == word)
        if not left:
            raise IllegalMove(
                f"the action {word!r} is not legal; the legal ones are {self.legal_words}"
            )
        return PartialMove(left, (*self.chosen, word)).past_shared_words()

    def past_shared_words(self) -> PartialMove:
        candidates = self.candidates
        while len(candidates) > 1 and len({words[0] for _, words in candidates}) == 1:
            candidates = tuple((index, words[1:]) for index, words in candidates)
        return PartialMove(candidates, self.chosen)
