"""Makes a failing game as simple as it can: fewer players, options and moves, then less chance.

Deleting moves alone gets stuck, since a long game needed its length to draw the right cards. So a
round first explores: it looks for a new short game, by a slice of the failing one (`guided`), at
random (`imitation`), or by a piece's way across a board (`routes`). Then it descends: it varies the
game as a plan (`plans`), and deletes and replaces moves. After a round without gain it descends
from another failing game, if it meets one.

The effort is counted in moves and not in seconds, so the result is the same on any machine.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from random import Random

from attrs import evolve

from ruledeck.engine import Harness, Inspector, Script, State
from ruledeck.fuzz.common.setups import Setup
from ruledeck.fuzz.shrinking import choosers, imitation, tuning
from ruledeck.fuzz.shrinking.dealing import Sample
from ruledeck.fuzz.shrinking.examples import Chooser, Example, Reproducer, Start, Step
from ruledeck.fuzz.shrinking.guided import GuidedSearch
from ruledeck.fuzz.shrinking.histories import History
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.plans import Plan, cards_to_try
from ruledeck.fuzz.shrinking.routes import RouteSearch, travellers

# What an example is ordered by; the smaller is the simpler.
_Measure = Callable[[Example], tuple[int, ...]]


def _by_size(example: Example) -> tuple[int, ...]:
    return (*example.size, *example.indexes)


def _by_active_size(example: Example) -> tuple[int, ...]:
    return example.active_size


def _by_length_and_activity(example: Example) -> int:
    return len(example.steps) + tuning.ACTIVE_MOVE_WEIGHT * example.active_moves


def _active(example: Example) -> list[int]:
    return [at for at, step in enumerate(example.steps) if not step.is_idle]


class Shrinker:
    """`best` is the simplest example so far, and `base` the one that is being worked on.

    Where turns have a fixed length, a move can only go by giving way to an idle one. So one pass
    counts idle moves for nothing, and its base may be longer than the best. `fruitless` names the
    passes that gained nothing when they were last run.
    """

    def __init__(
        self,
        reproducer: Reproducer,
        example: Example,
        counts: Sequence[int],
        effort: int,
        round_number: int,
        fruitless: frozenset[str] = frozenset(),
    ) -> None:
        self.reproducer = reproducer
        self.counts = counts
        self.effort = effort
        self.fruitless = fruitless
        self.best = self.base = example
        self.random = Random(f"{example.failure.kind} {round_number}")
        self._end = reproducer.work + effort
        self._limit = self._end  # for the pass under way
        self._measure: _Measure = _by_size
        self._round_number = round_number
        self._pastimes = Pastimes(reproducer)
        self._adapted: set[tuple[Setup, tuple[int, ...]]] = set()

    @property
    def is_exhausted(self) -> bool:
        return self.reproducer.is_past(self._limit)

    @property
    def _is_long(self) -> bool:
        return len(self.best.steps) > tuning.LONG_GAME

    def run_round(self, most_work: float, is_stalled: bool) -> None:
        self._end = self.reproducer.work + most_work
        first = self.best
        if is_stalled:
            self._run_pass(self._detour, tuning.DETOUR_SHARE)
        if self.best is first:
            self._explore()
        try:
            self._descend()
        finally:  # a detour may have ended on a longer game
            self.best = min(self.best, first, key=_by_size)

    def reorder(self) -> Example:
        self._run_pass(self._earlier_moves, tuning.REORDER_SHARE)
        return self.best

    def _explore(self) -> None:
        """Looks for a simpler game that is played anew."""
        self._run_pass(self._fewer_options, tuning.OPTIONS_SHARE)
        share = tuning.LONG_SEARCH_SHARE if self._is_long else tuning.SEARCH_SHARE
        self._run_pass(self._search_afresh, share)
        self._run_pass(self._fewer_players, tuning.PLAYERS_SHARE)
        share = tuning.LONG_IMITATE_SHARE if self._is_long else tuning.IMITATE_SHARE
        self._run_pass(self._imitate, share)
        self._run_pass(self._reroute, tuning.ROUTE_SHARE)

    def _descend(self) -> None:
        """Makes small changes to the game, for as long as they shorten it."""
        while True:
            length = len(self.best.steps)
            self._run_pass(self._idle_out, tuning.DELETE_SHARE, _by_active_size)
            self._run_pass(self._replan, tuning.PLAN_SHARE)
            self._run_pass(self._new_cards, tuning.NEW_CARDS_SHARE)
            self.base = self.best
            self._run_pass(self._delete, tuning.DELETE_SHARE)
            self._run_pass(self._substitute, tuning.SUBSTITUTE_SHARE)
            if len(self.best.steps) == length or self._is_long:
                return

    def _detour(self) -> None:
        """Takes a new game that fails, though it is longer: it may shrink further than the best."""
        most = round(tuning.DETOUR_FACTOR * len(self.best.steps))
        for _ in range(tuning.TRIES):
            if self.is_exhausted:
                return
            start, choose = imitation.new_game(self.best, self.best.start.setup, self.random)
            played = self.reproducer.attempt(start, choose, most)
            if played and (example := self.reproducer.example(start, played)):
                self.best = self.base = example
                return

    def _run_pass(
        self, work: Callable[[], None], share: float, measure: _Measure = _by_size
    ) -> None:
        """A pass that gained nothing last time gets less of the effort."""
        if work.__name__ in self.fruitless:
            share *= tuning.FRUITLESS_FACTOR
        self._limit = min(self._end, self.reproducer.work + share * self.effort)
        self._measure = measure
        before = self.best
        work()
        if self.best.cost == before.cost:
            self.fruitless |= {work.__name__}
        else:
            self.fruitless -= {work.__name__}

    def _try(self, start: Start, choose: Chooser, most: int, kept: int = 0) -> bool:
        """Keeps the base's first `kept` moves, and takes the game if it fails and is simpler."""
        if self.is_exhausted:
            return False
        resume = self._position(start, kept) if kept else None
        played = self.reproducer.attempt(start, choose, most, resume)
        if played is None:
            return False
        example = self.reproducer.example(start, self.base.indexes[:kept] + played)
        if example is None:
            return False
        if _by_size(example) < _by_size(self.best):
            self.best = self.base = example
        elif self._measure(example) < self._measure(self.base):
            self.base = example
        return self.base is example

    def _position(self, start: Start, kept: int) -> State:
        """The base after so many moves, with what is left of this start's chance to come."""
        state = self.base.states[kept].clone()
        drawn = self.base.draws(self.base.steps[:kept])
        Harness(state).script = Script(lenient=True).followed_by(start.chance[len(drawn) :])
        return state

    def _resumable(self, wanted: int) -> int:
        """A lap must be seen whole, so for a repeat this goes back to the start of the phase."""
        if self.base.failure.check != "repeat":
            return wanted
        phases = [Inspector(state).phase_changes for state in self.base.states[: wanted + 1]]
        return phases.index(phases[wanted])

    def _without(self, positions: Sequence[int]) -> tuple[Start, int, list[Step]]:
        """The base with these moves left out: its start, the moves it keeps, and the rest."""
        removed = set(positions)
        steps = [step for at, step in enumerate(self.base.steps) if at not in removed]
        kept = self._resumable(positions[0])
        return evolve(self.base.start, chance=self.base.draws(steps)), kept, steps[kept:]

    def _fewer_options(self) -> None:
        options = self.base.start.setup.options
        size = len(options)
        while size and not self.is_exhausted:
            for group in [options[at : at + size] for at in range(0, len(options), size)]:
                setup = self.base.start.setup
                left = tuple(option for option in setup.options if option not in group)
                if left != setup.options:
                    tries = 0 if size > 1 else tuning.SINGLE_OPTION_TRIES
                    self._adapt(evolve(setup, options=left), tries)
            size //= 2

    def _fewer_players(self) -> None:
        for count in self.counts:
            setup = self.base.start.setup
            if count < setup.players and self._adapt(evolve(setup, players=count), tuning.TRIES):
                break

    def _adapt(self, setup: Setup, tries: int) -> bool:
        base = self.base
        start = Start(setup, base.start.seed, base.draws())
        most = 2 * len(base.steps) + tuning.ADAPT_EXTRA_MOVES
        steps = [step for step in base.steps if step.seat < setup.players]
        if (setup, base.size) not in self._adapted and not self.is_exhausted:
            self._adapted.add((setup, base.size))
            ways = (
                choosers.following(steps, tuning.ADAPT_SKIPS),
                choosers.following(base.steps, tuning.ADAPT_SKIPS, any_seat=True),
            )
            if any(
                self._try(start, way, min(most, len(steps) + tuning.SHORT_GAME)) for way in ways
            ):
                return True
        return any(self._new_game(setup, most) for _ in range(tries) if not self.is_exhausted)

    def _new_game(self, setup: Setup, most: int) -> bool:
        """Where a long game is allowed, the limit is drawn at random, so that many are tried."""
        if most > tuning.SHORT_GAME:
            factor = min(most / tuning.SHORT_GAME, tuning.MAX_LENGTH_FACTOR)
            most = round(tuning.SHORT_GAME * factor ** self.random.random() ** 0.5)
        return self._try(*imitation.new_game(self.base, setup, self.random), most)

    def _imitate(self) -> None:
        random = self.random
        for _ in range(tuning.TRIES):
            base = self.base
            most = len(self.best.steps) - 1
            if most < 0 or self.is_exhausted:
                return
            odds = tuning.LONG_NEW_GAME_ODDS if most > tuning.LONG_GAME else tuning.NEW_GAME_ODDS
            if random.random() < odds:
                self._new_game(base.start.setup, most)
            else:
                key_moves = imitation.KeyMoves(base.steps, random)
                kept = self._resumable(random.randrange(len(base.steps)))
                start = evolve(base.start, chance=base.draws(base.steps[:kept]))
                self._try(start, imitation.imitating(key_moves, random), most, kept)

    def _search_afresh(self) -> None:
        random, search = self.random, None
        for _ in range(min(tuning.TRIES, tuning.SLICES_PER_MOVE * len(self.best.steps))):
            if self.is_exhausted or not self.best.steps:
                return
            if search is None or search.example is not self.best:
                search = GuidedSearch(
                    self.best, self.reproducer, self._pastimes, random, lambda: self.is_exhausted
                )
            setup = self.best.start.setup
            fewer = [count for count in self.counts if count < setup.players]
            if fewer and random.random() < tuning.FEWER_PLAYERS_ODDS:
                setup = evolve(setup, players=fewer[int(len(fewer) * random.random() ** 2)])
            example = search.try_slice(setup)
            if example and _by_size(example) < _by_size(self.best):
                self.best = self.base = example

    def _reroute(self) -> None:
        if not self.best.steps:
            return
        history = History(self.best)
        if pieces := travellers(history):
            piece = pieces[self._round_number % len(pieces)]
            search = RouteSearch(history, piece, self.reproducer, self._pastimes, self.random)
            for example in search.shorter_games(lambda: self.is_exhausted):
                self.best = self.base = example

    def _replan(self) -> None:
        for _ in range(min(tuning.PLAN_TRIES, tuning.PLANS_PER_MOVE * len(self.best.steps))):
            if self.is_exhausted or not self.base.steps:
                return
            is_resumed = self.random.random() < tuning.RESUME_PLAN_ODDS
            kept = self.random.randrange(len(self.base.steps)) if is_resumed else 0
            plan = self._plan(self._resumable(kept))
            plan.vary()
            self._try_plan(plan, tuning.EQUAL_PLAN_ODDS)

    def _new_cards(self) -> None:
        """Another card may save whole turns. One that helps is tried again."""
        if len(self.best.steps) < tuning.LEAST_FOR_NEW_CARDS:
            return
        sampled = sample = None
        for name in cards_to_try(self.base, self.reproducer.target.focus, self.random):
            tries = tuning.NEW_CARD_TRIES
            while tries and self.base.steps and not self.is_exhausted:
                base, plan = self.base, self._plan(kept=0)
                if sample is None or sampled is not base:
                    sampled, sample = base, Sample(base.opening, base.states, base.indexes)
                plan.deal_new_card(name, sample)
                self._try_plan(plan, equal_odds=0)
                has_helped = len(self.base.steps) < len(base.steps)
                tries = tuning.NEW_CARD_TRIES if has_helped else tries - 1

    def _plan(self, kept: int) -> Plan:
        return Plan(self.base, kept, self.reproducer.target.focus, self._pastimes, self.random)

    def _try_plan(self, plan: Plan, equal_odds: float) -> None:
        """One that gains nothing may be taken too, so that two changes can gain together."""
        base, dropped = self.base, plan.dropped
        resume = self._position(plan.start, plan.kept) if plan.kept else None
        played = self.reproducer.attempt(plan.start, plan.choose, len(base.steps) + dropped, resume)
        if played is None:
            return
        indexes = base.indexes[: plan.kept] + played
        is_shorter = len(indexes) < len(base.steps)
        if not (is_shorter or dropped or self.random.random() < equal_odds):
            return
        if example := self.reproducer.example(plan.played_start, indexes):
            if _by_size(example) < _by_size(self.best):
                self.best = example
            if _by_length_and_activity(example) <= _by_length_and_activity(base):
                self.base = example

    def _idle_out(self) -> None:
        """Idles in place of all that names one card, then of runs of moves, then of single ones."""
        for card in sorted({card for step in self.base.steps for card in step.cards}):
            steps = self.base.steps
            self._try_idling([at for at, step in enumerate(steps) if step.cards == {card}])
        for run in self._runs(lambda: _active(self.base)):
            self._try_idling(run)
        for _ in range(min(tuning.TRIES, self.base.active_moves**2)):
            self._try_idling(self._related())

    def _runs(self, positions: Callable[[], Sequence[int]]) -> Iterator[Sequence[int]]:
        """Runs of the positions, long ones first, each size with its part of the work that is left.

        Those of one size come in a random order, so that a pass which is cut short has tried others
        than the last did.
        """
        sizes = [max(1, len(positions()) // 2)]
        while (size := sizes[-1]) > 1:
            sizes.append(size - 1 if size <= tuning.SMALL_RUN else size * 2 // 3)
        for done, size in enumerate(sizes):
            work = self.reproducer.work
            limit = work + (self._limit - work) / (len(sizes) - done)
            stride = max(1, size // tuning.STRIDE_DIVISOR)
            starts = range(len(positions()) - size, -1, -stride)
            for at in self.random.sample(starts, len(starts)):
                if self.reproducer.is_past(limit):
                    break
                yield positions()[at : at + size]

    def _related(self) -> list[int]:
        """A move, and some others of its seat with the same cards."""
        steps, random, active = self.base.steps, self.random, _active(self.base)
        if not active:
            return []
        first = random.choice(active)
        seat, cards = steps[first].seat, steps[first].cards
        similar = [at for at in active if steps[at].seat == seat and steps[at].cards & cards]
        count = min(len(similar), random.randrange(tuning.MAX_SIMILAR_MOVES + 1))
        return sorted({first, *random.sample(similar, count)})

    def _try_idling(self, positions: Sequence[int]) -> None:
        if not positions or self.is_exhausted:
            return
        start, kept, rest = self._without(positions)
        active = [step for step in rest if not step.is_idle]
        if self.random.random() < tuning.IDLE_EAGER_ODDS:
            choose = choosers.eager(active)
        else:
            choose = choosers.following(active, self.random.choice(tuning.IDLE_SKIPS))
        self._try(start, choose, len(self.base.steps) + tuning.IDLE_EXTRA_MOVES, kept)

    def _delete(self) -> None:
        """Runs of moves, long ones first, then all equal moves, then pairs."""
        for run in self._runs(lambda: range(len(self.base.steps))):
            self._try_deleting(run)
        for named in dict.fromkeys(step.signature for step in self.base.steps):
            steps = self.base.steps
            self._try_deleting([at for at, step in enumerate(steps) if step.signature == named])
        for _ in range(min(tuning.TRIES, len(self.base.steps) ** 2 // tuning.DELETE_PAIRS_DIVISOR)):
            count = len(self.base.steps)
            self._try_deleting(sorted(self.random.sample(range(count), min(count, 2))))

    def _try_deleting(self, positions: Sequence[int]) -> None:
        if not positions or self.is_exhausted:
            return
        start, kept, rest = self._without(positions)
        skips = self.random.choice(tuning.DELETE_SKIPS)
        any_seat = self.random.random() < tuning.ANY_SEAT_ODDS
        choose = choosers.following(rest, skips, any_seat, tuning.DELETE_PATIENCE)
        self._try(start, choose, len(self.base.steps) - 1, kept)

    def _substitute(self) -> None:
        """Tries another move in place of a run of a few, such as one that ends a turn sooner."""
        random = self.random
        for _ in range(min(tuning.PLAN_TRIES, len(self.base.steps) ** 2)):
            base = self.base
            if self.is_exhausted or len(base.steps) < 2:
                return
            at = random.randrange(len(base.steps) - 1)
            rest = base.steps[at + random.choice(tuning.SUBSTITUTED_RUNS) :]
            index = random.randrange(base.states[at].move_count)
            start = evolve(base.start, chance=base.draws([*base.steps[:at], *rest]))
            then = choosers.following(
                rest, random.choice(tuning.DELETE_SKIPS), patience=tuning.SUBSTITUTE_PATIENCE
            )
            choose = choosers.after((*base.indexes[:at], index), then)
            self._try(start, choose, len(base.steps) - 1, self._resumable(at))

    def _earlier_moves(self) -> None:
        """Among games of one length, the simplest takes the first moves on offer."""
        at = 0
        while at < len(self.base.steps) and not self.is_exhausted:
            for later in range(
                at + 1, min(at + 1 + tuning.MAX_SWAP_DISTANCE, len(self.base.steps))
            ):
                self._swap(at, later)
            base = self.base
            at = min(at, len(base.steps) - 1)
            start = evolve(base.start, chance=base.draws())
            rest = base.steps[at + 1 :]
            kept = self._resumable(at)
            for index in range(min(base.indexes[at], tuning.EARLIER_MOVES_TRIED)):
                choose = choosers.after((*base.indexes[:at], index), choosers.following(rest, 0))
                if self._try(start, choose, len(base.steps), kept):
                    break
            at += 1

    def _swap(self, at: int, later: int) -> None:
        base, steps = self.base, list(self.base.steps)
        if later < len(steps) and base.indexes[later] < base.indexes[at]:
            steps[at], steps[later] = steps[later], steps[at]
            start = evolve(base.start, chance=base.draws(steps))
            kept = self._resumable(at)
            self._try(start, choosers.following(steps[kept:], 0, any_seat=True), len(steps), kept)
