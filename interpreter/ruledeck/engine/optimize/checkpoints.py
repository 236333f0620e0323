"""A copy of a machine from some moves ago, from which any position since can be found again."""

from __future__ import annotations

from ruledeck.engine.runtime.machine import History, Machine, unlinked

# Callers hold these lists, so they are refilled and not replaced.
_HELD = ("heap", "frames", "drawn_chance")


class Checkpoint:
    """A machine as it was about to run. It serves while nothing but answers happens to that one."""

    __slots__ = ("_answer", "_copy", "_drawn", "_events_since_choice", "_frames", "_streams")

    def __init__(self, machine: Machine) -> None:
        self._copy = Machine.clone(machine)
        self._answer = machine.answer
        self._events_since_choice = machine.events_since_choice
        self._streams = machine.streams and machine.streams.copy()
        self._frames = machine.frames[:]
        self._drawn = len(machine.drawn_chance or ())

    def answers_until(self, history: History) -> list[int]:
        return unlinked(history, since=self._copy.history)

    def restore(self, machine: Machine) -> None:
        """Takes back all that has happened to the machine since."""
        self._set_fields(machine)
        machine.frames[:] = self._frames
        for frame, copy in zip(self._frames, self._copy.frames, strict=True):
            frame[:] = copy
        if machine.drawn_chance:
            del machine.drawn_chance[self._drawn :]

    def replayed(self, history: History) -> Machine:
        """A new machine, at the position that this history led to."""
        machine = self._copy.program.new_machine(0)
        self._set_fields(machine)
        machine.checks_invariants = False
        machine.frames += [frame[:] for frame in self._copy.frames]
        machine.run()
        for index in self.answers_until(history):
            machine.apply(index)
        return machine

    def _set_fields(self, machine: Machine) -> None:
        for name in Machine.__slots__:
            if name not in _HELD:
                setattr(machine, name, getattr(self._copy, name))
        machine.heap[:] = self._copy.heap
        machine.answer = self._answer
        machine.events_since_choice = self._events_since_choice
        machine.streams = self._streams and self._streams.copy()
