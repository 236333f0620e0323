"""A game as an OpenSpiel game, with explicit chance nodes and perfect recall."""

from __future__ import annotations

from hashlib import sha256
from typing import Any

import numpy as np
import pyspiel
from attrs import astuple

from ruledeck.adapters import tensors
from ruledeck.adapters.payoffs import payoffs
from ruledeck.adapters.words import PartialMove, Vocabulary
from ruledeck.engine import Branch, Game, Node

_MOST_OUTCOMES = 1000  # a wider draw is made in two steps
_LARGEST_UTILITY = 1e9
_WORDS_A_MOVE = 10  # allowed for in the longest game
_DRAWS_A_MOVE = 100
_DIGEST_LENGTH = 12


class _Recall:
    """One step's events for each seat, linked to those before. States share it."""

    def __init__(self, before: _Recall | None, node: Node) -> None:
        seats = range(node.state.game.players)
        self.lines = [[_line(event) for event in node.state.events(seat)] for seat in seats]
        self.before = before
        self._totals: dict[int, tuple[str, tensors.Tensor]] = {}

    def total(self, seat: int) -> tuple[str, tensors.Tensor]:
        """All that the seat has seen, as a text and as a tensor."""
        steps, step = [], self
        while seat not in step._totals:
            steps.append(step)
            if step.before is None:
                break
            step = step.before
        text, tensor = step._totals.get(seat) or (f"seat {seat}", tensors.hashed(()))
        lines = [line for each in reversed(steps) for line in each.lines[seat]]
        if lines:
            numbered = enumerate(lines, text.count("\n"))
            tensor = tensors.hashed(((f"{at} {line}", 1) for at, line in numbered), tensor)
            text = "\n".join([text, *lines])
        self._totals[seat] = text, tensor
        return text, tensor

    def __deepcopy__(self, _: object) -> _Recall:
        return self

    def __getstate__(self) -> dict[str, object]:
        """One step that has every line, since `pickle` would recurse along the links."""
        texts = (self.total(seat)[0] for seat in range(len(self.lines)))
        return {"lines": [text.split("\n")[1:] for text in texts], "before": None, "_totals": {}}


def _line(event: Any) -> str:
    return f"{type(event).__name__}{astuple(event)}"


class OpenSpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: OpenSpielGame) -> None:
        super().__init__(game)
        self.node = game.root
        self.recall = game.first_recall
        self.move: PartialMove | None = None  # set once a word of it has been given
        self.block: int | None = None  # of a wide draw's outcomes, once that has been drawn

    def _move(self) -> PartialMove:
        if self.move is None:
            self.move = self.get_game().vocabulary.begin(self.node.state)
        return self.move

    def is_terminal(self) -> bool:
        state = self.node.state
        if self.node.is_chance:
            return False
        return not state.move_count or state.moves_made >= self.get_game().max_moves

    def current_player(self) -> int:
        if self.node.is_chance:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self.is_terminal() else self.node.state.player

    def _legal_actions(self, _player: int) -> list[int]:
        return self._move().legal_words

    def _blocks(self) -> list[list[Branch]]:
        branches = self.node.branches
        size = 1 if len(branches) <= _MOST_OUTCOMES else _MOST_OUTCOMES
        blocks = [branches[at : at + size] for at in range(0, len(branches), size)]
        return blocks if self.block is None else [[branch] for branch in blocks[self.block]]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        chances = [sum(branch.probability for branch in block) for block in self._blocks()]
        total = sum(chances)
        return [(number, float(chance / total)) for number, chance in enumerate(chances)]

    def _apply_action(self, action: int) -> None:
        if self.node.is_chance:
            block = self._blocks()[action]
            if len(block) > 1:
                self.block = action
                return
            self.node = self.node.after_branch(block[0])
        else:
            self.move = self._move().with_word(action)
            if self.move.index is None:
                return
            self.node = self.node.after_move(self.move.index)
        self.move = None
        self.block = None
        if not self.node.dealt:
            self.recall = _Recall(self.recall, self.node)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return f"{self.get_game().vocabulary.words[action]} ({action})"
        blocks = self._blocks() if self.node.is_chance else []
        return f"{blocks[action][0].label if action < len(blocks) else 'outcome'} ({action})"

    def returns(self) -> list[float]:
        state = self.node.state
        return self.get_game().payoffs.of(state.result, state.game.players)  # type: ignore[no-any-return]

    def chosen_words(self, seat: int) -> tuple[int, ...]:
        return self.move.chosen if self.move and seat == self.node.state.player else ()

    def __str__(self) -> str:
        return " ".join(map(str, self.history()))


class _Observer:
    def __init__(self, has_recall: bool) -> None:
        self._has_recall = has_recall
        self.tensor = np.zeros(tensors.SIZE, np.float32)
        self.dict = {"hashed": self.tensor}

    def set_from(self, state: OpenSpielState, player: int) -> None:
        words = state.chosen_words(player)
        if self._has_recall:
            self.tensor[:] = tensors.hashed(tensors.of_words(words), state.recall.total(player)[1])
        else:
            self.tensor[:] = tensors.of_view(state.node.state.view(player), words)

    def string_from(self, state: OpenSpielState, player: int) -> str:
        seen = state.recall.total(player)[0] if self._has_recall else state.node.state.view(player)
        words = state.chosen_words(player)
        return f"{seen}\nwords {words}" if words else str(seen)


class OpenSpielGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, game: Game, max_moves: int, name: str) -> None:
        self.max_moves = max_moves
        self.vocabulary = Vocabulary(game)
        self.payoffs = payoffs(game)
        self.root = Node.root(game, log=True)
        self.first_recall = _Recall(None, self.root)
        is_zero_sum = self.payoffs.is_zero_sum
        info = pyspiel.GameInfo(
            num_distinct_actions=len(self.vocabulary.words),
            max_chance_outcomes=_MOST_OUTCOMES,
            num_players=game.players,
            min_utility=-_LARGEST_UTILITY,
            max_utility=_LARGEST_UTILITY,
            utility_sum=0.0 if is_zero_sum else None,
            max_game_length=max_moves * _WORDS_A_MOVE,
        )
        super().__init__(_game_type(game, name, is_zero_sum), info, {})

    def new_initial_state(self) -> OpenSpielState:
        return OpenSpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.max_moves * _DRAWS_A_MOVE

    def make_py_observer(self, iig_obs_type: Any = None, params: object = None) -> _Observer:
        return _Observer(bool(getattr(iig_obs_type, "perfect_recall", False)))


def _game_type(game: Game, name: str, is_zero_sum: bool) -> pyspiel.GameType:
    kinds = pyspiel.GameType
    return kinds(
        short_name=name,
        long_name=game.title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if is_zero_sum else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=game.players,
        min_num_players=game.players,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
    )


def registered(game: Game, max_moves: int) -> OpenSpielGame:
    """OpenSpiel copies a game by its name, so each is registered under one of its own."""
    digest = sha256(repr((game.recipe, max_moves)).encode()).hexdigest()[:_DIGEST_LENGTH]
    name = f"ruledeck_{digest}"

    class Registered(OpenSpielGame):
        def __init__(self, _parameters: object = None) -> None:
            super().__init__(game, max_moves, name)

    made = Registered()
    if name not in pyspiel.registered_names():
        pyspiel.register_game(made.get_type(), Registered)
    return made
