"""Plays actions that are known by the pieces they name, and brings those pieces together."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from random import Random
from typing import NamedTuple

from attrs import Factory, frozen

from ruledeck.engine import Harness, Inspector, Outcome, Piece, Script, State, is_move
from ruledeck.fuzz.shrinking.boards import Board, straight_distance
from ruledeck.fuzz.shrinking.choosers import arguments_of
from ruledeck.fuzz.shrinking.steps import Signature, Step, idle, signature

_PATIENT_ODDS = 0.8  # that the last subgoal waits for all the others
_SAME_DICE_ODDS = 0.6  # for a subgoal whose pieces may be others
_OWN_BONUSES = (0.5, 1.5, 4.0)  # in cells, for moving a piece that a subgoal names
_HELPER_FACTOR = 0.5  # for the gain of any other piece
_NOISES = (0.7, 1.5, 3.0)  # in cells

_Choice = tuple[int, tuple[Outcome, ...]]  # an answer's position, and the chance that is to follow


class Turn(NamedTuple):
    """An answer in the failing game, with the board's pieces and cells that it named."""

    step: Step
    pieces: tuple[Piece, ...]
    cells: list[Signature]
    other_parts: list[Signature]


@frozen(eq=False)
class Subgoal:
    """A move and the answers after it. With `only`, any seat may make it with that piece."""

    turns: list[Turn]
    only: Piece | None = None

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """Those that its move must name."""
        return (self.only,) if self.only else self.turns[0].pieces


@frozen
class Stage:
    """A game under way, with the subgoals that it has left. `state` is None before the deal.

    `cells` says where the piece now stands that takes each one's part, if that is another.
    `new_card` is to be played on a piece, if it can be.
    """

    subgoals: tuple[Subgoal, ...]
    drawn: tuple[Outcome, ...]
    state: State | None = None
    indexes: tuple[int, ...] = ()
    cells: dict[Piece, Signature] = Factory(dict)
    new_card: tuple[str, Piece] | None = None


class SubgoalChooser:
    """Plays on from a stage. `last_stage` is the one at which only the last subgoal was left."""

    def __init__(
        self, board: Board, stage: Stage, turns: list[Turn], highest_face: int, random: Random
    ) -> None:
        self.drawn = [*stage.drawn]
        self.indexes = [*stage.indexes]
        self.last_stage: Stage | None = None
        self.longest_stride = 0.0  # in cells, of the moves that brought pieces nearer
        self._board = board
        self._pending = [*stage.subgoals]
        self._had_others = len(stage.subgoals) > 1
        self._first_cells = stage.cells
        self._new_card = stage.new_card
        self._turns = turns  # all those of the failing game
        self._best_roll = Outcome("roll", (highest_face,))
        self._random = random
        self._answers: list[Turn] = []  # that followed the subgoal under way
        self._stand_ins: dict[Piece, Piece] = {}
        self._is_patient = random.random() < _PATIENT_ODDS
        self._own_bonus = random.choice(_OWN_BONUSES)
        self._noise = random.choice(_NOISES)

    def choose(self, inspector: Inspector) -> int | None:
        """None once a piece of the last subgoal has left the board."""
        if self._first_cells:
            self._find_stand_ins(inspector)
        if not inspector.is_mid_action:
            self._answers = []
            if self._is_lost(inspector):
                return None
            if self._had_others and len(self._pending) == 1 and self.last_stage is None:
                self.last_stage = self._stage(inspector)
        found = (
            self._answer(inspector) or self._play_new_card(inspector) or self._subgoal(inspector)
        )
        index, draws = found or self._move(inspector)
        picks = tuple(draw for draw in draws if draw.kind != "shuffle")
        harness = Harness(inspector.state)
        harness.script = Script(picks, lenient=True)
        harness.record_chance(self.drawn)
        self.indexes.append(index)
        return index

    def _stage(self, inspector: Inspector) -> Stage:
        cells = {
            piece: cell
            for piece in self._pending[0].pieces
            for cell in self._cells(inspector, (piece,)).values()
        }
        played = tuple(self.drawn), inspector.state.clone(), tuple(self.indexes)
        return Stage(tuple(self._pending), *played, cells)

    def _find_stand_ins(self, inspector: Inspector) -> None:
        by_cell = {cell: piece for piece, cell in self._board.pieces(inspector).items()}
        cells, self._first_cells = self._first_cells, {}
        self._stand_ins = {old: by_cell[cell] for old, cell in cells.items() if cell in by_cell}

    def _now(self, pieces: tuple[Piece, ...]) -> list[Piece]:
        return [self._stand_ins.get(piece, piece) for piece in pieces]

    def _cells(self, inspector: Inspector, pieces: tuple[Piece, ...]) -> dict[Piece, Signature]:
        """Of those that are on the board."""
        cells = ((piece, self._board.cell_of(inspector, piece)) for piece in self._now(pieces))
        return {piece: cell for piece, cell in cells if cell is not None}

    def _is_lost(self, inspector: Inspector) -> bool:
        wanted = self._pending[-1].pieces
        return len(self._cells(inspector, wanted)) < len(wanted)

    def _answer(self, inspector: Inspector) -> _Choice | None:
        for at, turn in enumerate(self._answers):
            if (index := self._find(inspector, turn)) is not None:
                del self._answers[: at + 1]
                return index, turn.step.draws
        return None

    def _play_new_card(self, inspector: Inspector) -> _Choice | None:
        if self._new_card:
            name, piece = self._new_card
            for index, answer in enumerate(inspector.answers):
                is_of_card = name in self._board.split(answer)[1]
                if is_of_card and self._board.named(inspector, answer) == self._now((piece,)):
                    self._new_card = None
                    return index, ()
        return None

    def _subgoal(self, inspector: Inspector) -> _Choice | None:
        """The last is never used up, since it may have been made too soon."""
        *earlier, last = self._pending
        for subgoal in earlier if earlier and self._is_patient else self._pending:
            move, *answers = subgoal.turns
            if (index := self._find(inspector, move, subgoal.only)) is not None:
                if subgoal is not last:
                    self._pending.remove(subgoal)
                self._answers = answers
                has_new_dice = subgoal.only and self._random.random() > _SAME_DICE_ODDS
                return index, () if has_new_dice else move.step.draws
        return None

    def _find(self, inspector: Inspector, turn: Turn, only: Piece | None = None) -> int | None:
        """An answer that is like this one but for its cells, and names the same pieces."""
        if only is None and turn.step.seat != inspector.state.player:
            return None
        if not turn.pieces:
            return turn.step.find(inspector)
        board, wanted, found = self._board, self._now((only,) if only else turn.pieces), []
        for index, answer in enumerate(inspector.answers):
            if board.split(answer)[1] == turn.other_parts:
                named = board.named(inspector, answer)
                if named == wanted or (only and wanted[0] in named):
                    found.append(index)
        return self._random.choice(found) if found else None

    def _move(self, inspector: Inspector) -> _Choice:
        """The one that seems to help the subgoals most, or else one that passes the time."""
        answers, random = inspector.answers, self._random
        if not is_move(answers[0]):
            return random.randrange(len(answers)), ()
        ends = self._ends(inspector)
        gains = {at: self._gain(inspector, move, ends) for at, move in enumerate(answers)}
        scores = {
            at: gain + self._noise * (random.random() - 0.5)
            for at, gain in gains.items()
            if gain is not None
        }
        best, resting = max(scores, key=scores.__getitem__, default=None), idle(inspector)
        has_no_argument = not arguments_of(signature(answers[resting]))
        if best is None or (scores[best] <= 0 and has_no_argument):
            return resting, self._old_dice(answers[resting])
        cells, _ = self._board.split(answers[best])
        self.longest_stride = max(self.longest_stride, straight_distance(cells[0], cells[-1]))
        return best, (self._best_roll,)

    def _old_dice(self, move: object) -> tuple[Outcome, ...]:
        """Those that followed a move of the same sort in the failing game."""
        _, parts = self._board.split(move)
        draws = [turn.step.draws for turn in self._turns if turn.other_parts == parts]
        return self._random.choice(draws or [()])

    def _ends(self, inspector: Inspector) -> dict[Piece, Signature]:
        """The cell for which each piece heads, by the first subgoal that names it."""
        ends: dict[Piece, Signature] = {}
        for subgoal in self._pending:
            for piece, end in self._ends_for(inspector, subgoal).items():
                ends.setdefault(piece, end)
        return ends

    def _ends_for(self, inspector: Inspector, subgoal: Subgoal) -> dict[Piece, Signature]:
        """Two pieces head for each other. Alone, only the last subgoal's heads for its old cell."""
        move = subgoal.turns[0]
        cells = self._cells(inspector, move.pieces)
        if subgoal.only:
            own = self._cells(inspector, (subgoal.only,))
            return {piece: _farthest(here, cells.values()) for piece, here in own.items()}
        if len(cells) > 1:
            (one, here), *_, (other, there) = cells.items()
            return {one: there, other: here}
        is_last = subgoal is self._pending[-1]
        return dict.fromkeys(cells, move.cells[0]) if move.cells and is_last else {}

    def _gain(
        self, inspector: Inspector, move: object, ends: dict[Piece, Signature]
    ) -> float | None:
        """In cells; None unless it takes a piece to an empty cell.

        Any other piece heads for the first subgoal, where it may be needed.
        """
        cells, _ = self._board.split(move)
        named = self._board.named(inspector, move) if len(cells) > 1 else []
        if len(named) != 1:
            return None
        if not ends:
            return 0
        here, there, piece = cells[0], cells[-1], named[0]
        if piece in ends:
            gain = straight_distance(here, ends[piece]) - straight_distance(there, ends[piece])
            return gain + (self._own_bonus if gain > 0 else -self._own_bonus)
        first, its_end = next(iter(ends.items()))
        end = _farthest(here, [its_end, self._board.cell_of(inspector, first) or its_end])
        return (straight_distance(here, end) - straight_distance(there, end)) * _HELPER_FACTOR


def _farthest(start: Signature, cells: Iterable[Signature]) -> Signature:
    return max(cells, key=partial(straight_distance, start), default=start)
