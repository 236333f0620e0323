"""Draws samples for one seat, by varying a guess that agrees with all that it has seen.

Where a fresh guess has a fair chance of agreeing, fresh ones are tried until one does, which is
exact. Otherwise parts of the search's guess are drawn afresh, and each change is kept if the
events still agree (Gibbs sampling by rejection). Either way the true game is read only for the
seat's events, and for a checkpoint of which no secret is kept.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf
from random import Random

from attrs import frozen

from ruledeck.engine.knowledge.sampling.observation import KEPT_STEPS, Checkpoint, Observation, Step
from ruledeck.engine.knowledge.sampling.search import Change, Search, swap
from ruledeck.engine.knowledge.sampling.starts import Guess, Site, Start
from ruledeck.engine.knowledge.sampling.swaps import has_secret_variables
from ruledeck.engine.knowledge.sampling.trials import Replayed, Replayer, Trial
from ruledeck.engine.runtime import chance, events
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.errors import RuleError, UsageError

_LARGE_TABLE = 300  # heap slots, from which a replay begins as late as it can
_REACHES = (KEPT_STEPS, KEPT_STEPS // 4)  # how far back a small table's replay tries to begin
_FAIR_ODDS = 1 / 200  # that a fresh guess deals the cards that the seat has seen
_TRIES = 6  # at drawing one part of a guess afresh
_MOST_VARIED = 12  # the latest choices, that are drawn afresh one at a time
_ANY_ORDER_ODDS = 0.3  # of not taking the latest first, so that an old secret has its turn
_FEWEST_POOLED = 3


@frozen
class Effort:
    """Budgets, in events replayed. Once `in_all` is spent, earlier samples are used again.

    So they are on a large table, where a deal is expensive, once there are `most_deals`.
    """

    exact: int
    varying: int
    in_all: float
    most_deals: float = inf


THOROUGH = Effort(exact=30_000, varying=4000, in_all=inf)
QUICK = Effort(exact=0, varying=160, in_all=300, most_deals=6)


class _Memo:
    """What has been worked out for one seat along one line of play."""

    def __init__(self, machine: Machine, seat: int) -> None:
        self.observation = Observation(machine, seat)
        self.searches: dict[Checkpoint | None, Search] = {}


def is_large(program: Program) -> bool:
    return len(program.first_heap) >= _LARGE_TABLE


def _checkpoints(program: Program, seen: Observation) -> Iterator[Checkpoint | None]:
    """Where to try beginning, best first. None is where the past begins, which forgets nothing."""
    usable = [each for each in seen.checkpoints if not each.has_secret_pieces]
    newest, is_small = len(seen.steps) - 1, not is_large(program)
    is_all_needed = not usable or usable[-1] is not seen.checkpoints[-1]
    if is_all_needed or has_secret_variables(program) or (is_small and newest <= KEPT_STEPS):
        yield None
    for reach in _REACHES if is_small else ():
        # It moves on in strides, so that one search serves for many moves.
        stride = reach // 2
        earliest = (newest // stride - 1) * stride
        if earliest > 0 and (found := next((c for c in usable if c.step >= earliest), None)):
            yield found
    yield from usable[-1:]
    if last_resort := seen.with_secrets_blanked():
        yield last_resort


def _solved(machine: Machine, seat: int) -> tuple[Start, Sequence[Step], Trial]:
    # The memo is taken out while in use, since clones in other threads share it.
    memo = machine.past.memos.pop(seat, None)
    if not (isinstance(memo, _Memo) and memo.observation.leads_to(machine)):
        memo = _Memo(machine, seat)
    seen, earlier = memo.observation, memo.searches
    try:
        seen.catch_up(machine)
    except RuleError as error:
        raise UsageError(
            f"a game in which a rule has failed cannot be resampled: {error}"
        ) from None
    memo.searches = {}
    try:
        for checkpoint in _checkpoints(machine.program, seen):
            if checkpoint is None:
                base, mixes, steps = machine.past.base, seen.first_mixes, seen.steps[:]
            else:
                base, mixes = checkpoint.machine, checkpoint.mixes
                asked = seen.steps[checkpoint.step][-1:] if base.question else ()
                steps = [asked, *seen.steps[checkpoint.step + 1 :]]
            search = earlier.get(checkpoint) or Search(Start(machine.program, seat, base, mixes))
            memo.searches[checkpoint] = search
            if trial := search.solve(steps):
                return search.start, steps, trial
    finally:
        machine.past.memos[seat] = memo
    name = machine.program.players[seat].name
    raise UsageError(f"no other position was found that agrees with all that {name} has seen")


class Sampler:
    """Raises UsageError if it finds no position that agrees with the seat's events."""

    def __init__(self, machine: Machine, seat: int, seed: int | None, effort: Effort) -> None:
        self._random = Random(seed)
        self._effort = effort
        self._seat = seat
        self._checks_invariants = machine.checks_invariants
        start, steps, self._trial = _solved(machine, seat)
        self._replayer = Replayer(start, steps, self._random)
        self._pool: list[Replayed] = []
        self._most_deals = effort.most_deals if is_large(machine.program) else inf

    def sample(self) -> Machine:
        """It has no log, and other luck to come."""
        if len(self._pool) >= self._most_deals:
            machine = self._random.choice(self._pool).machine.clone()
        elif self._replayer.work >= self._effort.in_all and len(self._pool) >= _FEWEST_POOLED:
            machine = self._reused()
        else:
            self._trial = self._fresh() or self._varied(self._trial)
            self._pool.append(self._trial.replayed[-1])
            machine = self._pool[-1].machine.clone()
        machine.events = None
        machine.checks_invariants = self._checks_invariants
        machine.chance_counter = chance.first_counter(self._random.getrandbits(64))
        return machine

    def _reused(self) -> Machine:
        """An earlier sample. On a large table its unseen pieces are dealt again, which is cheap."""
        earlier = self._random.choice(self._pool)
        machine = earlier.machine
        program = machine.program
        if is_large(program) and not has_secret_variables(program):
            start = Start(program, self._seat, machine, earlier.mixes)
            asked = self._replayer.steps[-1][-1:] if machine.question else ()
            replayer = Replayer(start, [asked], self._random)
            if replayer.agrees(trial := replayer.play(Guess())):
                self._pool.append(trial.replayed[-1])
                machine = trial.replayed[-1].machine
        return machine.clone()

    def _fresh(self) -> Trial | None:
        replayer = self._replayer
        limit = replayer.work + self._effort.exact
        if _odds_of_the_deal(self._trial) >= _FAIR_ODDS:
            while replayer.work < limit:
                if replayer.agrees(trial := replayer.play(Guess())):
                    return trial
        return None

    def _varied(self, trial: Trial) -> Trial:
        replayer = self._replayer
        limit = replayer.work + self._effort.varying
        # Half of the budget goes on drawing everything that the seat has not seen at once.
        redraw_all = partial(
            self._redraw, trial, True, [c.site for c in trial.replayed[-1].choices]
        )
        while True:
            guess, step = redraw_all()
            if replayer.agrees(changed := replayer.play(guess, trial, step)):
                return changed
            if replayer.work >= limit - self._effort.varying // 2:
                break
        parts = list(self._parts(trial))
        if self._random.random() < _ANY_ORDER_ODDS:
            self._random.shuffle(parts)
        limit = max(limit, replayer.work + trial.progress)
        for part in parts:
            if replayer.work < limit:
                trial = self._redrawn(trial, part, limit)
        while replayer.work < limit and (change := self._swap_two(trial)):
            changed = replayer.play(change[0], trial, change[1])
            trial = changed if replayer.agrees(changed) else trial
        return trial

    def _parts(self, trial: Trial) -> Iterator[Callable[[Trial], Change]]:
        """The cards alone, and then each late choice, with those of its step and alone."""
        last = trial.replayed[-1]
        sites = [choice.site for choice in last.choices[-_MOST_VARIED:]]
        if last.shuffles and sites:
            yield partial(self._redraw, with_cards=True, sites=[])
        for step in sorted({site.step for site in sites}, reverse=True):
            together = [site for site in sites if site.step == step]
            if len(together) > 1:
                yield partial(self._redraw, with_cards=False, sites=together)
            for site in reversed(together):
                yield partial(self._redraw, with_cards=False, sites=[site])

    def _redrawn(self, trial: Trial, part: Callable[[Trial], Change], limit: int) -> Trial:
        for _ in range(_TRIES):
            guess, step = part(trial)
            if self._replayer.agrees(changed := self._replayer.play(guess, trial, step)):
                return changed
            if self._replayer.work >= limit:
                break
        return trial

    def _redraw(self, trial: Trial, with_cards: bool, sites: Sequence[Site]) -> Change:
        """Forgets these choices, and perhaps reshuffles every piece that the seat has not seen."""
        guess, last = trial.guess.copy(), trial.replayed[-1]
        steps = [site.step for site in sites]
        for site in sites:
            guess.fractions.pop(site, None)
        for shuffle in last.shuffles if with_cards else ():
            free = [at for at, piece in enumerate(shuffle.pieces) if last.is_free(piece, shuffle)]
            ranks = guess.ranks[shuffle.site] = list(guess.ranks[shuffle.site])
            drawn = self._random.sample([ranks[at] for at in free], len(free))
            for at, rank in zip(free, drawn, strict=True):
                ranks[at] = rank
            steps.append(shuffle.site.step)
        return guess, min(steps, default=trial.steps)

    def _swap_two(self, trial: Trial) -> Change | None:
        last = trial.replayed[-1]
        shuffles = [each for each in last.shuffles if len(last.free_pieces(each)) > 1]
        if not shuffles:
            return None
        guess, shuffle = trial.guess.copy(), self._random.choice(shuffles)
        swap(guess, shuffle, *self._random.sample(last.free_pieces(shuffle), 2))
        return guess, shuffle.site.step


def _odds_of_the_deal(trial: Trial) -> float:
    """Roughly, the chance that fresh shuffles put the pieces that were seen where they were."""
    last, odds = trial.replayed[-1], 1.0
    for shuffle in last.shuffles:
        left = [piece.design for piece in shuffle.pieces]
        for piece in shuffle.pieces:
            if not last.is_free(piece, shuffle):
                odds *= left.count(piece.design) / len(left)
                left.remove(piece.design)
    return odds


def resampled(machine: Machine, seat: int, seed: int | None) -> Machine:
    """If the game has a log, the sample keeps this seat's part of it."""
    sample = Sampler(machine, seat, seed, THOROUGH).sample()
    if machine.events is not None:
        sample.events = ()
        seats = range(len(machine.program.players) + 1)
        for event in events.seen_by(machine.events, seat):
            entry = events.Entry(tuple([event if each == seat else None for each in seats]), None)
            sample.events = sample.events, entry
    return sample
