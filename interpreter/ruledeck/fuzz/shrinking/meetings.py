"""Plays a failing game's actions with the same pieces of a board, wherever those meet soonest.

A move on a board names cells, so it is no longer legal once the moves before it change. Here the
moves that only carry a piece along are left out, and some of the others become *subgoals*, which
name pieces. `subgoals.py` plays them. The pieces may also be dealt to other cells, and one that the
failure needs may take the part of another.
"""

from __future__ import annotations

from random import Random

from attrs import evolve

from ruledeck.engine import Inspector, Outcome, Piece
from ruledeck.fuzz.shrinking.boards import Board
from ruledeck.fuzz.shrinking.dealing import with_fixed
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.histories import Action, History
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.steps import named_pieces
from ruledeck.fuzz.shrinking.subgoals import NewDeal, Subgoal, SubgoalChooser, Turn

_LINKED_ODDS = 0.85  # that an action is kept, if it names or changes a piece of the last one
_OTHER_ODDS = (0.0, 0.2, 0.6, 1.0)  # that another is, if it names a piece of a later one
_UNLINKED_FACTOR = 0.5  # for the rest
_LOOSE_ODDS = 0.5  # that only the pieces of the last action must be the same
_NEW_DEAL_ODDS = 0.5
_NEW_CARD_ODDS = 0.5  # that one of the last action's pieces then gets a card, which may speed it
_QUICK_CARD_ODDS = 0.7  # that it is one which has done so
_SWAP_ODDS = 0.7  # that a piece of the last action is then dealt to another cell
_FROM_START_ODDS = 0.6  # rather than from any action
_SPARE_MOVES = (6, 9, 13, 20, 40)  # beyond those of the subgoals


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
        others = (each for each in earlier if not (each in travels or each.move.is_idle))
        self._affected = {action: self._wanted_affected_by(action) for action in others}
        self._first_cells = board.pieces(Inspector(example.states[0]))
        self._dealt = self._dealt_cards()
        self._highest_face = 1  # that any die has shown
        self._usual_stride = 0.0  # the longest without a new card
        self._quick_cards: list[str] = []  # with which there was a longer one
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
        positions = {
            address: (number, position)
            for number, draw in enumerate(self.example.opening)
            for position, address in enumerate(draw.addresses)
        }
        return {
            piece: positions[card.at]
            for piece in self._first_cells
            for card in named_pieces(first, piece)
            if card.at in positions
        }

    def try_meeting(self) -> Example | None:
        """A shorter game that fails, if this try finds one."""
        example, random = self.example, self._random
        main = random.choice(self._wanted) if self._wanted else None
        if random.random() < _NEW_DEAL_ODDS:
            drawn, deal = self._new_deal(main)
            kept, state = 0, None
        else:
            latest = self._first_travel if random.random() < _FROM_START_ODDS else self._last.start
            kept = random.choice([each for each in self._starts if each <= latest])
            drawn, deal = [*example.draws(example.steps[:kept])], NewDeal({})
            state = example.states[kept].clone()
        subgoals = self._subgoals(kept, main)
        wanted_moves = kept + sum(len(each.turns) for each in subgoals)
        most = min(wanted_moves + random.choice(_SPARE_MOVES), len(example.steps) - 1)
        chooser = SubgoalChooser(
            self._board, subgoals, deal, self._turns, self._highest_face, random
        )
        start = evolve(example.start, chance=tuple(drawn))
        played = self._reproducer.attempt(start, chooser.choose, most, state)
        drawn += chooser.drawn
        if not deal.new_card:
            self._usual_stride = max(self._usual_stride, chooser.longest_stride)
        elif 0 < self._usual_stride < chooser.longest_stride:
            self._quick_cards.append(deal.new_card[0])
        faces = (draw.drawn[0] for draw in drawn if draw.kind == "roll")
        self._highest_face = max([self._highest_face, *faces])
        if played is None:
            return None
        whole = evolve(start, chance=tuple(drawn))
        return self._reproducer.example(whole, example.indexes[:kept] + played)

    def _new_deal(self, main: Piece | None) -> tuple[list[Outcome], NewDeal]:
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
        if main not in dealt or random.random() > _NEW_CARD_ODDS:
            return opening, NewDeal(cells)
        number, position = dealt[main]
        name = self._new_card(sorted(set(opening[number].names)))
        opening[number] = with_fixed(opening[number], {position: name})
        return opening, NewDeal(cells, (name, main))

    def _new_card(self, names: list[str]) -> str:
        random, quick = self._random, [name for name in self._quick_cards if name in names]
        return random.choice(quick if quick and random.random() < _QUICK_CARD_ODDS else names)

    def _subgoals(self, first: int, main: Piece | None) -> list[Subgoal]:
        """For some of the actions from this move on."""
        random, last = self._random, self._last
        other_odds, is_loose = random.choice(_OTHER_ODDS), random.random() < _LOOSE_ODDS

        def subgoal(action: Action, affected: list[Piece], may_vary: bool) -> Subgoal:
            turns = self._turns_of(action)
            if not may_vary or len(turns[0].pieces) < 2:
                return Subgoal(turns)
            return Subgoal(turns, main if main in affected else random.choice(turns[0].pieces))

        subgoals = [subgoal(last, self._wanted, is_loose and random.random() < _LOOSE_ODDS)]
        later = set(last.named)
        for action, affected in reversed(self._affected.items()):
            odds = other_odds * (_UNLINKED_FACTOR if later.isdisjoint(action.named) else 1)
            if action.start >= first and random.random() < (_LINKED_ODDS if affected else odds):
                subgoals.insert(0, subgoal(action, affected, is_loose))
                later.update(action.named)
        return subgoals
