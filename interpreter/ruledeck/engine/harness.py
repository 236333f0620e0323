"""What tests and tools may do to a game besides making moves."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import evolve

from ruledeck.engine.compile import snippets
from ruledeck.engine.runtime.chance import Outcome, Script
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.streams import Streams
from ruledeck.engine.state import State
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value


class Harness:
    """Changes the state that it is given. `Inspector` is its counterpart for reading."""

    __slots__ = ("_state",)

    def __init__(self, state: State) -> None:
        self._state = state

    @property
    def _machine(self) -> Machine:
        machine = self._state._machine
        machine.note_edit()
        return machine

    def begin(self) -> None:
        """Calls `play` on a table from `Game.lay_table`."""
        if self._machine.frames or self._machine.over:
            raise UsageError("the game has already started")
        if origin := self._state._origin:
            self._state._origin = evolve(origin, script=self._machine.script)
        self._machine.begin()

    def replay(self, indexes: Iterable[int], moves: list[tuple[int, str]] | None = None) -> None:
        """Gives the answers at these positions. `moves` gains each one's seat and text first."""
        machine = self._machine
        for index in indexes:
            if moves is not None:
                moves.append((machine.player, machine.answer_text(index)))
            machine.apply(index)

    def ask_again(self) -> None:
        """Lists the pending question's answers afresh."""
        self._machine.ask_again()

    def expect_failure(self) -> None:
        """Makes a failure soon after this cheap: optimised code walks again only from here."""
        self._state._machine.note_edit()

    def set_log(self, is_on: bool) -> None:
        """Either way, what has been logged so far is dropped."""
        self._machine.events = () if is_on else None

    def set_invariants(self, is_on: bool) -> None:
        self._machine.checks_invariants = is_on
        self._machine.up_to_date = 0

    @property
    def script(self) -> Script | None:
        """The outcomes that are still to be used in place of random ones."""
        return self._machine.script

    @script.setter
    def script(self, script: Script | None) -> None:
        self._machine.script = script

    def draw_from(self, streams: Streams) -> None:
        """Chance comes from these from now on, though not a clone's. The seed no longer replays."""
        self._machine.streams = streams
        self._state._origin = None

    def record_chance(self, outcomes: list[Outcome] | None = None) -> list[Outcome]:
        """A list, new unless given, that gains each outcome from now on, though not a clone's."""
        self._machine.drawn_chance = [] if outcomes is None else outcomes
        return self._machine.drawn_chance

    def stop_recording_chance(self) -> None:
        self._machine.drawn_chance = None

    def start_lines(self, body: ir.Block, locals: list[Value]) -> None:
        """Drops whatever is under way, and runs a test's lines up to the first choice."""
        self._state._origin = None
        snippets.start(self._machine, body, locals)
        self._machine.restart_past()

    def run_lines(self, body: ir.Block, locals: list[Value]) -> None:
        """Runs a test's lines in the middle of whatever is under way, and updates its locals."""
        if snippets.changes_game(body):
            self._state._origin = None
        snippets.execute(self._machine, body, locals)
        if snippets.changes_game(body):
            self._machine.restart_past()

    def run_snippet(self, snippet: model.Snippet) -> Value:
        """Runs what `Checked.snippet` gives, and gives its value if it ends in an expression."""
        locals: list[Value] = [None] * snippet.size
        self.run_lines(snippet.body, locals)
        return snippets.evaluate(self._machine, snippet.value, locals) if snippet.value else None
