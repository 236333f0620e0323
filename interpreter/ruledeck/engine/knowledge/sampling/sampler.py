"""Draws samples for one seat, by varying a guess that agrees with all that it has seen.

Where a fresh guess has a fair chance of agreeing, fresh ones are tried until one does, which is
exact. Otherwise parts of the search's guess are drawn afresh, and each change is kept if the
events still agree (Gibbs sampling by rejection). Either way the true game is read only for the
seat's events, and for a checkpoint of which no secret is kept.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from math import inf
from random import Random

from attrs import frozen

from ruledeck.engine.knowledge.sampling.observation import KEPT_STEPS, Checkpoint, Observation, Step
from ruledeck.engine.knowledge.sampling.search import Change, Search, swap
from ruledeck.engine.knowledge.sampling.starts import Guess, Site, Start
from ruledeck.engine.knowledge.sampling.swaps import has_secret_variables
from ruledeck.engine.knowledge.sampling.trials import Replayer, Trial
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
SEALED = Effort(exact=0, varying=160, in_all=300)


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
        self._pool: list[Trial] = []
        self._most_deals = effort.most_deals if is_large(machine.program) else inf

    def sample(self) -> Machine:
        """It has no log, and other luck to come."""
        machine = self._draw().replayed[-1].machine.clone()
        machine.events = None
        machine.checks_invariants = self._checks_invariants
        machine.chance_counter = chance.first_counter(self._random.getrandbits(64))
        return machine

    def _draw(self) -> Trial:
        if len(self._pool) >= self._most_deals:
            return self._random.choice(self._pool)
        if self._is_spent:
            earlier = self._random.choice(self._pool)
            if redealt := self._redealt(earlier, self._replayer.steps):
                self._pool.append(redealt)
            return redealt or earlier
        return self._new()

    @property
    def _is_spent(self) -> bool:
        return self._replayer.work >= self._effort.in_all and len(self._pool) >= _FEWEST_POOLED

    def _new(self) -> Trial:
        self._trial = self._fresh() or self._varied(self._trial)
        self._pool.append(self._trial)
        return self._trial

    def _redealt(self, trial: Trial, steps: Sequence[Step]) -> Trial | None:
        """With its unseen pieces dealt again, which is cheap, if the table is large."""
        last = trial.replayed[-1]
        program = last.machine.program
        if not is_large(program) or has_secret_variables(program):
            return None
        start = Start(program, self._seat, last.machine, last.mixes)
        asked = steps[-1][-1:] if last.machine.question else ()
        replayer = Replayer(start, [asked], self._random)
        redealt = replayer.play(Guess())
        return redealt if replayer.agrees(redealt) else None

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


class SealedSampler(Sampler):
    """For a seat that answers unseen, perhaps after others who have just done so.

    Their pending answers, which nothing has yet depended on, are guessed anew for each sample and
    cost none of the effort. So the last to answer knows the past as well as the first does.
    """

    def __init__(self, machine: Machine, seat: int, seed: int | None) -> None:
        super().__init__(machine, seat, seed, SEALED)
        self._whole, self._solution = self._replayer, self._trial
        self._pending = list(takewhile(self._is_pending, self._latest_answers()))
        settled = self._trial.steps - len(self._pending)
        self._trial = Trial(self._trial.guess, self._trial.replayed[: settled + 1], None)
        self._replayer = Replayer(self._whole.start, self._whole.steps[:settled], self._random)

    def _latest_answers(self) -> list[Site]:
        """The guessed answers of the last steps, latest first, as far as a step that has none."""
        choices = self._solution.replayed[-1].choices
        guessed = {choice.site.step: choice.site for choice in choices if choice.seat is not None}
        steps = takewhile(guessed.__contains__, reversed(range(self._solution.steps)))
        return [guessed[step] for step in steps]

    def _is_pending(self, site: Site) -> bool:
        return all(self._played_out(self._solution, [site]) for _ in range(_TRIES))

    def _played_out(self, trial: Trial, sites: Sequence[Site]) -> Trial | None:
        """To the present, with new guesses at these answers, if they agree with the events."""
        guess, step = self._redraw(trial, with_cards=False, sites=sites)
        whole = self._whole.play(guess, trial, step)
        return whole if self._whole.agrees(whole) else None

    def _draw(self) -> Trial:
        is_reused = self._is_spent
        for _ in range(_TRIES):
            settled = self._random.choice(self._pool) if self._is_spent else self._new()
            if whole := self._played_out(settled, self._pending):
                break
        else:
            whole = self._solution
        return (is_reused and self._redealt(whole, self._whole.steps)) or whole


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
