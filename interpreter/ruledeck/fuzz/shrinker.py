"""Makes a failing game as simple as it can: fewer players, options and moves, then less chance.

Deleting moves alone gets stuck, since a long game needed its length to draw the right cards. So it
also plays new short games that imitate the failing one, with the cards it named stacked on top.
The effort is counted in moves and not in seconds, so the result is the same on any machine.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Sequence
from operator import attrgetter
from random import Random
from typing import Any

from attrs import evolve

from ruledeck.engine.chance import Outcome, Script
from ruledeck.engine.state import State
from ruledeck.fuzz import choosers
from ruledeck.fuzz.examples import Chooser, Example, Start, Trial, sign
from ruledeck.fuzz.setups import Setup

EFFORT = 200_000
_TRIES = 300  # new games in a round
_SHORT, _LONG = 40, 200  # moves
_PATIENCE = 4  # rounds without gain

_Measure = Callable[[Example], Any]
_SIZE: _Measure = attrgetter("size", "indexes")
_BULK: _Measure = attrgetter("bulk")


class Shrinker:
    """`best` is the simplest example so far, and `base` the one that is being worked on.

    Where turns have a fixed length, a move can only go by giving way to an idle one. So every other
    round counts idle moves for nothing, and its base may be longer than the best.
    """

    def __init__(self, trial: Trial, example: Example, counts: Sequence[int], effort: int) -> None:
        self.trial, self.counts, self.effort = trial, counts, effort
        self.best = self.base = example
        self.random = Random(example.failure.cause)
        self._end = self._limit = trial.work + effort
        self._measure = _SIZE
        self._misses: deque[tuple[Start, list[int]]] = deque(maxlen=12)
        self._adapted: set[tuple[Setup, tuple[int, ...]]] = set()

    @property
    def is_spent(self) -> bool:
        return self.trial.is_past(self._limit)

    def run(self) -> Example:
        vain_rounds = 0
        while not self.trial.is_past(self._end):
            size = self.best.size
            # A try at deleting from a long game costs as much as many short new games.
            is_long = len(self.best.steps) > _LONG
            self._run_pass(self._fewer_options, 0.4, _SIZE)
            self._run_pass(self._fewer_players, 0.25 if is_long else 0.1, _SIZE)
            self._run_pass(self._imitate, 0.2 if is_long else 0.06, _SIZE)
            share = 0.03 if len(self.best.steps) > _LONG else 0.08
            self._run_pass(self._thin_out, share, _BULK)
            self._run_pass(self._imitate, 0.03, _SIZE)
            self.base = self.best
            self._run_pass(self._delete, share, _SIZE)
            vain_rounds = vain_rounds + 1 if self.best.size == size else 0
            if vain_rounds > min(len(self.best.steps) // 2, _PATIENCE):
                break
        self._end += self.effort / 10
        self._run_pass(self._earlier_moves, 0.1, _SIZE)
        return self.best

    def _run_pass(self, work: Callable[[], None], share: float, measure: _Measure) -> None:
        self._limit = min(self._end, self.trial.work + share * self.effort)
        self._measure = measure
        work()

    def _try(self, start: Start, choose: Chooser, most: int, kept: int = 0) -> bool:
        """Keeps the base's first `kept` moves, and takes the game if it fails and is simpler."""
        if self.is_spent:
            return False
        resume = self._position(start, kept) if kept else None
        played = self.trial.attempt(start, choose, most, resume)
        if played is None:
            return False
        example = self.trial.example(start, self.base.indexes[:kept] + played)
        if example is None:
            return False
        if _SIZE(example) < _SIZE(self.best):
            self.best = self.base = example
        elif self._measure(example) < self._measure(self.base):
            self.base = example
        return self.base is example

    def _position(self, start: Start, kept: int) -> State:
        """The base after so many moves, with what is left of this start's chance to come."""
        state, drawn = self.base.states[kept].clone(), self.base.draws(self.base.steps[:kept])
        state.script = Script(lenient=True).followed_by(start.chance[len(drawn) :])
        return state

    def _resumable(self, wanted: int) -> int:
        """A lap must be seen whole, so for a repeat this goes back to the start of the phase."""
        states = self.base.states
        while self.base.failure.check == "repeat" and wanted:
            if states[wanted - 1].phase_changes != states[wanted].phase_changes:
                break
            wanted -= 1
        return wanted

    def _fewer_options(self) -> None:
        options = self.base.start.setup.options
        size = len(options)
        while size and not self.is_spent:
            for group in [options[at : at + size] for at in range(0, len(options), size)]:
                setup = self.base.start.setup
                left = tuple(option for option in setup.options if option not in group)
                if left != setup.options:
                    self._adapt(evolve(setup, options=left), tries=0 if size > 1 else 4)
            size //= 2

    def _fewer_players(self) -> None:
        for count in self.counts:
            setup = self.base.start.setup
            if count < setup.players and self._adapt(evolve(setup, players=count), _TRIES):
                break

    def _adapt(self, setup: Setup, tries: int) -> bool:
        base = self.base
        start, most = Start(setup, base.start.seed, base.draws()), 2 * len(base.steps) + 10
        steps = [step for step in base.steps if step.seat < setup.players]
        if (setup, base.size) not in self._adapted and not self.is_spent:
            self._adapted.add((setup, base.size))
            ways = choosers.following(steps, 3), choosers.following(base.steps, 3, any_seat=True)
            if any(self._try(start, way, min(most, len(steps) + _SHORT)) for way in ways):
                return True
        return any(self._new_game(setup, most) for _ in range(tries) if not self.is_spent)

    def _new_game(self, setup: Setup, most: int) -> bool:
        base, random = self.base, self.random
        gist = choosers.Gist(base.steps, random)
        misses = [miss for miss in self._misses if miss[0].setup == setup]
        if misses and random.random() < 0.5:
            start, path = random.choice(misses)
            path = path[: max(0, len(path) - int(_SHORT ** random.random()))]
            most = min(most, len(path) + 2 * _SHORT)
            return self._imitation(
                start, choosers.after(path, choosers.imitating(gist, random)), most
            )
        chance = self._stacked(gist, setup.players) if random.random() < 0.8 else ()
        start = Start(setup, random.getrandbits(20), chance)
        if most > _SHORT:
            most = round(_SHORT * min(most / _SHORT, 8) ** random.random() ** 0.5)
        if random.random() < 0.2:
            share = 0.3 * random.random()
            steps = [step for step in gist.steps if random.random() > share]
            return self._try(
                start, choosers.hurrying(choosers.reseated(steps, setup.players, random)), most
            )
        return self._imitation(start, choosers.imitating(gist, random), most)

    def _imitation(self, start: Start, choose: Chooser, most: int) -> bool:
        """A game that makes the failing sort of move without failing is kept, to try again from."""
        steps, path, near = self.base.steps, list[int](), list[int]()
        sorts = [choosers.sort_of(step.sign) for step in steps]
        is_telling = len(steps) > _SHORT and sorts.count(sorts[-1]) < len(steps) / 8

        def watched(state: State) -> int | None:
            index = choose(state)
            if index is not None:
                if index >= 0 and choosers.sort_of(sign(state.options[index])) == sorts[-1]:
                    near.append(len(path))
                path.append(index)
            return index

        is_taken = self._try(start, watched if is_telling else choose, most)
        if near and not is_taken:
            self._misses.append((start, path[: near[-1] + 1]))
        return is_taken

    def _stacked(self, gist: choosers.Gist, players: int) -> tuple[Outcome, ...]:
        """The opening chance with the cards that mattered brought up, and perhaps the last dice."""
        random, draws = self.random, []
        cards = [card for card in sorted(gist.cards) if random.random() < 0.8]
        for draw in self.base.opening:
            if draw.kind == "shuffle":
                depth = round(players * 8 ** (1 - random.random() ** 2))
                depth = 0 if len(cards) <= 3 and random.random() < 0.4 else depth
                draws.append(_brought_up(draw, cards, depth, random))
            else:
                draws.append(draw if random.random() < 0.6 else _ANY)
        later = [draw for step in gist.ending for draw in step.draws if draw.kind != "shuffle"]
        return (*draws, *(later if random.random() < 0.5 else ()))

    def _imitate(self) -> None:
        random = self.random
        for _ in range(_TRIES):
            base = self.base
            most = len(self.best.steps) - 1
            if most < 0 or self.is_spent:
                return
            if random.random() < (0.95 if most > _LONG else 0.7):
                self._new_game(base.start.setup, most)
            else:
                gist = choosers.Gist(base.steps, random)
                kept = self._resumable(random.randrange(len(base.steps)))
                start = evolve(base.start, chance=base.draws(base.steps[:kept]))
                self._try(start, choosers.imitating(gist, random), most, kept)

    def _thin_out(self) -> None:
        """Idles in place of all that names one card, then of runs of moves, then of single ones."""
        for card in sorted({card for step in self.base.steps for card in step.cards}):
            steps = self.base.steps
            self._idling([at for at, step in enumerate(steps) if step.cards == {card}])
        size = max(1, self.base.bulk[2] // 3)
        while size and not self.is_spent:
            end = self.base.bulk[2]
            while end > 0 and not self.is_spent:
                busy = [at for at, step in enumerate(self.base.steps) if not step.is_idle]
                self._idling(busy[max(0, end - size) : end])
                end -= max(1, size // 2)
            size = size - 1 if size <= 3 else size // 2
        for _ in range(min(_TRIES, self.base.bulk[2] ** 2)):
            self._idling(self._related())

    def _related(self) -> list[int]:
        """A move, and some others of its seat with the same cards."""
        steps, random = self.base.steps, self.random
        busy = [at for at, step in enumerate(steps) if not step.is_idle]
        if not busy:
            return []
        first = random.choice(busy)
        kin = [
            a
            for a in busy
            if steps[a].seat == steps[first].seat and steps[a].cards & steps[first].cards
        ]
        return sorted({first, *random.sample(kin, min(len(kin), random.randrange(4)))})

    def _idling(self, doomed: Sequence[int]) -> bool:
        base, gone, random = self.base, set(doomed), self.random
        if not gone or self.is_spent:
            return False
        steps = [step for at, step in enumerate(base.steps) if at not in gone]
        start, kept = evolve(base.start, chance=base.draws(steps)), self._resumable(doomed[0])
        busy = [step for step in steps[kept:] if not step.is_idle]
        most = len(base.steps) + 4
        if random.random() < 0.5:
            return self._try(start, choosers.hurrying(busy), most, kept)
        return self._try(start, choosers.following(busy, random.choice((0, 1, 3))), most, kept)

    def _delete(self) -> None:
        """Runs of moves, long ones first, then all the moves of a sort, then pairs."""
        size = len(self.base.steps) // 2
        while size and not self.is_spent:
            at = len(self.base.steps) - size
            while at >= 0 and not self.is_spent:
                self._without(range(at, at + size))
                at = min(at - max(1, size // 4), len(self.base.steps) - size)
            size = size - 1 if size <= 6 else size * 2 // 3
        for named in dict.fromkeys(step.sign for step in self.base.steps):
            self._without([at for at, step in enumerate(self.base.steps) if step.sign == named])
        for _ in range(min(_TRIES, len(self.base.steps) ** 2 // 4)):
            count = len(self.base.steps)
            self._without(sorted(self.random.sample(range(count), min(count, 2))))

    def _without(self, doomed: Sequence[int]) -> bool:
        base, gone = self.base, set(doomed)
        if not gone or self.is_spent:
            return False
        steps = [step for at, step in enumerate(base.steps) if at not in gone]
        start, kept = evolve(base.start, chance=base.draws(steps)), self._resumable(doomed[0])
        skips, any_seat = self.random.choice((0, 0, 2, 6)), self.random.random() < 0.3
        choose = choosers.following(steps[kept:], skips, any_seat)
        return self._try(start, choose, len(base.steps) - 1, kept)

    def _earlier_moves(self) -> None:
        """Among games of one length, the simplest takes the first moves on offer."""
        at = 0
        while at < len(self.base.steps) and not self.is_spent:
            for later in range(at + 1, min(at + 6, len(self.base.steps))):
                self._swap(at, later)
            base, at = self.base, min(at, len(self.base.steps) - 1)
            start, rest = evolve(base.start, chance=base.draws()), base.steps[at + 1 :]
            kept = self._resumable(at)
            for index in range(min(base.indexes[at], 8)):
                choose = choosers.after((*base.indexes[:at], index), choosers.following(rest, 0))
                if self._try(start, choose, len(base.steps), kept):
                    break
            at += 1

    def _swap(self, at: int, later: int) -> None:
        base, steps = self.base, list(self.base.steps)
        if later < len(steps) and base.indexes[later] < base.indexes[at]:
            steps[at], steps[later] = steps[later], steps[at]
            start, kept = evolve(base.start, chance=base.draws(steps)), self._resumable(at)
            self._try(start, choosers.following(steps[kept:], 0, any_seat=True), len(steps), kept)


# It fits no draw, and so leaves one to chance.
_ANY = Outcome("pick", (-1,))


def _brought_up(shuffle: Outcome, names: Collection[str], depth: int, random: Random) -> Outcome:
    """The same cards in a new order, with those of these names mostly among the top `depth`."""

    def height(card: tuple[int, str]) -> float:
        is_wanted = card[1] in names and random.random() < 0.9
        return random.random() * (depth + 0.01 if is_wanted else len(shuffle.names))

    cards = sorted(zip(shuffle.drawn[::-1], shuffle.names, strict=True), key=height)
    return Outcome("shuffle", tuple(at for at, _ in cards[::-1]), tuple(n for _, n in cards))
