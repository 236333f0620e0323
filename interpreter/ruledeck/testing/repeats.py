"""Finds moves that bring the game back to where it was, and can be made again without end.

A position recurs if its pieces, variables and pending question do, with no phase entered or left.
That leaves out the locals of the rules under way, so the moves are then played again many times.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from attrs import define, frozen

from ruledeck.engine.chance import Outcome
from ruledeck.engine.evaluator import Frame
from ruledeck.engine.frames import CLOCK, CODE, RESUME, SITE
from ruledeck.engine.menu import Menu
from ruledeck.engine.state import State
from ruledeck.engine.values import Heap, is_move
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.source import Span
from ruledeck.testing.positions import Position, top_zones

if TYPE_CHECKING:
    from ruledeck.engine.program import Program
    from ruledeck.engine.questions import Question

LAPS = 1000
_MOST_REPLAYED = 5000  # moves, however long the lap
_LONGEST_LAP = 500
_RIVALS = 8  # earlier positions with the same outline that one is compared with
_OUTLINED = 200  # zones
_SEARCHED = 400  # positions
_UNANSWERED = -2


@define(eq=False)
class Turn:
    """A question as it was asked, and the position of the answer given."""

    question: Question
    seat: int
    heap: Heap
    answers: Sequence[Any]
    frames: list[Frame]  # not copies: only what never changes in them is read
    index: int = _UNANSWERED
    _key: Any = None

    @staticmethod
    def of(state: State) -> Turn:
        assert state.question
        return Turn(state.question, state.player, state.heap[:], state.options, state.frames[:])

    @property
    def sites(self) -> list[Span | None]:
        """Where each rule under way was called."""
        return [frame[SITE] for frame in self.frames]

    def key(self, program: Program) -> Any:
        if self._key is None:
            position = Position(program, self.heap)
            answers = frozenset(map(position.plain, self.answers))
            self._key = self.question, self.seat, position.key, answers
        return self._key

    def text(self, program: Program) -> str:
        return " ".join(Menu(program, self.heap, self.seat, self.answers).words[self.index])

    @property
    def action(self) -> model.Routine | None:
        answer = self.answers[self.index]
        return answer[0] if is_move(answer) else None


@frozen
class Repeat:
    """One lap, which ends where it began."""

    program: Program
    turns: tuple[Turn, ...]

    def _is_tagged(self, turn: Turn, tag: str) -> bool:
        return turn.action is not None and self.program.rules.prelude[tag] in turn.action.tags

    @property
    def is_intended(self) -> bool:
        return any(self._is_tagged(turn, "Repeatable") for turn in self.turns)

    @property
    def mark(self) -> Any:
        return self.turns[0].key(self.program), frozenset(turn.action for turn in self.turns)

    @property
    def culprit(self) -> tuple[str, Span]:
        """The name and place of the action, or else the question, that the lap turns on."""

        def named(turn: Turn) -> tuple[str, Span]:
            action, span = turn.action, turn.question.node.span
            return (action.title, action.span) if action else (str(span), span)

        def rank(turn: Turn) -> tuple[Any, ...]:
            return (
                not turn.action,
                self._is_tagged(turn, "Decline"),
                len(turn.frames),
                named(turn)[0],
            )

        return named(min(self.turns, key=rank))

    @property
    def message(self) -> str:
        program = self.program
        moves = [f"`{program.players[t.seat].name}: {t.text(program)}`" for t in self.turns]
        listed = ", ".join(moves[:8]) + (f" and {len(moves) - 8} more" if len(moves) > 8 else "")
        return f"{listed} can be played for ever, with nothing changed and no phase ended"

    def is_endless(self, state: State, laps: int = LAPS) -> bool:
        """Plays the lap again on a clone of the state in which it has just ended."""
        program, other = self.program, state.clone()
        other.events = other.script = None
        moves = [(turn.seat, turn.text(program)) for turn in self.turns]
        start, locals = self.turns[0].key(program), _locals(other)
        laps, came_back = max(2, min(laps, _MOST_REPLAYED // len(moves))), False
        for lap in range(laps):
            other.tape = tape = list[Outcome]()
            try:
                if not _play(other, moves):
                    return False
            except RuleError as error:  # responses to responses end only at the depth limit
                return error.kind == "loop" and lap > 2
            if lap == 0 or (lap >= laps // 2 and not came_back):
                is_back = Turn.of(other).key(program) == start
                is_sure = all(draw.kind == "shuffle" and len(draw.drawn) < 2 for draw in tape)
                if is_back and is_sure and _locals(other) == locals:
                    return True
                came_back = is_back and lap > 0
        return came_back


def _play(state: State, moves: Sequence[tuple[int, str]]) -> bool:
    """Whether all were legal, with the same phase still under way after them."""
    phase = state.phase_changes
    for seat, text in moves:
        index = state.index_of(text) if state.player == seat else None
        if index is None:
            return False
        state.apply_index(index)
        if state.question is None or state.phase_changes != phase:
            return False
    return True


def _locals(state: State) -> list[Any]:
    plain = Position(state.program, state.heap).plain
    return [(frame[CODE], frame[RESUME], plain(tuple(frame[:CLOCK]))) for frame in state.frames]


@lru_cache(maxsize=8)
def _outline(program: Program) -> tuple[Callable[[Heap], Any], Callable[[Heap], Any]]:
    """Readers of what is cheap to compare: the plain variables, and the zones for their sizes."""
    layout = program.layout
    holders = [(layout.game, 0), *((layout.player, player.at) for player in program.players)]
    plain = [
        at + shape.offsets[var]
        for shape, at in holders
        for var in shape.vars
        if shape.offsets[var] not in shape.references
    ]
    zones = [zone.at for zone in top_zones(program)][:_OUTLINED]
    return slots_reader(plain), slots_reader(zones)


def slots_reader(addresses: Sequence[int]) -> Callable[[Heap], tuple[Any, ...]]:
    if len(addresses) > 1:
        return itemgetter(*addresses)
    return lambda heap: tuple([heap[address] for address in addresses])


class RepeatWatch:
    """Follows one game. Call `see` at each question, then `answered` with the move's position."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._plain, self._zones = _outline(program)
        self._phase = -1
        self._turns: list[Turn] = []
        self._firsts: dict[tuple[Question, int], int | None] = {}
        self._outlines: dict[Any, list[int]] = {}
        self._muted: set[Any] = set()

    def see(self, state: State) -> Repeat | None:
        """The lap that ends here, if this position has come before. It is not yet confirmed."""
        turns = self._turns
        if state.phase_changes != self._phase or len(turns) > _LONGEST_LAP:
            self._phase = state.phase_changes
            turns.clear()
            self._firsts.clear()
            self._outlines.clear()
            self._muted.clear()
        elif turns[-1].index == _UNANSWERED:  # a second look at the same question
            return None
        question, seat, here = state.question, state.player, len(turns)
        assert question
        turns.append(Turn(question, seat, state.heap[:], state.options, state.frames[:]))
        # Most questions are asked only once in a phase, and need no outline.
        first = self._firsts.setdefault((question, seat), here)
        if first == here:
            return None
        if first is not None:
            self._firsts[question, seat] = None
            self._alike(first)
        earlier = self._alike(here)
        return self._lap(earlier[-2 : -2 - _RIVALS : -1]) if len(earlier) > 1 else None

    def _alike(self, at: int) -> list[int]:
        """Files a turn under its outline, and gives all that are filed there."""
        turn = self._turns[at]
        outline = (
            turn.question,
            turn.seat,
            len(turn.answers),
            self._plain(turn.heap),
            *map(len, self._zones(turn.heap)),
        )
        alike = self._outlines.setdefault(outline, [])
        alike.append(at)
        return alike

    def answered(self, index: int) -> None:
        self._turns[-1].index = index
        if index < 0:
            self.forget()

    def mute(self, repeat: Repeat) -> None:
        """Passes over this lap for the rest of the phase."""
        self._muted.add(repeat.mark)

    def forget(self) -> None:
        """For when the game has changed by other means than a move."""
        self._phase = -1

    def _may_recur(self, one: Turn, other: Turn) -> bool:
        """A quick look. Endless play comes back to the same calls, or nests ever deeper in them."""
        shared = len(one.frames) - (len(other.frames) > len(one.frames))
        return one.sites[:shared] == other.sites[:shared] and all(
            mine is theirs or [p.design.name for p in mine] == [p.design.name for p in theirs]
            for mine, theirs in zip(self._zones(one.heap), self._zones(other.heap), strict=True)
        )

    def _lap(self, rivals: list[int]) -> Repeat | None:
        turns, program = self._turns, self.program
        last = turns[-1]
        likely = (at for at in rivals if self._may_recur(turns[at], last))
        start = next((at for at in likely if turns[at].key(program) == last.key(program)), None)
        if start is None:
            return None
        repeat = Repeat(program, tuple(turns[start:-1]))
        return None if repeat.is_intended or repeat.mark in self._muted else repeat


def search(state: State) -> Repeat | None:
    """Tries the moves ahead, nearest first, for a lap that begins here or soon after."""
    program = state.program
    pending = deque([(state, tuple[Turn, ...]())] if state.question else [])
    seen, budget = set(), _SEARCHED
    while pending:
        here, path = pending.popleft()
        for index in range(len(here.options)):
            if (budget := budget - 1) < 0:
                return None
            turn, after = Turn.of(here), here.clone()
            turn.index, after.events, after.script = index, None, None
            try:
                after.apply_index(index)
            except RuleError:  # another fault, for another check
                continue
            if after.question is None or after.phase_changes != state.phase_changes:
                continue
            key, turns = Turn.of(after).key(program), (*path, turn)
            for start in (at for at, earlier in enumerate(turns) if earlier.key(program) == key):
                repeat = Repeat(program, turns[start:])
                if not repeat.is_intended and repeat.is_endless(after):
                    return repeat
            if key not in seen:
                seen.add(key)
                pending.append((after, turns))
    return None
