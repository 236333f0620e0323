"""Plays one guess against a seat's events, as far as they agree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from attrs import define, frozen

from ruledeck.engine.knowledge.sampling import mixes
from ruledeck.engine.knowledge.sampling.observation import Step, open_question
from ruledeck.engine.knowledge.sampling.starts import DEAL, Guess, Shuffle, Site, Start
from ruledeck.engine.runtime import events, log
from ruledeck.engine.runtime.events import GameEvent
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.machine import TIME_OUT_INDEX, Machine, Mixes
from ruledeck.engine.runtime.values import Piece, Zone
from ruledeck.errors import IllegalMove, RuleError
from ruledeck.ir.operations import Value

_EVENTS_FOR_A_DEAL = 8  # about what one costs


class Choice(NamedTuple):
    """A guess among several options. `seat` is set for an answer, and `items` for a pick."""

    site: Site
    seat: int | None = None
    items: Sequence[Value] = ()


@define
class Replayed:
    """A replay after some steps. It is changed only while its last step is being played."""

    machine: Machine
    mixes: Mixes
    shuffles: tuple[Shuffle, ...]
    choices: tuple[Choice, ...]
    last_seen: dict[Piece, int]  # the time at which the seat last saw each piece
    time: int = 0  # events so far

    def copy(self) -> Replayed:
        machine = self.machine.clone()
        return Replayed(machine, self.mixes, self.shuffles, self.choices, self.last_seen, self.time)

    def is_free(self, piece: Piece, shuffle: Shuffle) -> bool:
        """Whether the seat has not seen the piece since this shuffle."""
        return self.last_seen.get(piece, -1) <= shuffle.time

    def free_pieces(self, shuffle: Shuffle) -> list[Piece]:
        return [piece for piece in shuffle.pieces if self.is_free(piece, shuffle)]


@frozen
class Mismatch:
    """Where a replay parted from the events. `wanted` pairs pieces with what they should be.

    `options` is what the player could have answered, if it parted at an answer.
    """

    reached: Replayed
    step: int
    expected: GameEvent | None
    found: GameEvent | None = None
    wanted: tuple[tuple[Piece, str], ...] = ()
    options: Sequence[Value] = ()
    pieces: Sequence[Piece] = ()  # those of the `found` event


@frozen
class Trial:
    """`replayed` has the position after the deal, and then after each step that agreed."""

    guess: Guess
    replayed: list[Replayed]
    mismatch: Mismatch | None

    @property
    def steps(self) -> int:
        return len(self.replayed) - 1

    @property
    def progress(self) -> int:
        """How many events agreed."""
        if self.mismatch:
            return self.mismatch.reached.time
        return self.replayed[-1].time if self.replayed else -1


class _Parted(RuleError):
    def __init__(self, mismatch: Mismatch) -> None:
        super().__init__("the replay has parted from the events")
        self.mismatch = mismatch


class Replayer:
    """`work` counts the events played, which is what budgets are set in."""

    def __init__(self, start: Start, steps: Sequence[Step], random: Random) -> None:
        self.start = start
        self.steps = steps
        self.random = random
        self.work = 0

    def agrees(self, trial: Trial) -> bool:
        return trial.steps == len(self.steps)

    def play(self, guess: Guess, earlier: Trial | None = None, changed: int = DEAL) -> Trial:
        """It reuses the earlier trial up to the step `changed`, where the guesses first differ."""
        replayed = earlier.replayed[: changed + 1] if earlier else []
        if not replayed:
            self.work += _EVENTS_FOR_A_DEAL
            dealt = self.start.deal(guess, self.random)
            if dealt is None:
                return Trial(guess, [], None)
            choices = tuple(map(Choice, dealt.choices))
            replayed = [Replayed(dealt.machine, dealt.mixes, dealt.shuffles, choices, {})]
        for step in range(len(replayed) - 1, len(self.steps)):
            player = _StepPlayer(self, guess, replayed[-1], step)
            mismatch = player.play()
            self.work += 1 + player.now.time - replayed[-1].time
            if mismatch:
                return Trial(guess, replayed, mismatch)
            replayed.append(player.now)
        return Trial(guess, replayed, None)


class _StepPlayer:
    """The observer of one step. It takes secrets from the guess, and stops at a wrong event."""

    def __init__(self, replayer: Replayer, guess: Guess, before: Replayed, step: int) -> None:
        self.seat = replayer.start.seat
        self.now = before.copy()
        self._before = before.machine
        self._random = replayer.random
        self._guess = guess
        self._step = step
        self._expected = replayer.steps[step]
        self._seen: dict[Piece, int] = {}  # kept apart, so that a repair may still move these
        self._agreed = 0
        self._sites = 0

    def play(self) -> Mismatch | None:
        machine = self.now.machine
        machine.events = ()
        machine.observer = self
        try:
            if self._step == 0:
                open_question(machine)
            else:
                machine.apply(self._answer(machine))
        except _Parted as parted:
            return parted.mismatch
        except (RuleError, IllegalMove):  # an imagined game can break rules that no real one would
            return Mismatch(self.now, self._step, self._next())
        machine.observer = None
        if self._next():
            return Mismatch(self.now, self._step, self._next())
        self.now.last_seen = self.now.last_seen | self._seen
        return None

    def _next(self) -> GameEvent | None:
        return self._expected[self._agreed] if self._agreed < len(self._expected) else None

    def _site(self) -> Site:
        self._sites += 1
        return Site(self._step, self._sites)

    def _choose(self, count: int, seat: int | None = None, items: Sequence[Value] = ()) -> int:
        site = self._site()
        if count == 1:
            return 0
        self.now.choices += (Choice(site, seat, items),)
        return self._guess.index(site, count, self._random)

    # Answers

    def _answer(self, machine: Machine) -> int:
        told = self._next()
        assert isinstance(told, events.Answered)
        if told.kind == "time out":
            return TIME_OUT_INDEX
        indexes = [] if told.seat == self.seat else self._lookalikes(machine, told)
        if indexes:
            return indexes[self._choose(len(indexes), told.seat)]
        words = told.words or ()
        if words and all(isinstance(word, str) for word in words):
            index = machine.index_of(" ".join(map(str, words)))
            if index is not None:
                return index
        wanted = tuple(self._stand_ins(machine, told))
        raise _Parted(Mismatch(self.now, self._step, told, None, wanted, machine.answers))

    def _lookalikes(self, machine: Machine, told: events.Answered) -> list[int]:
        """The answers that the seat would have been told of in these words."""
        if told.words is None:
            return list(range(len(machine.answers)))
        formatter, turned_up = machine.formatter(self.seat), self._turned_up()
        with reading(machine.program, machine.heap):
            return [
                index
                for index, answer in enumerate(machine.answers)
                if _names_all(answer, turned_up)
                and log.overheard(machine, formatter, told.seat, answer) == told
            ]

    def _turned_up(self) -> list[str]:
        """The designs of the pieces that this step's answer names unseen, and then shows."""
        told = self._expected[0]
        is_action = isinstance(told, events.Answered) and told.kind == "action"
        picked = self.now.machine.picked_unseen
        earlier = 0 if is_action else sum(seats >> self.seat & 1 for _, seats in picked)
        designs: dict[int, str] = {}
        for event in self._expected[1:]:
            if isinstance(event, events.Answered):
                break
            if isinstance(event, events.Moved | events.Revealed):
                for piece, pick in zip(event.pieces, event.picks, strict=False):
                    if pick is not None and pick >= earlier and piece.design is not None:
                        designs[pick] = piece.design
        return list(designs.values())

    def _stand_ins(self, machine: Machine, told: events.Answered) -> Iterator[tuple[Piece, str]]:
        """Unseen pieces that lie where the answer needs others."""
        return self._lacking(log.pieces_in(machine, self.seat, told.words), self._turned_up())

    def _soon_shown(self) -> Iterator[tuple[Piece, str]]:
        """The same for the next event that shows what a closed zone holds."""
        for event in self._expected[self._agreed :]:
            if isinstance(event, events.Moved | events.Revealed):
                zone = event.source if isinstance(event, events.Moved) else event.zone
                needed = [piece.design for piece in event.pieces if piece.design is not None]
                if needed and zone.owner not in (None, self.seat):
                    held = log.pieces_in(self._before, self.seat, zone)
                    return self._lacking(held, needed)
        return iter(())

    def _elsewhere_in_hand(
        self, expected: GameEvent | None, found: GameEvent, pieces: Sequence[Piece]
    ) -> Iterator[tuple[Piece, str]]:
        """The right piece has left a zone, but from the wrong side of one that the seat knows."""
        if not (isinstance(expected, events.Moved) and isinstance(found, events.Moved)):
            return
        held = log.pieces_in(self._before, self.seat, found.source)
        gaps: dict[int, list[Piece]] = {}
        known = 0
        for piece in held:
            if not mixes.knows(self._before, self.seat, piece):
                gaps.setdefault(known, []).append(piece)
            elif piece not in pieces:
                known += 1
        for piece, right, wrong in zip(
            pieces, expected.known_below, found.known_below, strict=False
        ):
            if right != wrong and right in gaps:
                yield self._random.choice(gaps[right]), piece.design.name

    def _lacking(self, held: list[Piece], needed: list[str]) -> Iterator[tuple[Piece, str]]:
        machine = self._before
        unseen = [piece for piece in held if not mixes.knows(machine, self.seat, piece)]
        self._random.shuffle(unseen)
        designs = [piece.design.name for piece in held]
        spare = (piece for piece in unseen if piece.design.name not in needed)
        for design in needed:
            if design in designs:
                designs.remove(design)
            elif piece := next(spare, None):
                yield piece, design

    # The observer

    def see(self, machine: Machine, event: GameEvent, pieces: Sequence[Piece]) -> None:
        now, expected = self.now, self._next()
        if event != expected:
            wanted = (
                tuple(self._soon_shown())
                or tuple(_wrong_pieces(expected, event, pieces))
                or tuple(self._elsewhere_in_hand(expected, event, pieces))
            )
            raise _Parted(Mismatch(now, self._step, expected, event, wanted, (), pieces))
        self._agreed += 1
        now.time += 1
        now.mixes = mixes.after_event(now.mixes, machine, self.seat, event, pieces)
        if not isinstance(event, events.Answered):
            for piece in pieces:
                if mixes.knows(machine, self.seat, piece):
                    self._seen[piece] = now.time

    def left(self, machine: Machine, pieces: Sequence[Piece], source: Zone) -> None:
        self.now.mixes = mixes.after_leaving(self.now.mixes, machine, self.seat, pieces, source)

    def roll(self, sides: int) -> int:
        told = self._next()
        if isinstance(told, events.Rolled) and told.sides == sides and told.face is not None:
            return told.face
        return self._choose(sides) + 1

    def pick(self, machine: Machine, items: Sequence[Value]) -> int:
        self.now.mixes = mixes.after_random_pick(self.now.mixes, machine, self.seat, items)
        return self._choose(len(items), None, items)

    def order(self, machine: Machine, pieces: Sequence[Piece]) -> Sequence[int]:
        site = self._site()
        self.now.shuffles += (Shuffle(site, pieces, self.now.time),)
        return self._guess.order(site, len(pieces), self._random)


def _names_all(answer: Value, designs: list[str]) -> bool:
    if not designs:
        return True
    named = [piece.design.name for piece in log.pieces_of_answer(answer)]
    return all(named.count(design) >= designs.count(design) for design in designs)


def _shown(event: GameEvent | None) -> Sequence[events.SeenPiece]:
    if isinstance(event, events.Moved | events.Revealed | events.Shuffled):
        return event.pieces
    return (event.piece,) if isinstance(event, events.Destroyed) else ()


def _wrong_pieces(
    expected: GameEvent | None, found: GameEvent, pieces: Sequence[Piece]
) -> Iterator[tuple[Piece, str]]:
    if type(expected) is type(found):
        for piece, seen in zip(pieces, _shown(expected), strict=False):
            if seen.design is not None and seen.design != piece.design.name:
                yield piece, seen.design
