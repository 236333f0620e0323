"""Replays the true game for one seat, to learn its events and where a later replay could begin."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from attrs import frozen

from ruledeck.engine.knowledge.sampling import mixes
from ruledeck.engine.runtime import events
from ruledeck.engine.runtime.events import GameEvent
from ruledeck.engine.runtime.frames import CODE, SITE, parameters_of
from ruledeck.engine.runtime.machine import Draws, History, Machine, Mixes, unlinked
from ruledeck.engine.runtime.values import Design, Piece, Player, Record, Zone, is_move
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir.analysis.secret_locals import SecretLocals
from ruledeck.ir.operations import Value
from ruledeck.ir.types import Member
from ruledeck.source import Span

KEPT_STEPS = 120  # how far back a replay may begin, unless a secret is older than that
_MOST_ALTERNATIVES = 26  # of a draw, that are tried to see whether the seat can tell them apart

Step = tuple[GameEvent, ...]  # from one question to the next; the first leads to the first question


@frozen(eq=False)
class Checkpoint:
    """The true game after `step`. Its frames hold no secret but which unseen piece is which."""

    step: int
    machine: Machine
    mixes: Mixes
    has_secret_pieces: bool  # one was made from a secret, or destroyed unseen


_secret_locals = lru_cache(maxsize=8)(SecretLocals)


def open_question(machine: Machine) -> None:
    """Takes the first step from where a past begins."""
    if machine.question:
        machine.ask_again()
    elif not machine.frames and not machine.over and machine.past.base is None:
        machine.begin()


def _blank(machine: Machine, value: Value) -> Value:
    """A value of the same sort that depends on nothing. A piece is dealt again anyway."""
    if isinstance(value, Member):
        return next(iter(value.enum.members.values()))
    if isinstance(value, Player):
        return machine.program.players[0]
    return value if isinstance(value, Piece) else type(value)()


class _Recording:
    """An observer that gives the recorded outcomes of chance, and keeps the seat's events."""

    def __init__(self, seat: int, draws: Sequence[Sequence[int]], mixed: Mixes) -> None:
        self.seat = seat
        self.draws = draws
        self.used = 0
        self.mixes = mixed
        self.events: list[GameEvent] = []
        self.picks: list[tuple[int, int, Span]] = []  # each one's number, size and place
        self.unseen_creations: list[Span | None] = []
        self.has_destroyed_unseen = False

    def see(self, machine: Machine, event: GameEvent, pieces: Sequence[Piece]) -> None:
        self.events.append(event)
        self.mixes = mixes.after_event(self.mixes, machine, self.seat, event, pieces)
        if isinstance(event, events.Created) and event.piece.name is None:
            self.unseen_creations.append(machine.line)
        elif isinstance(event, events.Destroyed) and event.piece.name is None:
            self.has_destroyed_unseen = True

    def left(self, machine: Machine, pieces: Sequence[Piece], source: Zone) -> None:
        self.mixes = mixes.after_leaving(self.mixes, machine, self.seat, pieces, source)

    def _next(self) -> Sequence[int]:
        self.used += 1
        return self.draws[self.used - 1] if self.used <= len(self.draws) else ()

    def roll(self, sides: int) -> int:
        drawn = self._next()
        return drawn[0] if len(drawn) == 1 and 1 <= drawn[0] <= sides else 1

    def pick(self, machine: Machine, items: Sequence[Value]) -> int:
        assert machine.line
        self.picks.append((self.used, len(items), machine.line))
        self.mixes = mixes.after_random_pick(self.mixes, machine, self.seat, items)
        drawn = self._next()
        return drawn[0] if len(drawn) == 1 and drawn[0] < len(items) else 0

    def order(self, machine: Machine, pieces: Sequence[Piece]) -> Sequence[int]:
        drawn = self._next()
        return drawn if len(drawn) == len(pieces) else range(len(pieces))


class Observation:
    """It follows one line of play, and takes up where it left off."""

    def __init__(self, machine: Machine, seat: int) -> None:
        self.seat = seat
        self.steps: list[Step] = []
        self.checkpoints: list[Checkpoint] = []
        self._history: History = None
        self._draws: Draws = None
        base = machine.past.base
        self._machine = base.clone() if base else machine.program.new_machine(0)
        self._machine.past = machine.past
        self._machine.checks_invariants = False
        self._mixes = machine.past.mixes.get(seat, mixes.without_a_past(base, seat) if base else ())
        self.first_mixes = self._mixes
        self._untold_draws: frozenset[Span] = frozenset()
        self._has_secret_pieces = False

    def leads_to(self, machine: Machine) -> bool:
        link = machine.history
        while link and link is not self._history:
            link = link[1]
        return link is self._history

    def catch_up(self, machine: Machine) -> None:
        answers: list[int | None] = unlinked(machine.history, self._history)
        draws = unlinked(machine.draws, self._draws)
        for answer in answers if self.steps else [None, *answers]:
            del draws[: self._take_step(answer, draws)]
        self._history = machine.history
        self._draws = machine.draws

    def _take_step(self, answer: int | None, draws: list[Sequence[int]]) -> int:
        """Gives the number of draws that it used."""
        before = self._machine
        self._machine, recording = self._played(before, answer, draws)
        self.steps.append(tuple(recording.events))
        for number, size, span in recording.picks:
            if span not in self._untold_draws and self._is_untold(
                before, answer, draws, number, size
            ):
                self._untold_draws |= {span}
        self._mixes = recording.mixes
        secrets = _secret_locals(before.program.rules, self._untold_draws)
        if recording.has_destroyed_unseen or secrets.creations & set(recording.unseen_creations):
            self._has_secret_pieces = True
        if not self._holds_secret(secrets):
            self._add_checkpoint()
        return recording.used

    def _played(
        self, before: Machine, answer: int | None, draws: Sequence[Sequence[int]]
    ) -> tuple[Machine, _Recording]:
        machine, recording = before.clone(), _Recording(self.seat, draws, self._mixes)
        machine.events = ()
        machine.observer = recording
        if answer is None:
            open_question(machine)
        else:
            machine.apply(answer)
        machine.observer = None
        return machine, recording

    def _is_untold(
        self,
        before: Machine,
        answer: int | None,
        draws: list[Sequence[int]],
        number: int,
        size: int,
    ) -> bool:
        """Whether some other outcome of this draw would have shown the seat the same."""
        if size > _MOST_ALTERNATIVES:
            return True
        for other in (index for index in range(size) if index != draws[number][0]):
            changed = [*draws[:number], (other,), *draws[number + 1 :]]
            try:
                _, recording = self._played(before, answer, changed)
            except RuleError:
                continue
            if tuple(recording.events) == self.steps[-1]:
                return True
        return False

    def _holds_secret(self, secrets: SecretLocals) -> bool:
        question = self._machine.question
        if question and question.node.span in secrets.branches:
            return True
        for frame in self._machine.frames:
            rule = frame[CODE].rule
            if frame[SITE] in secrets.branches or secrets.holds_secret(rule, frame):
                return True
            if isinstance(rule, model.Hook) and rule.bearer:
                bearer = frame[len(parameters_of(rule))]
                if not mixes.knows(self._machine, self.seat, bearer):
                    return True
        return False

    def with_secrets_blanked(self) -> Checkpoint | None:
        """The present position with a blank in each secret local, if each can have one."""
        if self._has_secret_pieces:
            return None
        machine = self._machine.clone()
        secrets = _secret_locals(machine.program.rules, self._untold_draws)
        for frame in machine.frames:
            for slot in secrets.secret_slots(frame[CODE].rule):
                if is_move(frame[slot]) or isinstance(frame[slot], Record | Design | Zone):
                    return None
                frame[slot] = _blank(machine, frame[slot])
        return Checkpoint(len(self.steps) - 1, machine, self._mixes, False)

    def _add_checkpoint(self) -> None:
        step = len(self.steps) - 1
        self.checkpoints.append(
            Checkpoint(step, self._machine, self._mixes, self._has_secret_pieces)
        )
        while self.checkpoints[0].step < step - KEPT_STEPS:
            del self.checkpoints[0]
