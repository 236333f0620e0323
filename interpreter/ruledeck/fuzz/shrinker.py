"""Makes a failing game as simple as it can: fewer players, options and moves, then less chance.

Deleting moves alone gets stuck, because a long game needed its length to draw the right cards. So it
also plays new short games that imitate the failing one, with the cards it named stacked near the top.
The effort is counted in moves and not in seconds, so the result is the same on any machine.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

from attrs import evolve

from ruledeck.engine.chance import Outcome, Script
from ruledeck.engine.state import State
from ruledeck.fuzz import choosers
from ruledeck.fuzz.examples import Chooser, Example, Start, Step, Trial
from ruledeck.fuzz.setups import Setup
from ruledeck.workers import stopping

EFFORT = 60_000
_TRIES = 150  # new games in a round
_PATIENCE = 3  # rounds without gain


class Shrinker:
    def __init__(self, trial: Trial, example: Example, counts: Sequence[int], effort: int) -> None:
        self.trial, self.best, self.counts = trial, example, counts
        self.random = Random(example.failure.cause)
        self._end = self._limit = trial.work + effort

    @property
    def is_spent(self) -> bool:
        return self.trial.work > self._limit or stopping()

    def run(self) -> Example:
        effort, idle_rounds = self._end - self.trial.work, 0
        passes: list[tuple[Callable[[], None], float]] = [
            (self._fewer_settings, 0.15),
            (self._imitate, 0.1),
            (self._delete, 0.15),
        ]
        while idle_rounds < _PATIENCE and self.trial.work < self._end and not stopping():
            size = self.best.size
            for work, share in passes:
                self._limit = min(self._end, self.trial.work + share * effort)
                work()
            idle_rounds = idle_rounds + 1 if self.best.size == size else 0
        self._limit = self.trial.work + effort / 10
        self._earlier_moves()
        return self.best

    def _try(self, start: Start, choose: Chooser, most: int, kept: int = 0) -> bool:
        """Keeps the best example's first `kept` moves, and takes the game if it fails too."""
        if self.is_spent:
            return False
        resume = self._position(start, kept) if kept else None
        played = self.trial.attempt(start, choose, most, resume)
        if played is None:
            return False
        example = self.trial.example(start, self.best.indexes[:kept] + played)
        if example is None or (example.size, example.indexes) >= (
            self.best.size,
            self.best.indexes,
        ):
            return False
        self.best = example
        return True

    def _position(self, start: Start, kept: int) -> State:
        """The best example after so many moves, with what is left of this start's chance to come."""
        state, drawn = self.best.states[kept].clone(), self.best.draws(self.best.steps[:kept])
        state.script = Script(lenient=True).followed_by(start.chance[len(drawn) :])
        return state

    def _resumable(self, wanted: int) -> int:
        """A lap must be seen whole, so for a repeat this goes back to the start of the phase."""
        states = self.best.states
        while self.best.failure.check == "repeat" and wanted:
            if states[wanted - 1].phase_changes != states[wanted].phase_changes:
                break
            wanted -= 1
        return wanted

    def _fewer_settings(self) -> None:
        options = self.best.start.setup.options
        size = len(options)
        while size and not self.is_spent:
            for group in [options[at : at + size] for at in range(0, len(options), size)]:
                setup = self.best.start.setup
                left = tuple(option for option in setup.options if option not in group)
                if left != setup.options:
                    self._adapt(evolve(setup, options=left), tries=0 if size > 1 else 4)
            size //= 2
        for count in self.counts:
            setup = self.best.start.setup
            if count < setup.players and self._adapt(evolve(setup, players=count), _TRIES):
                break

    def _adapt(self, setup: Setup, tries: int) -> bool:
        best = self.best
        start, most = Start(setup, best.start.seed, best.draws()), 2 * len(best.steps) + 10
        steps = [step for step in best.steps if step.seat < setup.players]
        return (
            self._try(start, choosers.following(steps, 3), most)
            or self._try(start, choosers.following(best.steps, 3, any_seat=True), most)
            or any(self._new_game(setup, most) for _ in range(tries))
        )

    def _new_game(self, setup: Setup, most: int) -> bool:
        best, random = self.best, self.random
        start = Start(
            setup, random.getrandbits(20), self._stacked() if random.random() < 0.7 else ()
        )
        cap = max(1, round(most ** (1 - 0.5 * random.random() ** 2))) if most > 40 else most
        if len(best.steps) < 100 and random.random() < 0.3:
            return self._try(start, choosers.hurrying(self._thinned()), cap)
        return self._try(start, choosers.imitating(best.steps, random), cap)

    def _thinned(self) -> list[Step]:
        share = 0.4 * self.random.random()
        return [step for step in self.best.steps if self.random.random() > share]

    def _stacked(self) -> tuple[Outcome, ...]:
        """The opening chance, with cards that the last moves named brought up. Later dice stay."""
        best, random = self.best, self.random
        last = best.steps[-1 - int(len(best.steps) ** random.random()) :]
        names = {name for step in last for name in choosers.names_in(step.sign)}
        draws = []
        for draw in best.opening:
            if draw.kind == "shuffle":
                cards = list(zip(draw.drawn[::-1], draw.names, strict=True))
                depth = max(1, round(min(len(cards), 24) ** (1 - 0.6 * random.random())))
                for at in [at for at, card in enumerate(cards) if card[1] in names]:
                    to = random.randrange(depth)
                    if (
                        random.random() < (0.9 if at >= depth else 0.2)
                        and cards[to][1] not in names
                    ):
                        cards[at], cards[to] = cards[to], cards[at]
                draw = Outcome(
                    "shuffle", tuple(c[0] for c in cards[::-1]), tuple(c[1] for c in cards)
                )
            draws.append(draw if draw.kind == "shuffle" or random.random() < 0.6 else _ANY)
        later = [draw for step in last for draw in step.draws if draw.kind != "shuffle"]
        return (*draws, *(later if random.random() < 0.5 else ()))

    def _imitate(self) -> None:
        random = self.random
        for _ in range(_TRIES):
            best = self.best
            most = len(best.steps) - 1
            if most < 0 or self.is_spent:
                return
            if random.random() < 0.7:
                self._new_game(best.start.setup, most)
            else:
                kept = self._resumable(random.randrange(len(best.steps)))
                start = evolve(best.start, chance=best.draws(best.steps[:kept]))
                self._try(start, choosers.imitating(best.steps, random), most, kept)

    def _delete(self) -> None:
        """Runs of moves, long ones first, then all the moves of a sort, then pairs."""
        size = len(self.best.steps) // 2
        while size and not self.is_spent:
            at = len(self.best.steps) - size
            while at >= 0 and not self.is_spent:
                self._without(range(at, at + size))
                at = min(at - max(1, size // 4), len(self.best.steps) - size)
            size = size - 1 if size <= 6 else size * 2 // 3
        for named in dict.fromkeys(step.sign for step in self.best.steps):
            self._without([at for at, step in enumerate(self.best.steps) if step.sign == named])
        for _ in range(min(_TRIES, len(self.best.steps) ** 2 // 4)):
            count = len(self.best.steps)
            self._without(sorted(self.random.sample(range(count), min(count, 2))))

    def _without(self, doomed: Sequence[int]) -> bool:
        best, gone = self.best, set(doomed)
        if not gone or self.is_spent:
            return False
        steps = [step for at, step in enumerate(best.steps) if at not in gone]
        start, kept = evolve(best.start, chance=best.draws(steps)), self._resumable(doomed[0])
        skips, any_seat = self.random.choice((0, 0, 2, 6)), self.random.random() < 0.3
        choose = choosers.following(steps[kept:], skips, any_seat)
        return self._try(start, choose, len(best.steps) - 1, kept)

    def _earlier_moves(self) -> None:
        """Among games of one length, the simplest takes the first moves on offer."""
        at = 0
        while at < len(self.best.steps):
            best = self.best
            start, rest = evolve(best.start, chance=best.draws()), best.steps[at + 1 :]
            kept = self._resumable(at)
            for index in range(min(best.indexes[at], 8)):
                choose = _then((*best.indexes[:at], index), choosers.following(rest, 0))
                if self._try(start, choose, len(best.steps), kept):
                    break
            at += 1


# It fits no draw, and so leaves one to chance.
_ANY = Outcome("pick", (-1,))


def _then(indexes: Sequence[int], after: Chooser) -> Chooser:
    return lambda s: indexes[s.moves_made] if s.moves_made < len(indexes) else after(s)
