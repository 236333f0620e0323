"""One game in progress, as scripts and bots see it. `docs/python.md` is its manual."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from attrs import frozen

from ruledeck.engine.explain.refusals import Refusal, refusals
from ruledeck.engine.knowledge import story, views
from ruledeck.engine.knowledge.sampling.sampler import resampled
from ruledeck.engine.records import pickling, saves
from ruledeck.engine.records.steps import Origin, Record, replay
from ruledeck.engine.runtime.chance import Outcome
from ruledeck.engine.runtime.events import GameEvent, seen_by
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.machine import Clock, Machine, Result
from ruledeck.engine.runtime.menu import Move
from ruledeck.engine.runtime.typed_numbers import NumberRange
from ruledeck.errors import IllegalMove, UsageError
from ruledeck.source.files import File, named

if TYPE_CHECKING:
    from ruledeck.engine.game import Game


@frozen
class Transcript:
    """Enough to play a game again: each move's seat and text, and each draw of chance."""

    seed: int
    moves: tuple[tuple[int, str], ...]
    chance: tuple[Outcome, ...]


class State:
    __slots__ = ("_machine", "_origin", "game")

    def __init__(self, game: Game, machine: Machine, origin: Origin | None) -> None:
        self.game = game
        self._machine = machine
        self._origin = origin  # None if the game so far cannot be replayed

    @property
    def player(self) -> int:
        """The seat that must decide."""
        return self._machine.player

    @property
    def prompt(self) -> str:
        """What `player` is being asked; empty for a plain turn."""
        return self._machine.prompt

    @property
    def over(self) -> bool:
        return self._machine.over

    @property
    def result(self) -> Result | None:
        return self._machine.result

    @property
    def moves_made(self) -> int:
        return self._machine.moves_made

    @property
    def clock(self) -> Clock | None:
        """Set while a timed phase is under way. The host applies "time out" when it runs down."""
        return self._machine.clock

    @property
    def move_count(self) -> int:
        """The length of `moves()`, without building it. It is 0 when nobody is asked."""
        return len(self._machine.answers)

    def moves(self) -> list[Move]:
        """The legal moves of `player`; none once the game is over."""
        return self._machine.moves()

    def number_ranges(self) -> list[NumberRange]:
        """Where `apply` takes any number in a range, though `moves()` lists only a few."""
        return self._machine.number_ranges()

    def apply(self, move: Move | str) -> None:
        """Makes a move, in place. Raises IllegalMove, changing nothing, if it is not legal."""
        machine = self._machine
        if type(move) is Move and move[0].answers is machine.answers:
            return machine.apply(move[1])
        index = self.index_of(move)  # a move from another position stands for its text
        if index is None:
            raise IllegalMove(self.refusals(str(move))[0].reason)
        return machine.apply(index)

    def apply_index(self, index: int) -> None:
        """Makes the move at this position in `moves()`, without building that list."""
        self._machine.apply(index)

    def index_of(self, move: Move | str) -> int | None:
        """What `apply_index` takes for this move, if it is legal."""
        if not isinstance(move, Move | str):
            raise IllegalMove(f"{move!r} is not a move; pass one of `moves()`, or its text")
        return self._machine.index_of(str(move))

    def refusals(self, text: str) -> list[Refusal]:
        """Why this text is not a legal move: at least one reason, the deciding one first."""
        return refusals(self._machine, text)

    def view(self, seat: int | None) -> views.View:
        """What that seat knows; with None, everything."""
        with reading(self._machine.program, self._machine.heap):
            return views.view(self._machine, seat)

    def log(self, seat: int | None) -> list[story.Event]:
        """What that seat has seen happen. Empty unless the game was started with `log=True`."""
        return story.story(
            self._machine.events, self.game.seats, self._machine.formatter(seat).seat
        )

    def events(self, seat: int | None) -> list[GameEvent]:
        """All that has happened, as that seat saw it. The game must have `log=True`."""
        if self._machine.events is None:
            raise UsageError("this game keeps no events; start it with `log=True`")
        return seen_by(self._machine.events, self._machine.formatter(seat).seat)

    def information_state(self, seat: int) -> Hashable:
        """Equal for two positions exactly when the seat cannot tell them apart."""
        return seat, *self.events(seat)

    def clone(self) -> State:
        return State(self.game, self._machine.clone(), self._origin)

    def resample(self, seat: int, seed: int | None = None) -> State:
        """A state that this seat cannot tell from this one, with other luck to come."""
        if seat is None or not isinstance(seed, int | None):
            raise UsageError("`resample` takes a seat, and may take a whole number as its seed")
        self._machine.formatter(seat)  # it refuses a seat that is not there
        return State(self.game, resampled(self._machine, seat, seed), None)

    def transcript(self) -> Transcript:
        """The game so far, found by playing it again. A move that failed is the last one in it."""
        if self._origin is None or self._origin.resumed:
            raise UsageError("this state was resampled or edited, so it has no record of its own")
        record = self._record()
        steps = [*record.steps, *filter(None, [record.failed])]
        moves = tuple((step.seat, step.text) for step in steps if step.seat is not None)
        return Transcript(record.seed, moves, tuple(each for step in steps for each in step.chance))

    def save(self, path: File) -> None:
        """Writes the game so far. A path that ends in `.gz` is compressed."""
        saves.write(self.game.saved(self._record()), named(path), self.game.checked.inputs)

    def _record(self) -> Record:
        if self._origin is None:
            raise UsageError("this state was resampled or edited, so it has no record to save")
        return replay(self._origin, self._machine)

    def __copy__(self) -> State:
        return self.clone()

    def __deepcopy__(self, _: object) -> State:
        return self.clone()

    def __getstate__(self) -> tuple[Game, bytes]:
        return self.game, pickling.dumps(self._machine.program, (self._machine, self._origin))

    def __setstate__(self, pickled: tuple[Game, bytes]) -> None:
        self.game, data = pickled
        self._machine, self._origin = pickling.loads(self.game._program, data)
