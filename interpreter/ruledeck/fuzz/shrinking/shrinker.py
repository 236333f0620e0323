"""Makes a failing game as simple as it can: fewer players, options and moves, then less chance.

Deleting moves alone gets stuck, since a long game needed its length to draw the right cards. So it
also searches for new short games, guided by a slice of the failing one or imitating it, and varies
it as a plan. The effort is counted in moves and not in seconds, so the result is the same on any
machine.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

from attrs import evolve

from ruledeck.engine import (
    Harness,
    Inspector,
    Outcome,
    Script,
    State,
)
from ruledeck.fuzz.common import deals
from ruledeck.fuzz.common.setups import SEED_BITS, Setup
from ruledeck.fuzz.shrinking import choosers, tuning
from ruledeck.fuzz.shrinking.examples import Chooser, Example, Reproducer, Start
from ruledeck.fuzz.shrinking.guided import GuidedSearch
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.plans import Plan, unused_cards

# What an example is ordered by; the smaller is the simpler.
_Measure = Callable[[Example], tuple[int, ...]]


def _by_size(example: Example) -> tuple[int, ...]:
    return (*example.size, *example.indexes)


def _by_active_size(example: Example) -> tuple[int, ...]:
    return example.active_size


def _by_length_and_activity(example: Example) -> int:
    return len(example.steps) + tuning.ACTIVE_MOVE_WEIGHT * example.active_moves


class Shrinker:
    """`best` is the simplest example so far, and `base` the one that is being worked on.

    Where turns have a fixed length, a move can only go by giving way to an idle one. So every other
    round counts idle moves for nothing, and its base may be longer than the best.
    """

    def __init__(
        self,
        reproducer: Reproducer,
        example: Example,
        counts: Sequence[int],
        effort: int,
        round_number: int,
    ) -> None:
        self.reproducer = reproducer
        self.counts = counts
        self.effort = effort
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

    def run_round(self, most_work: float) -> None:
        self._end = self.reproducer.work + most_work
        self._run_pass(self._fewer_options, tuning.OPTIONS_SHARE)
        share = tuning.LONG_SEARCH_SHARE if self._is_long else tuning.SEARCH_SHARE
        self._run_pass(self._search_afresh, share)
        self._run_pass(self._fewer_players, tuning.PLAYERS_SHARE)
        share = tuning.LONG_IMITATE_SHARE if self._is_long else tuning.IMITATE_SHARE
        self._run_pass(self._imitate, share)
        self._run_pass(self._replan, tuning.PLAN_SHARE)
        self._run_pass(self._idle_out, tuning.DELETE_SHARE, _by_active_size)
        self._run_pass(self._new_cards, tuning.NEW_CARDS_SHARE if self._round_number else 0)
        self._run_pass(self._replan, tuning.PLAN_SHARE)
        self.base = self.best
        self._run_pass(self._delete, tuning.DELETE_SHARE)
        self._run_pass(self._substitute, tuning.SUBSTITUTE_SHARE)

    def reorder(self) -> Example:
        self._run_pass(self._earlier_moves, tuning.REORDER_SHARE)
        return self.best

    def _run_pass(
        self, work: Callable[[], None], share: float, measure: _Measure = _by_size
    ) -> None:
        self._limit = min(self._end, self.reproducer.work + share * self.effort)
        self._measure = measure
        work()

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
        states = self.base.states
        while self.base.failure.check == "repeat" and wanted:
            if (
                Inspector(states[wanted - 1]).phase_changes
                != Inspector(states[wanted]).phase_changes
            ):
                break
            wanted -= 1
        return wanted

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
        base, random = self.base, self.random
        key_moves = choosers.KeyMoves(base.steps, random)
        is_stacked = random.random() < tuning.STACK_ODDS
        chance = self._stacked(key_moves, setup.players) if is_stacked else ()
        start = Start(setup, random.getrandbits(SEED_BITS), chance)
        if most > tuning.SHORT_GAME:
            factor = min(most / tuning.SHORT_GAME, tuning.MAX_LENGTH_FACTOR)
            most = round(tuning.SHORT_GAME * factor ** random.random() ** 0.5)
        if random.random() < tuning.EAGER_ODDS:
            share = tuning.MAX_DROPPED_SHARE * random.random()
            steps = [step for step in key_moves.steps if random.random() > share]
            return self._try(
                start, choosers.eager(choosers.reseated(steps, setup.players, random)), most
            )
        return self._try(start, choosers.imitating(key_moves, random), most)

    def _stacked(self, key_moves: choosers.KeyMoves, players: int) -> tuple[Outcome, ...]:
        """The opening chance with the cards that mattered brought up, and perhaps the last dice."""
        random = self.random
        draws = []
        cards = [
            card for card in sorted(key_moves.cards) if random.random() < tuning.STACK_CARD_ODDS
        ]
        for draw in self.base.opening:
            if draw.kind == "shuffle":
                depth = round(players * tuning.MAX_DEPTH_PER_PLAYER ** (1 - random.random() ** 2))
                if len(cards) <= tuning.FEW_CARDS and random.random() < tuning.TOP_ODDS:
                    depth = 0
                draws.append(deals.brought_up(draw, cards, depth, random))
            else:
                draws.append(
                    draw if random.random() < tuning.KEEP_OPENING_DRAW_ODDS else deals.ANY_DRAW
                )
        later = [draw for step in key_moves.ending for draw in step.draws if draw.kind != "shuffle"]
        return (*draws, *(later if random.random() < tuning.KEEP_LAST_DRAWS_ODDS else ()))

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
                key_moves = choosers.KeyMoves(base.steps, random)
                kept = self._resumable(random.randrange(len(base.steps)))
                start = evolve(base.start, chance=base.draws(base.steps[:kept]))
                self._try(start, choosers.imitating(key_moves, random), most, kept)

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

    def _replan(self) -> None:
        for _ in range(min(tuning.PLAN_TRIES, tuning.PLANS_PER_MOVE * len(self.best.steps))):
            if self.is_exhausted or not self.base.steps:
                return
            plan = self._plan()
            plan.vary()
            self._try_plan(plan, tuning.EQUAL_PLAN_ODDS)

    def _new_cards(self) -> None:
        """Another card may save whole turns. One that helps is given a further try."""
        if len(self.best.steps) < tuning.LEAST_FOR_NEW_CARDS:
            return
        for name in unused_cards(self.base, self.reproducer.target.focus, self.random):
            tries = tuning.NEW_CARD_TRIES
            while tries and not self.is_exhausted:
                length, plan = len(self.base.steps), self._plan()
                plan.deal_new_card(name)
                self._try_plan(plan, equal_odds=0)
                tries = tuning.NEW_CARD_TRIES if len(self.base.steps) < length else tries - 1

    def _plan(self) -> Plan:
        return Plan(self.base, self.reproducer.target.focus, self._pastimes, self.random)

    def _try_plan(self, plan: Plan, equal_odds: float) -> None:
        """One that gains nothing may be taken too, so that two changes can gain together."""
        base, reproducer = self.base, self.reproducer
        dropped = max(0, base.active_moves - plan.length)
        played = reproducer.attempt(plan.start, plan.choose, len(base.steps) + dropped)
        if played is None:
            return
        is_shorter = len(played) < len(base.steps)
        if not (is_shorter or dropped or self.random.random() < equal_odds):
            return
        if example := reproducer.example(plan.played_start, played):
            if _by_size(example) < _by_size(self.best):
                self.best = example
            if _by_length_and_activity(example) <= _by_length_and_activity(base):
                self.base = example

    def _idle_out(self) -> None:
        """Idles in place of all that names one card, then of runs of moves, then of single ones."""
        for card in sorted({card for step in self.base.steps for card in step.cards}):
            steps = self.base.steps
            self._idling([at for at, step in enumerate(steps) if step.cards == {card}])
        size = max(1, self.base.active_moves // tuning.FIRST_IDLE_DIVISOR)
        while size and not self.is_exhausted:
            end = self.base.active_moves
            while end > 0 and not self.is_exhausted:
                active = [at for at, step in enumerate(self.base.steps) if not step.is_idle]
                self._idling(active[max(0, end - size) : end])
                end -= max(1, size // 2)
            size = size - 1 if size <= tuning.SMALL_IDLE_RUN else size // 2
        for _ in range(min(tuning.TRIES, self.base.active_moves**2)):
            self._idling(self._related())

    def _related(self) -> list[int]:
        """A move, and some others of its seat with the same cards."""
        steps, random = self.base.steps, self.random
        active = [at for at, step in enumerate(steps) if not step.is_idle]
        if not active:
            return []
        first = random.choice(active)
        similar = [
            a
            for a in active
            if steps[a].seat == steps[first].seat and steps[a].cards & steps[first].cards
        ]
        return sorted(
            {
                first,
                *random.sample(
                    similar, min(len(similar), random.randrange(tuning.MAX_SIMILAR_MOVES + 1))
                ),
            }
        )

    def _idling(self, positions: Sequence[int]) -> bool:
        base, random = self.base, self.random
        removed = set(positions)
        if not removed or self.is_exhausted:
            return False
        steps = [step for at, step in enumerate(base.steps) if at not in removed]
        start = evolve(base.start, chance=base.draws(steps))
        kept = self._resumable(positions[0])
        active = [step for step in steps[kept:] if not step.is_idle]
        most = len(base.steps) + tuning.IDLE_EXTRA_MOVES
        if random.random() < tuning.IDLE_EAGER_ODDS:
            return self._try(start, choosers.eager(active), most, kept)
        return self._try(
            start, choosers.following(active, random.choice(tuning.IDLE_SKIPS)), most, kept
        )

    def _delete(self) -> None:
        """Runs of moves, long ones first, then all equal moves, then pairs."""
        size = len(self.base.steps) // 2
        if self._round_number % 2:  # the long runs may use up the whole share
            size = min(size, tuning.SHORT_DELETE_RUN)
        while size and not self.is_exhausted:
            at = len(self.base.steps) - size
            while at >= 0 and not self.is_exhausted:
                self._without(range(at, at + size))
                at = min(
                    at - max(1, size // tuning.DELETE_STRIDE_DIVISOR), len(self.base.steps) - size
                )
            size = size - 1 if size <= tuning.SMALL_DELETE_RUN else size * 2 // 3
        for named in dict.fromkeys(step.signature for step in self.base.steps):
            self._without(
                [at for at, step in enumerate(self.base.steps) if step.signature == named]
            )
        for _ in range(min(tuning.TRIES, len(self.base.steps) ** 2 // tuning.DELETE_PAIRS_DIVISOR)):
            count = len(self.base.steps)
            self._without(sorted(self.random.sample(range(count), min(count, 2))))

    def _without(self, positions: Sequence[int]) -> bool:
        base = self.base
        removed = set(positions)
        if not removed or self.is_exhausted:
            return False
        steps = [step for at, step in enumerate(base.steps) if at not in removed]
        start = evolve(base.start, chance=base.draws(steps))
        kept = self._resumable(positions[0])
        skips = self.random.choice(tuning.DELETE_SKIPS)
        any_seat = self.random.random() < tuning.ANY_SEAT_ODDS
        choose = choosers.following(steps[kept:], skips, any_seat, tuning.DELETE_PATIENCE)
        return self._try(start, choose, len(base.steps) - 1, kept)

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
