"""A worker's part of training: plays a policy against itself, and records every real choice."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from contextlib import suppress
from random import Random
from typing import NamedTuple, TypeVar

from attrs import Factory, define, frozen

from ruledeck.bots import outcomes
from ruledeck.bots.advice import Advice
from ruledeck.bots.policy import Policy, chances, drawn
from ruledeck.engine import (
    Game,
    Harness,
    Inspector,
    Observation,
    State,
    Trait,
    Traits,
    ended_at_limit,
    listed_facts,
)
from ruledeck.errors import RuleError
from ruledeck.workers import stopping

LONGEST_GAME = 1500  # moves, after which a game is cut short
SHORT_GAME = 30  # moves, at most
_ANSWERS_PER_MOVE = 12  # a wider choice takes longer, and so counts as more than one move
_STRANGER_SHARE = 0.25  # of games
# A win at a limit is as bad as a proper loss, or the leader would learn to stall.
_CUT_SHORT_PENALTY = 2

Key = TypeVar("Key")


class Numbering(dict[Key, int]):
    """Numbers its keys from 0, as they are met."""

    def __missing__(self, key: Key) -> int:
        number = self[key] = len(self)
        return number


@define
class Lists:
    """Many short lists of numbers, end to end."""

    items: array[int] = Factory(lambda: array("i"))
    lengths: array[int] = Factory(lambda: array("i"))

    def append(self, items: Iterable[int]) -> None:
        before = len(self.items)
        self.items.extend(items)
        self.lengths.append(len(self.items) - before)


class Decision(NamedTuple):
    seat: int
    leads: list[float]  # by `standing`
    is_at_rest: bool  # no action is half done


@define
class Episode:
    """One game. The lists of numbers have one for each seat."""

    decisions: list[Decision] = Factory(list)
    last_leads: list[float] = Factory(list)
    moves: int = 0
    has_stranger: bool = False  # a seat played at random
    is_cut_short: bool = False  # by a limit, or by a failure
    is_zero_sum: bool = False
    wins: list[float] = Factory(list)
    scores: list[float] = Factory(list)  # the leads in score; empty if the game did not end


@define
class Experience:
    """Decisions as flat arrays. Traits and subjects are given by their numbers here."""

    traits: list[Trait] = Factory(list)
    subjects: list[str] = Factory(list)
    topics: set[str] = Factory(set)  # all that were looked at
    episodes: list[Episode] = Factory(list)
    moves: int = 0
    # For each decision
    facts: Lists = Factory(Lists)
    widths: array[int] = Factory(lambda: array("i"))  # how many answers it had
    picks: array[int] = Factory(lambda: array("i"))
    # For each answer
    answer_subjects: Lists = Factory(Lists)
    answer_traits: Lists = Factory(Lists)
    # Single precision drops the last digits, in which machines may differ.
    chances: array[float] = Factory(lambda: array("f"))


@frozen
class Task:
    """Whole games are played until either `moves` or `games` is reached."""

    policy: Policy
    seed: str
    moves: int
    games: int


class _Recorder:
    def __init__(self, game: Game, task: Task) -> None:
        self.experience = Experience()
        self.traits = Numbering[Trait]()
        self.subjects = Numbering[str]()
        self._game = game
        self._advice = Advice(game)
        self._policy = task.policy
        self._random = Random(task.seed)

    def play(self) -> None:
        episode = Episode()
        state = self._game.lay_table(self._random.getrandbits(64))
        inspector = Inspector(state)
        stranger = self._stranger()
        episode.has_stranger = stranger is not None
        with suppress(RuleError):  # the game then counts as unfinished
            Harness(state).begin()
            while state.move_count and state.moves_made < LONGEST_GAME:
                if state.move_count == 1:
                    state.apply_index(0)
                elif state.player == stranger:
                    state.apply_index(self._random.randrange(state.move_count))
                else:
                    leads, is_at_rest = self._leads(state, episode), not inspector.is_mid_action
                    episode.decisions.append(Decision(state.player, leads, is_at_rest))
                    state.apply_index(self._decide(inspector.observation()))
        episode.moves = state.moves_made
        episode.last_leads = self._leads(state, episode)
        if state.result and not ended_at_limit(state):
            episode.wins = outcomes.wins(state.result)
            episode.scores = outcomes.leads(self._game, state.result.scores)
            episode.is_zero_sum = sum(state.result.scores) == 0
        else:
            episode.is_cut_short = True
            wins = outcomes.wins(state.result) if state.result else [0.0] * self._game.players
            episode.wins = [win - _CUT_SHORT_PENALTY for win in wins]
        self.experience.episodes.append(episode)
        self.experience.moves += state.moves_made

    def _stranger(self) -> int | None:
        """A seat to play at random, so that the policy meets more than its own style."""
        if self._game.is_cooperative or self._random.random() >= _STRANGER_SHARE:
            return None
        return self._random.randrange(self._game.players)

    def _leads(self, state: State, episode: Episode) -> list[float]:
        """A `standing` that is missing or fails counts as unchanged."""
        before = episode.decisions[-1].leads if episode.decisions else [0.0] * self._game.players
        return self._advice.leads(state) or before

    def _decide(self, seen: Observation[Traits]) -> int:
        weights = chances(self._policy.scores(seen))
        index = drawn(weights, self._random.random())
        record, trait_number = self.experience, self.traits.__getitem__
        record.topics.update(seen.topics)
        record.facts.append(map(trait_number, listed_facts(seen)))
        record.widths.append(len(weights))
        record.moves += (len(weights) - 1) // _ANSWERS_PER_MOVE
        record.picks.append(index)
        record.chances.extend(weights)
        for subjects, traits in zip(seen.subjects, seen.traits, strict=True):
            record.answer_subjects.append(map(self.subjects.__getitem__, subjects))
            record.answer_traits.append(map(trait_number, traits))
        return index


def play(game: Game, task: Task) -> Experience:
    recorder = _Recorder(game, task)
    experience = recorder.experience
    while experience.moves < task.moves and len(experience.episodes) < task.games:
        if stopping():
            break
        recorder.play()
    experience.traits = list(recorder.traits)
    experience.subjects = list(recorder.subjects)
    return experience
