"""Runs the trials once on the true rules, and then on each mutant until one of them notices it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby, islice
from random import Random
from typing import Literal

from attrs import evolve, frozen

from ruledeck.check import check_sources
from ruledeck.engine import Game
from ruledeck.errors import RuledeckError
from ruledeck.ir import model
from ruledeck.mutation import scope
from ruledeck.mutation.cells import mutants_in_row
from ruledeck.mutation.mutants import Edit, Mutant, mutants_of
from ruledeck.mutation.reach import Place, Seen, Watch, Watcher, Watches
from ruledeck.mutation.trials import Bounded, Games, TestTrial, Trial, random_plays
from ruledeck.workers import Workers, stopping

RANDOM_MOVES = 200

_BATCH = 8  # mutants in one task
_FIRST_TRIALS = 12  # most mutants fall to these, so at first no other test is even checked
_WORD = re.compile(r"[^\W\d_]+")

# `invalid` rules do not check. `unreached` ones are missed because no test runs the line.
Status = Literal["noticed", "missed", "unreached", "invalid"]
Progress = Callable[[int, int], None]


@frozen
class Outcome:
    """`by` names the trial that noticed the mutant."""

    mutant: Mutant
    status: Status
    by: str | None = None


@frozen
class Report:
    """`possible` counts the mutants before sampling. With `failing` tests, none was tried."""

    outcomes: tuple[Outcome, ...]
    possible: int
    failing: tuple[str, ...] = ()

    @property
    def missed(self) -> list[Outcome]:
        return self.having("missed", "unreached")

    def having(self, *statuses: Status) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status in statuses]


@frozen
class _Baseline:
    """How a trial went under the true rules."""

    trial: Trial
    passed: bool
    statements: int
    seen: Seen


@frozen
class _Task:
    """One mutant, and the trials to put it to, each with the statements that it usually runs."""

    number: int
    edit: Edit
    trials: dict[Trial, int]


@frozen
class _Result:
    number: int
    is_valid: bool
    noticed_by: Trial | None


def mutate(
    game: Game,
    workers: Workers,
    *,
    tests: Sequence[model.Test] | None = None,
    lines: Sequence[str] = (),
    sample: int | None = None,
    seed: int = 0,
    moves: int = RANDOM_MOVES,
    progress: Progress = lambda done, total: None,
) -> Report:
    """`lines` are as for `scope.regions`. `seed` picks the sample, and seeds the random play."""
    rules = game.rules
    tests = rules.tests if tests is None else tests
    possible = _mutants(rules, lines)
    mutants = _sampled(possible, sample, seed)
    watcher = Watches(rules)
    watches = [watcher.watch(mutant.need, mutant.within) for mutant in mutants]
    places = frozenset(place for watch in watches for place in watch.places)

    trials: list[Trial] = [TestTrial(test.name) for test in tests]
    trials += random_plays(game, moves, seed)
    total = len(trials) + len(mutants)
    baselines = []
    for baseline in workers.map(_watch_trial, game, ((trial, places) for trial in trials)):
        baselines.append(baseline)
        progress(len(baselines), total)
    required = {TestTrial(test.name) for test in tests if not test.acknowledged}
    failing = [each.trial.name for each in baselines if each.trial in required and not each.passed]
    if failing:
        return Report((), len(possible), tuple(failing))

    planner = _Planner(tests, [each for each in baselines if each.passed])
    tasks = map(planner.task, range(len(mutants)), mutants, watches)
    outcomes = []
    for results in workers.map(_try_batch, game, _batches(tasks)):
        for result in results:
            number = result.number
            outcomes.append(_outcome(mutants[number], result, planner.is_tested(watches[number])))
        progress(len(trials) + len(outcomes), total)
    return Report(tuple(outcomes), len(possible))


def _mutants(rules: model.Rules, lines: Sequence[str]) -> list[Mutant]:
    regions = scope.regions(rules, lines)
    declarations = scope.declarations(rules, (region.file for region in regions))
    cards = (card for card in rules.cards.values() if not card.removed)
    groups = chain(map(mutants_of, declarations), map(mutants_in_row, cards))
    mutants = [m for m in chain(*groups) if any(region.holds(m.shown) for region in regions)]
    files = list(dict.fromkeys(region.file for region in regions))
    return sorted(mutants, key=lambda mutant: files.index(mutant.shown.source.name))


def _sampled(mutants: list[Mutant], size: int | None, seed: int) -> list[Mutant]:
    if size is None or size >= len(mutants):
        return mutants
    return [mutants[index] for index in sorted(Random(seed).sample(range(len(mutants)), size))]


def _outcome(mutant: Mutant, result: _Result, is_tested: bool) -> Outcome:
    if not result.is_valid:
        return Outcome(mutant, "invalid")
    if result.noticed_by:
        return Outcome(mutant, "noticed", result.noticed_by.name)
    return Outcome(mutant, "missed" if is_tested else "unreached")


class _Planner:
    """Picks a mutant's trials. First come the tests that share rare words with its rule."""

    def __init__(self, tests: Sequence[model.Test], baselines: list[_Baseline]) -> None:
        self._baselines = baselines
        self._words: dict[Trial, set[str]] = {
            TestTrial(test.name): _words(test.span.text) for test in tests
        }
        self._uses = Counter(word for words in self._words.values() for word in words)

    def is_tested(self, watch: Watch) -> bool:
        return any(watch.has_run(b.seen) for b in self._baselines if b.trial in self._words)

    def task(self, number: int, mutant: Mutant, watch: Watch) -> _Task:
        words = _words(mutant.within[-1].text)

        def rank(baseline: _Baseline) -> tuple[bool, float, int]:
            shared = sorted(words & self._words.get(baseline.trial, set()))
            likeness = sum(1 / self._uses[word] for word in shared)
            return baseline.trial not in self._words, -likeness, baseline.statements

        chosen = sorted((b for b in self._baselines if watch.could_differ(b.seen)), key=rank)
        return _Task(number, mutant.edit, {each.trial: each.statements for each in chosen})


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _batches(tasks: Iterator[_Task]) -> Iterator[list[_Task]]:
    for _, in_file in groupby(tasks, lambda task: task.edit.file):
        while batch := list(islice(in_file, _BATCH)):
            yield batch


def _watch_trial(game: Game, item: tuple[Trial, frozenset[Place]]) -> _Baseline:
    """It shares no compiled game with another trial, so that set-up is watched too."""
    trial, places = item
    watcher = Watcher(game.rules, places)
    passed = trial.passes(game.configured(optimize=False, tracer=watcher), {})
    return _Baseline(trial, passed, watcher.statements, watcher.seen)


def _try_batch(game: Game, tasks: list[_Task]) -> list[_Result]:
    """A test that has noticed one mutant is tried first on its neighbours."""
    results = []
    recent: dict[Trial, None] = {}
    for task in tasks:
        if stopping():
            break
        first = [trial for trial in reversed(recent) if trial in task.trials]
        results.append(result := _try(game, task, list(dict.fromkeys([*first, *task.trials]))))
        if isinstance(result.noticed_by, TestTrial):
            recent[result.noticed_by] = None
    return results


def _try(game: Game, task: _Task, trials: list[Trial]) -> _Result:
    sources = game.rules.sources
    changed = evolve(sources, texts=task.edit.applied(sources.texts))
    bounded = Bounded()
    first, rest = trials[:_FIRST_TRIALS], trials[_FIRST_TRIALS:]
    for stage in [first, rest] if rest else [first]:
        try:
            checked = check_sources(changed, {trial.name for trial in stage})
            mutant = Game(checked, game.players, game.options, optimize=False, tracer=bounded)
        except RuledeckError:
            return _Result(task.number, False, None)
        games: Games = {}
        for trial in stage:
            if not bounded.passes(trial, mutant, games, task.trials[trial]):
                return _Result(task.number, True, trial)
    return _Result(task.number, True, None)
