"""A game as a PettingZoo AEC environment. Chance is drawn inside it."""

from __future__ import annotations

from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ruledeck.adapters import tensors
from ruledeck.adapters.payoffs import payoffs
from ruledeck.adapters.words import Vocabulary
from ruledeck.engine import Game
from ruledeck.errors import IllegalMove

Observation = dict[str, Any]
_LARGEST_ENTRY = 1e9
_SEED_BITS = 64


class Environment(AECEnv):  # type: ignore[misc]
    """The agents are `player_0` and so on, by seat. `position` is the game being played."""

    def __init__(self, game: Game, max_moves: int) -> None:
        super().__init__()
        self.game = game
        self.metadata = {
            "name": "ruledeck_v0",
            "render_modes": ["ansi"],
            "is_parallelizable": False,
        }
        self.render_mode = "ansi"
        self.vocabulary = Vocabulary(game)
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self._max_moves = max_moves
        self._payoffs = payoffs(game)
        self._seeds = Random()
        size = len(self.vocabulary.words)
        self._actions = {agent: spaces.Discrete(size) for agent in self.possible_agents}
        self._observations = {agent: _observation_space(size) for agent in self.possible_agents}

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._actions[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._observations[agent]

    def reset(self, seed: int | None = None, options: dict[str, object] | None = None) -> None:
        if seed is not None:
            self._seeds.seed(int(seed))
        self.position = self.game.start(
            self._seeds.getrandbits(_SEED_BITS) if seed is None else int(seed)
        )
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, object]] = {agent: {} for agent in self.agents}
        self._ask()

    def _ask(self) -> None:
        state = self.position
        self._move = self.vocabulary.begin(state)
        self.agent_selection = self.possible_agents[state.player]
        is_cut_short = not state.over and state.moves_made >= self._max_moves
        self.terminations = dict.fromkeys(self.agents, state.over)
        self.truncations = dict.fromkeys(self.agents, is_cut_short)
        if state.over:
            points = self._payoffs.of(state.result, self.game.players)
            self.rewards = dict(zip(self.agents, points, strict=True))
            self._accumulate_rewards()

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None:
            raise IllegalMove(f"{agent} is to act, so its action cannot be None")
        self._move = self._move.with_word(int(action))
        if self._move.index is not None:
            self.position.apply_index(self._move.index)
            self._ask()

    def observe(self, agent: str) -> Observation:
        seat, state = self.possible_agents.index(agent), self.position
        is_acting = seat == state.player and state.moves_made < self._max_moves
        mask = np.zeros(len(self.vocabulary.words), np.int8)
        if is_acting:
            mask[self._move.legal_words] = 1
        seen = tensors.of_view(state.view(seat), self._move.chosen if is_acting else ())
        return {"observation": seen, "action_mask": mask}

    def render(self) -> str:
        """The table as the seat to move sees it."""
        return str(self.position.view(self.position.player))

    def close(self) -> None:
        pass


def _observation_space(words: int) -> spaces.Space[Any]:
    seen = spaces.Box(-_LARGEST_ENTRY, _LARGEST_ENTRY, (tensors.SIZE,), np.float32)
    return spaces.Dict({"observation": seen, "action_mask": spaces.Box(0, 1, (words,), np.int8)})
