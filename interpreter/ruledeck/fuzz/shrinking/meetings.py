"""Plays a failing game's actions with the same pieces of a board, wherever those meet soonest.

A move on a board names cells, so it is no longer legal once the moves before it change. Here the
moves that only carry a piece along are left out, and some of the others become *subgoals*, which
name pieces. `subgoals.py` plays them. The pieces may also be dealt to other cells, and one that the
failure needs may take the part of another.
"""

from __future__ import annotations

from heapq import heappush, heapreplace
from itertools import pairwise, starmap
from random import Random

from attrs import evolve

from ruledeck.engine import Inspector, Piece
from ruledeck.fuzz.shrinking.boards import Board, straight_distance
from ruledeck.fuzz.shrinking.dealing import shuffled_positions, with_fixed
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.histories import Action, History
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.steps import named_pieces
from ruledeck.fuzz.shrinking.subgoals import Stage, Subgoal, SubgoalChooser, Turn

_LINKED_ODDS = (0.75, 1.0)  # that an action is kept, if it affects a piece of the last one
_OTHER_ODDS = (0.0, 0.2, 0.6, 1.0)  # that another is, if it names a piece of a later one
_UNLINKED_FACTOR = 0.5  # for the rest
_LOOSE_ODDS = 0.7  # that an action may name other pieces, besides one that is needed
_LOOSE_LAST_ODDS = 0.3  # that the last one then may too
_NEW_DEAL_ODDS = 0.65
_NEW_CARD_ODDS = 0.4  # that one of the last action's pieces then gets a card, which may speed it
_QUICK_CARD_ODDS = 0.7  # that it is one which has done so
_SWAP_ODDS = 0.7  # that a piece of the last action is then dealt to another cell
_FROM_START_ODDS = 0.6  # rather than from any action
_SPARE_MOVES = (6, 9, 13, 20, 40)  # beyond those of the subgoals

# A game with only the last subgoal left is ranked by its moves, and the cells between its pieces.
_LAST_STAGE_ODDS = 0.3  # that a try goes on from the best of those
_TRIED_RANK = 0.5  # added at each such try


class MeetingSearch:
    """For one failing game."""

    def __init__(
        self, history: History, board: Board, reproducer: Reproducer, random: Random
    ) -> None:
        self.example = example = history.example
        self._board = board
        self._reproducer = reproducer
        self._random = random
        self._turns = [self._turn(at) for at in range(len(example.steps))]
        *earlier, self._last = history.actions
        travels = [action for action in earlier if self._is_travel(action)]
        self._starts = [action.start for action in history.actions]
        self._first_travel = travels[0].start if travels else 0
        self._wanted = self._pieces_of(self._last)
        active = (each for each in earlier if self._pieces_of(each) or not each.move.is_idle)
        others = (each for each in active if each not in travels)
        self._affected = {action: self._wanted_affected_by(action) for action in others}
        self._first_cells = board.pieces(Inspector(example.states[0]))
        self._dealt = self._dealt_cards()
        self._highest_face = 1  # that any die has shown
        self._usual_stride = 0.0  # the longest without a new card
        self._quick_cards: list[str] = []  # with which there was a longer one
        self._last_stages: list[tuple[float, float, Stage]] = []  # a heap, by rank and by chance
        reproducer.work += len(example.steps)

    def _turn(self, at: int) -> Turn:
        inspector, index = Inspector(self.example.states[at]), self.example.indexes[at]
        answer = inspector.answers[index] if index >= 0 else None
        pieces = tuple(self._board.named(inspector, answer))
        return Turn(self.example.steps[at], pieces, *self._board.split(answer))

    def _turns_of(self, action: Action) -> list[Turn]:
        return self._turns[action.start : action.end]

    def _pieces_of(self, action: Action) -> list[Piece]:
        return [*dict.fromkeys(piece for turn in self._turns_of(action) for piece in turn.pieces)]

    def _around(self, action: Action) -> tuple[Inspector, Inspector]:
        states = self.example.states
        return Inspector(states[action.start]), Inspector(states[action.end])

    def _is_travel(self, action: Action) -> bool:
        """Whether it names one piece of the board, and takes that to another cell."""
        pieces = self._pieces_of(action)
        if len(pieces) != 1:
            return False
        before, after = (self._board.cell_of(each, *pieces) for each in self._around(action))
        return after not in (None, before)

    def _wanted_affected_by(self, action: Action) -> list[Piece]:
        """Those of the last action's pieces that this one names or changes."""
        before, after = self._around(action)
        named = self._pieces_of(action)
        return [
            piece
            for piece in self._board.pieces(before)
            if piece in self._wanted
            and (piece in named or before.variables(piece) != after.variables(piece))
        ]

    def _dealt_cards(self) -> dict[Piece, tuple[int, int]]:
        """For a piece that is or holds a shuffled card at first: that card's draw and position."""
        first = Inspector(self.example.states[0])
        positions = shuffled_positions(self.example.opening)
        return {
            piece: positions[card.at]
            for piece in self._first_cells
            for card in named_pieces(first, piece)
            if card.at in positions
        }

    def try_meeting(self) -> Example | None:
        """A shorter game that fails, if this try finds one."""
        random, stage = self._random, self._stage()
        planned = len(stage.indexes) + sum(len(each.turns) for each in stage.subgoals)
        most = min(planned + random.choice(_SPARE_MOVES), len(self.example.steps) - 1)
        chooser = SubgoalChooser(self._board, stage, self._turns, self._highest_face, random)
        start = evolve(self.example.start, chance=stage.drawn)
        state = stage.state.clone() if stage.state else None
        if self._reproducer.attempt(start, chooser.choose, most, state) is not None:
            whole = evolve(start, chance=tuple(chooser.drawn))
            return self._reproducer.example(whole, chooser.indexes)
        self._learn(stage, chooser)
        return None

    def _learn(self, stage: Stage, chooser: SubgoalChooser) -> None:
        faces = (draw.drawn[0] for draw in chooser.drawn if draw.kind == "roll")
        self._highest_face = max([self._highest_face, *faces])
        if not stage.new_card:
            self._usual_stride = max(self._usual_stride, chooser.longest_stride)
        elif 0 < self._usual_stride < chooser.longest_stride:
            self._quick_cards.append(stage.new_card[0])
        last = chooser.last_stage
        if last and not any(self._is_left_out(action, stage) for action in self._affected):
            way = max(starmap(straight_distance, pairwise(last.cells.values())), default=0)
            heappush(self._last_stages, (len(last.indexes) + way, self._random.random(), last))

    def _is_left_out(self, action: Action, stage: Stage) -> bool:
        """For one that affects the last action's pieces."""
        is_due = bool(self._affected[action]) and action.start >= len(stage.indexes)
        move = self._turns[action.start]
        return is_due and not any(each.turns[0] is move for each in stage.subgoals)

    def _stage(self) -> Stage:
        """A promising one from an earlier try, a new deal, or a position of the failing game."""
        example, random = self.example, self._random
        if self._last_stages and random.random() < _LAST_STAGE_ODDS:
            rank, _, stage = self._last_stages[0]
            heapreplace(self._last_stages, (rank + _TRIED_RANK, random.random(), stage))
            return stage
        main = random.choice(self._wanted) if self._wanted else None
        if random.random() < _NEW_DEAL_ODDS:
            return self._new_deal(main)
        latest = self._first_travel if random.random() < _FROM_START_ODDS else self._last.start
        kept = random.choice([each for each in self._starts if each <= latest])
        drawn = example.draws(example.steps[:kept])
        subgoals = self._subgoals(kept, main)
        return Stage(subgoals, drawn, example.states[kept], example.indexes[:kept])

    def _new_deal(self, main: Piece | None) -> Stage:
        random, opening = self._random, list(self.example.opening)
        dealt, cells = dict(self._dealt), dict(self._first_cells)
        for piece in self._wanted:
            if piece in dealt and random.random() < _SWAP_ODDS:
                number, position = dealt[piece]
                other = random.choice([each for each in dealt if dealt[each][0] == number])
                names, others_position = opening[number].names, dealt[other][1]
                swapped = {position: names[others_position], others_position: names[position]}
                opening[number] = with_fixed(opening[number], swapped)
                dealt[piece], dealt[other] = dealt[other], dealt[piece]
                cells[piece], cells[other] = cells[other], cells[piece]
        new_card = None
        if main and main in dealt and random.random() < _NEW_CARD_ODDS:
            number, position = dealt[main]
            new_card = self._new_card(sorted(set(opening[number].names))), main
            opening[number] = with_fixed(opening[number], {position: new_card[0]})
        return Stage(self._subgoals(0, main), tuple(opening), cells=cells, new_card=new_card)

    def _new_card(self, names: list[str]) -> str:
        random, quick = self._random, [name for name in self._quick_cards if name in names]
        return random.choice(quick if quick and random.random() < _QUICK_CARD_ODDS else names)

    def _subgoals(self, first: int, main: Piece | None) -> tuple[Subgoal, ...]:
        """For some of the actions from this move on."""
        random, last = self._random, self._last
        linked_odds, other_odds = random.choice(_LINKED_ODDS), random.choice(_OTHER_ODDS)
        is_loose = random.random() < _LOOSE_ODDS

        def subgoal(action: Action, affected: list[Piece], may_vary: bool) -> Subgoal:
            turns = self._turns_of(action)
            if not may_vary or len(turns[0].pieces) < 2:
                return Subgoal(turns)
            needed = [main] if main in affected else affected
            return Subgoal(turns, random.choice(needed or turns[0].pieces))

        subgoals = [subgoal(last, self._wanted, is_loose and random.random() < _LOOSE_LAST_ODDS)]
        later = set(last.named)
        for action, affected in reversed(self._affected.items()):
            odds = other_odds * (_UNLINKED_FACTOR if later.isdisjoint(action.named) else 1)
            if action.start >= first and random.random() < (linked_odds if affected else odds):
                subgoals.insert(0, subgoal(action, affected, is_loose))
                later.update(action.named)
        return tuple(subgoals)
