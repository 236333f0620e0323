"""Pickles a machine without its program, which the other process builds again from the rules.

Whatever belongs to the program is written as a reference: a rule by its number, a piece of the
first heap by its address, an op by its number among its code's resume points. So a pickle, unlike
a saved game, opens only in the version of Ruledeck that wrote it.
"""

from __future__ import annotations

import io
import pickle
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ruledeck.engine.compile import routines, snippets
from ruledeck.engine.records.steps import test_lines
from ruledeck.engine.runtime import events, places
from ruledeck.engine.runtime.frames import CODE, ON_END, RESUME, Code, Frame
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import PIECES, Design, Record
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value

_COPIED = (
    "heap", "chance_counter", "script", "player", "answers", "moves_made", "phase_changes", "over",
    "result", "failure", "checks_invariants", "up_to_date", "picked_unseen", "pending_draw", "past",
)  # fmt: skip


def _static_objects(program: Program) -> Iterator[object]:
    """In an order that is the same in every process."""
    rules = program.rules
    yield program
    yield from (*rules.routines, rules.move, rules.play, *rules.hooks, *rules.places)
    yield from (*program.layout.kinds, *rules.cards.values(), *program.records.values())
    yield from (member for enum in rules.enums for member in enum.members.values())
    yield from (*program.players, *program.first_heap[PIECES])
    yield from (zone for each in places.holders(program, program.first_heap) for zone in each.zones)
    declared = (*rules.routines, *rules.hooks, *rules.defs, *rules.places, *rules.tests)
    yield from (rule.span.source for rule in declared)


@lru_cache(maxsize=4)
def _numbering(program: Program) -> tuple[list[object], dict[int, int]]:
    objects = list(_static_objects(program))
    return objects, {id(each): number for number, each in enumerate(objects)}


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, program: Program) -> None:
        super().__init__(file)
        self._numbers = _numbering(program)[1]

    def persistent_id(self, value: object) -> object:
        if (number := self._numbers.get(id(value))) is not None:
            return number
        if isinstance(value, Design):
            return (
                ("card", value.card) if value.card else ("made", value.key, value.name, value.text)
            )
        if isinstance(value, Record):
            return "record", type(value), tuple(value)
        if isinstance(value, Machine):
            return "machine", _flattened(value)
        return None


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, program: Program) -> None:
        super().__init__(file)
        self._program = program

    def persistent_load(self, reference: Value) -> object:
        match reference:
            case "card", card:
                return self._program.designs[card]
            case "made", key, name, text:
                return self._program.interned_design(key, name, text)
            case "record", record_type, items:
                return record_type(items)
            case "machine", fields:
                return _rebuilt(self._program, fields)
        return _numbering(self._program)[0][reference]


def dumps(program: Program, value: object) -> bytes:
    """`value` is anything that holds machines of this program."""
    file = io.BytesIO()
    _Pickler(file, program).dump(value)
    return file.getvalue()


def loads(program: Program, data: bytes) -> Value:
    return _Unpickler(io.BytesIO(data), program).load()


def _flattened(machine: Machine) -> dict[str, Value]:
    """The linked lists become plain ones, since `pickle` would recurse along them."""
    fields = {name: getattr(machine, name) for name in _COPIED}
    is_paused = bool(machine.question or machine.pending_draw)
    fields["frames"] = [_flat_frame(machine.program, each, is_paused) for each in machine.frames]
    fields["question"] = (
        _number(machine.frames[-1][CODE], machine.question) if machine.question else None
    )
    fields["history"] = machine.past_answers()
    fields["draws"] = machine.past_draws()
    fields["events"] = None if machine.events is None else events.entries(machine.events)
    return fields


def _rebuilt(program: Program, fields: dict[str, Value]) -> Machine:
    machine = program.new_machine(0)
    for name in _COPIED:
        setattr(machine, name, fields[name])
    machine.frames = [_rebuilt_frame(program, frame) for frame in fields["frames"]]
    if fields["question"] is not None:
        machine.question = machine.frames[-1][CODE].resume_points[fields["question"]]
    for index in fields["history"]:
        machine.history = index, machine.history
    for drawn in fields["draws"]:
        machine.draws = drawn, machine.draws
    if fields["events"] is not None:
        machine.events = ()
        for entry in fields["events"]:
            machine.events = machine.events, entry
    return machine


def _number(code: Code, point: object) -> int | None:
    return None if point is None else code.resume_points.index(point)  # type: ignore[arg-type]


def _flat_frame(program: Program, frame: Frame, is_paused: bool) -> Frame:
    """A game that has ended or failed never resumes, so its frames need no ops."""
    flat, code = frame[:], frame[CODE]
    for slot in (RESUME, ON_END):
        flat[slot] = _number(code, frame[slot]) if is_paused else None
    flat[CODE] = code.rule or _name_of_lines(program, code)
    return flat


def _rebuilt_frame(program: Program, frame: Frame) -> Frame:
    name = frame[CODE]
    if isinstance(name, model.Routine | model.Hook):
        code = program.codes[name]
        routines.compile_rule(program, code)
    elif name is None:
        code = program.root
    else:
        index, size = name
        lines = () if index is None else _test_blocks(program.rules)[index]
        code = snippets.code_of_lines(program, lines, size)
    frame[CODE] = code
    for slot in (RESUME, ON_END):
        frame[slot] = None if frame[slot] is None else code.resume_points[frame[slot]]
    return frame


def _test_blocks(rules: model.Rules) -> Sequence[ir.Block]:
    return [line.block for test in rules.tests for line in test_lines(test)]


def _name_of_lines(program: Program, code: Code) -> tuple[int | None, int] | None:
    """None for the call of `play`. An author's typed lines have no number, and never pause."""
    if code is program.root:
        return None
    blocks = enumerate(_test_blocks(program.rules))
    return next((index for index, block in blocks if block is code.lines), None), code.size
