"""Tells which questions are sealed: answered unseen, as a secret pick or a face-down bid is.

The rules say whether a pick is secret, but nothing says that a card will land face down. And the
last bid of a round may be turned up by the move that makes it. So a short random game is played
ahead, and a question that hid its card there is sealed whichever seat it is put to.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from random import Random

from ruledeck.engine import Inspector, Piece, State, is_move
from ruledeck.errors import RuleError
from ruledeck.ir.operations import Value

_SCOUTED_MOVES = 12


class SealedQuestions:
    def __init__(self, world: State, random: Random) -> None:
        """Plays on in `world`, which must be an imagined deal."""
        # For each question, the forms of answer that hid a card. One `choose` in a library
        # procedure can serve both a face-down discard and an open attack.
        self._face_down: dict[Hashable, set[Hashable]] = {}
        with suppress(RuleError):
            for _ in range(_SCOUTED_MOVES):
                if world.move_count:
                    self._scout(world, random.randrange(world.move_count))

    def is_asked(self, inspector: Inspector) -> bool:
        """Whether the question now put is sealed."""
        if not inspector.answers:
            return False
        if inspector.is_secret:
            return True
        forms = self._face_down.get(inspector.question)
        if not forms:
            return False
        first, *others = (_form(inspector, answer) for answer in inspector.answers)
        return first in forms and all(form == first for form in others)

    def _scout(self, world: State, index: int) -> None:
        inspector = Inspector(world)
        mover, question, answer = world.player, inspector.question, inspector.answers[index]
        form = _form(inspector, answer)
        picked = [piece for piece in _pieces(answer) if inspector.knows(mover, piece)]
        world.apply_index(index)
        seats = range(world.game.players)
        if any(not inspector.knows(seat, piece) for piece in picked for seat in seats):
            self._face_down.setdefault(question, set()).add(form)


def told_part(answer: tuple[Value, ...]) -> tuple[Value, ...]:
    """A list as it is, and a move without what its offer filled in, which is not shown."""
    if is_move(answer):
        return answer[0], *answer[answer[0].given + 1 :]
    return answer


def _form(inspector: Inspector, answer: Hashable) -> Hashable:
    """The answer with each piece replaced by the name of its zone, so the same for every seat."""
    if type(answer) is Piece:
        zone = inspector.zone_of(answer)
        return zone.declared.name if zone else None
    if type(answer) is tuple:
        return tuple([_form(inspector, item) for item in told_part(answer)])
    return answer


def _pieces(answer: Hashable) -> Iterator[Piece]:
    if type(answer) is Piece:
        yield answer
    elif type(answer) is tuple:
        for item in told_part(answer):
            yield from _pieces(item)
