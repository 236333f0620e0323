"""A worker's part of training: plays a policy against itself, and records every real choice."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from random import Random
from typing import TypeVar

from attrs import Factory, define, frozen

from ruledeck.bots.policy import Policy, chances, drawn
from ruledeck.engine import Game, Harness, Hints, Inspector, Observation, Result, State, Trait
from ruledeck.errors import RuleError
from ruledeck.workers import stopping

LONGEST_GAME = 1500  # moves, after which a game counts as lost by all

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


@define
class Episode:
    """One game. It has a seat for each decision, and standings for each and for the end."""

    seats: list[int] = Factory(list)
    standings: list[list[float]] = Factory(list)
    result: Result | None = None
    has_failed: bool = False


@define
class Experience:
    """Decisions as flat arrays. Traits and subjects are given by their numbers here."""

    traits: list[Trait] = Factory(list)
    subjects: list[str] = Factory(list)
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
        self._hints = Hints(game)
        self._policy = task.policy
        self._random = Random(task.seed)

    def play(self) -> None:
        episode = Episode()
        state = self._game.lay_table(self._random.getrandbits(64))
        inspector = Inspector(state)
        try:
            Harness(state).begin()
            while state.move_count and state.moves_made < LONGEST_GAME:
                if state.move_count == 1:
                    state.apply_index(0)
                else:
                    episode.seats.append(state.player)
                    self._judge(state, episode)
                    state.apply_index(self._decide(inspector.observation()))
        except RuleError:
            episode.has_failed = True
        self._judge(state, episode)
        episode.result = state.result
        self.experience.episodes.append(episode)
        self.experience.moves += state.moves_made

    def _judge(self, state: State, episode: Episode) -> None:
        """A `standing` that fails counts as unchanged."""
        try:
            now = [float(each) for each in self._hints.standings(state)]
        except RuleError:
            now = episode.standings[-1] if episode.standings else [0.0] * self._game.players
        episode.standings.append(now)

    def _decide(self, seen: Observation) -> int:
        weights = chances(self._policy.scores(seen))
        index = drawn(weights, self._random.random())
        record, trait_number = self.experience, self.traits.__getitem__
        record.facts.append(map(trait_number, seen.facts))
        record.widths.append(len(weights))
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
