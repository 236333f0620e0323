"""A game that fails, and a test of whether another game fails for the same cause.

An example's moves are kept by what they name, not by their position in a list, so that they can be
looked for again after others are deleted or the cards fall differently.
"""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from attrs import frozen

from ruledeck.engine import (
    TIME_OUT,
    TIME_OUT_INDEX,
    Design,
    Game,
    Harness,
    Inspector,
    Outcome,
    Piece,
    Script,
    Skip,
    State,
    Zone,
    is_move,
    plain,
    zones_of,
)
from ruledeck.errors import InternalError, RuleError, SetupError
from ruledeck.fuzz.common import causes
from ruledeck.fuzz.common.causes import Failure
from ruledeck.fuzz.common.setups import Setup, Target
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Items
from ruledeck.ir.types import Member
from ruledeck.testing import checks, leaks
from ruledeck.testing.coverage import contains
from ruledeck.testing.repeats import LAPS, RepeatWatch
from ruledeck.workers import stopping

# Gives the next move's position, or None to give up.
Chooser = Callable[[Inspector], int | None]

# An answer by names alone, which means the same in any game: a text, or a tuple of signatures.
Signature: TypeAlias = "str | tuple[Signature, ...]"

# One draw: as it was recorded, or as a test writes a die's face, a pick or a shuffle's top cards.
ChanceEntry = Outcome | int | str | tuple[str, ...]
Chance = tuple[ChanceEntry, ...]

_FEW_LAPS = 12  # that confirm a repeat in an attempt
_MORE_LAPS = 40  # and in an example; the last one gets the full number
_OPENING_MOVES = 6  # in which a leak is looked for whatever the question
_SMALL_STATE = 200  # slots; below this a leak is looked for at every seat, in several deals
_MORE_DEALS = 4  # there, or where the rule at fault has just run
_ANSWER_PARTS = ("moves", "refusal", "turn")  # leaks that show without drawing the table

_MOVES_WALKED_AGAIN = 4  # at most, when an attempt fails
_SIGNATURES_KEPT = 10_000
_GAMES_KEPT = 4
_MOST_HELD = 6  # from the top of a zone, that count as named with it
_CALL_SIZE = 8  # nodes

# Estimates of work, in moves.
_COMPILE_WORK = 1000  # a new set-up
_CUT_LOOP_WORK = 500
_FULL_LOOP_WORK = 30_000
_RESUME_WORK = 2
_START_WORK = 4
_LEAK_WORK = 4
_REFUSALS_FACTOR = 4  # for a look for a leak that tries refused moves too
# And how much of each thing makes one further move of work.
_START_SLOTS = 40
_SHOW_SLOTS = 50
_LEAK_SLOTS = 20
_LISTED_ANSWERS = 8


def signature(value: object) -> Signature:
    if is_move(value):
        return _move_signature(value)
    if type(value) is Piece:
        return value.design.name
    if type(value) is model.Routine:
        return value.name
    if isinstance(value, tuple):
        return tuple(map(signature, value))
    return plain(value) or ""


@lru_cache(maxsize=_SIGNATURES_KEPT)
def _move_signature(move: Items) -> Signature:
    action, _actor, *arguments = move
    return action.name, *map(signature, arguments)


def positions_of(inspector: Inspector, wanted: Signature) -> list[int]:
    """Where the answers with this signature stand."""
    if wanted is TIME_OUT:
        return [TIME_OUT_INDEX] if inspector.state.clock else []
    return [at for at, answer in enumerate(inspector.answers) if signature(answer) == wanted]


def _size(routine: model.Routine) -> int:
    """A call may do anything, so it counts for more than a line."""
    nodes = list(ir.walk(*routine.body))
    return len(nodes) + _CALL_SIZE * sum(isinstance(node, ir.Call) for node in nodes)


@lru_cache(maxsize=256)
def _rule_size(action: model.Routine) -> int:
    is_decline = any(tag.name == "Decline" for tag in action.tags)
    return -1 if is_decline else _size(action) + len(action.parameters)


def idle(inspector: Inspector) -> int:
    """The move that is likely to change least: a skip, or the action with the shortest rule."""
    answers = inspector.answers
    if type(answers[-1]) is Skip:
        return len(answers) - 1
    if len(answers) == 1:
        return 0
    sizes = [_rule_size(answer[0]) if is_move(answer) else 0 for answer in answers]
    return sizes.index(min(sizes))


@lru_cache(maxsize=_GAMES_KEPT)
def _zones_by_key(game: Game) -> dict[tuple[type, object], list[Zone]]:
    """Members are left out, since those of different enums are equal as numbers."""
    found: dict[tuple[type, object], list[Zone]] = defaultdict(list)
    for zone in Inspector.of_setup(game).zones():
        if zone.key is not None and not (zone.is_nested or isinstance(zone.key, Member)):
            found[type(zone.key), zone.key].append(zone)
    return dict(found)


def named_pieces(inspector: Inspector, value: object) -> Iterator[Piece]:
    """The pieces in an answer, those that they hold, and those in a cell or slot that it names."""
    state = inspector.state
    held: Iterable[Zone] = ()
    if type(value) is Piece:
        yield value
        held = zones_of(value.zones)
    elif type(value) is tuple:
        for part in value[2:] if is_move(value) else value:
            yield from named_pieces(inspector, part)
    elif isinstance(value, tuple | int | Design):
        zones = _zones_by_key(state.game).get((type(value), value), ())
        mover = inspector.players[state.player]
        held = [zone for zone in zones if zone.holder in (None, mover)]
    for zone in held:
        for piece in inspector.contents(zone)[-_MOST_HELD:]:
            yield from named_pieces(inspector, piece)


def cards_in(inspector: Inspector, value: object) -> frozenset[str]:
    return frozenset(piece.design.name for piece in named_pieces(inspector, value))


class Step(NamedTuple):
    """`rank` tells answers with one signature apart. `draws` is the chance that followed."""

    seat: int
    signature: Signature
    rank: int
    cards: frozenset[str]
    is_idle: bool
    draws: tuple[Outcome, ...] = ()

    def find(self, inspector: Inspector) -> int | None:
        found = positions_of(inspector, self.signature)
        if len(found) < 2:
            return found[0] if found else None

        def distance(at: int) -> tuple[int, int]:
            cards = cards_in(inspector, inspector.answers[found[at]])
            return len(self.cards.symmetric_difference(cards)), abs(at - self.rank)

        return found[min(range(len(found)), key=distance)]


@frozen
class Start:
    """All that is fixed before the first move. `chance` is as a test's `chance` steps give it."""

    setup: Setup
    seed: int
    chance: Chance = ()


@frozen
class Example:
    """`opening` is the chance before the first move. `states` has the position before each."""

    start: Start
    indexes: tuple[int, ...]
    failure: Failure
    opening: tuple[Outcome, ...]
    steps: tuple[Step, ...]
    states: tuple[State, ...]
    final: State | None  # None if the table could not be laid

    @property
    def cost(self) -> tuple[int, int, int]:
        """Simpler is fewer players, then fewer changed options, then fewer moves."""
        setup = self.start.setup
        return setup.players, len(setup.options), len(self.steps)

    @property
    def size(self) -> tuple[int, ...]:
        """A tie in `cost` goes to fewer moves that do something."""
        return *self.cost, self.active_moves

    @property
    def active_size(self) -> tuple[int, ...]:
        """Like `size`, but idle moves count for least."""
        setup = self.start.setup
        return setup.players, len(setup.options), self.active_moves, len(self.steps)

    @property
    def active_moves(self) -> int:
        """How many moves are not idle."""
        return sum(not step.is_idle for step in self.steps)

    def draws(self, steps: Sequence[Step] | None = None) -> tuple[Outcome, ...]:
        later = (draw for step in (self.steps if steps is None else steps) for draw in step.draws)
        return (*self.opening, *later)


def new_state(target: Target, start: Start, log: bool) -> State:
    script = Script(lenient=True).followed_by(start.chance)
    return target.game(start.setup).lay_table(start.seed, script, log, invariants=True)


class Reproducer:
    """Plays games in search of one cause. `work` measures the effort, in moves, on any machine."""

    def __init__(self, target: Target, failure: Failure) -> None:
        self.target = target
        self.wanted = failure
        self.work = 0.0
        self.deadline = math.inf  # in CPU time
        self._laps = _FEW_LAPS
        self._setups: set[Setup] = set()
        # Where a leak first showed: the question, and whether the seat that saw it was asked.
        self._leak_question: ir.Node | None = None
        self._leak_seat_moves = False
        self._leak_point: int | None = None  # a `restrict` that must have just run for it to show

    def is_past(self, work: float) -> bool:
        return self.work > work or stopping() or time.thread_time() > self.deadline

    def example(self, start: Start, indexes: Sequence[int]) -> Example | None:
        """Plays these moves with every check in full, and keeps every step."""
        steps: list[Step] = []
        states: list[State] = []
        tape: list[Outcome] = []
        offsets: list[int] = []

        def choose(inspector: Inspector) -> int | None:
            state = inspector.state
            if state.moves_made == len(indexes):
                return None
            index = indexes[state.moves_made]
            if index >= len(inspector.answers):  # other chance has led to another question
                return None
            answer = inspector.answers[index] if index >= 0 else None
            named = signature(answer) if index >= 0 else TIME_OUT
            positions = positions_of(inspector, named)
            if index not in positions:  # there is no clock here to run out
                return None
            rank = positions.index(index)
            cards = cards_in(inspector, answer)
            steps.append(Step(state.player, named, rank, cards, index == idle(inspector)))
            states.append(state.clone())
            offsets.append(len(tape))
            return index

        failure, played, final = self._play(start, choose, len(indexes), None, tape)
        if failure is None:
            return None
        bounds = [*offsets, len(tape)]
        drawn = (
            s._replace(draws=tuple(tape[bounds[i] : bounds[i + 1]])) for i, s in enumerate(steps)
        )
        opening = tuple(tape[: bounds[0]])
        return Example(start, played, failure, opening, tuple(drawn), tuple(states), final)

    def confirmed(self, example: Example) -> Example | None:
        """The example, if it stands up to the checks that are too slow to make for each."""
        if self.wanted.check != "repeat" and not self.wanted.is_slow:
            return example
        self._laps = LAPS
        return self.example(example.start, example.indexes)

    def attempt(
        self,
        start: Start,
        choose: Chooser,
        most: int,
        resume: State | None = None,
        drawn: list[Outcome] | None = None,
    ) -> tuple[int, ...] | None:
        """The moves made, if the cause is met within `most`. It goes on from `resume`, if given.

        `drawn` gains each outcome of chance.
        """
        failure, played, _ = self._play(start, choose, most, resume, drawn)
        return played if failure else None

    def _play(
        self,
        start: Start,
        choose: Chooser,
        most: int,
        resume: State | None,
        tape: list[Outcome] | None,
    ) -> tuple[Failure | None, tuple[int, ...], State | None]:
        wanted, recorder = self.wanted, self.target.recorder
        played: list[int] = []
        if start.setup not in self._setups:
            self._setups.add(start.setup)
            if len(self._setups) > 1:
                self.work += _COMPILE_WORK
        failure = None
        state = resume
        try:
            state = state or new_state(self.target, start, wanted.check == "log")
            inspector, harness = Inspector(state), Harness(state)
            if tape is not None:
                harness.record_chance(tape)
            elif wanted.kind != "invariant":  # an attempt that succeeds is played again with them
                harness.set_invariants(False)
            recorder.reset()
            self.work += _RESUME_WORK if resume else _START_WORK + inspector.size / _START_SLOTS
            if resume is None:
                harness.begin()
            watch = RepeatWatch(state)
            while not (failure := self._check(inspector, watch, is_thorough=tape is not None)):
                index = (
                    choose(inspector) if inspector.question and state.moves_made < most else None
                )
                if index is None:
                    break
                if wanted.check == "repeat":
                    watch.answered(index)
                self.work += 1 + len(inspector.answers) / _LISTED_ANSWERS
                if tape is not None or len(played) % _MOVES_WALKED_AGAIN == 0:
                    harness.expect_failure()
                played.append(index)
                state.apply_index(index)
        except SetupError:
            pass
        except RuleError as error:
            moves = state.moves_made if state else 0
            failure = causes.of_error(error, wanted.check, self.target.rules, recorder, moves)
            if failure.is_slow:
                self.work += _CUT_LOOP_WORK if recorder.has_cut else _FULL_LOOP_WORK
        except InternalError as error:
            failure = causes.of_crash(error)
        is_wanted = failure is not None and failure.cause == wanted.cause
        return failure if is_wanted else None, tuple(played), state

    def _check(self, inspector: Inspector, watch: RepeatWatch, is_thorough: bool) -> Failure | None:
        state, check = inspector.state, self.wanted.check
        if check == "show":
            self.work += inspector.size / _SHOW_SLOTS
            checks.count_pieces(state)
            checks.show_everything(state)
        elif check == "leak" and inspector.question:
            return self._leak(inspector)
        elif check == "repeat" and inspector.question and (repeat := watch.see()):
            watch.mute(repeat)
            laps = max(self._laps, _MORE_LAPS if is_thorough else 0)
            self.work += (laps if repeat.grown else 1) * len(repeat.turns)
            is_wanted = causes.repeat_cause(repeat) == self.wanted.cause
            if is_wanted and repeat.is_endless(state, laps):
                return causes.of_repeat(repeat)
        return None

    def expect_leak_at(self, state: State) -> None:
        """The leak check is expensive, so it is made only at this state's question."""
        self._leak_question = Inspector(state).question
        self._leak_seat_moves = state.player == self.wanted.seat
        span = self.wanted.span
        for rule, number in self.target.points.numbers.items():
            is_restrict = isinstance(rule, model.Hook) and rule.word == "restrict"
            if is_restrict and span and contains(rule.span, span) and self.wanted.part != "refusal":
                self._leak_point = number if self.target.recorder.hits[number] else None

    def _leak(self, inspector: Inspector) -> Failure | None:
        state, wanted = inspector.state, self.wanted
        if inspector.question is not self._leak_question and state.moves_made > _OPENING_MOVES:
            return None
        if self._leak_point is not None:
            hits = self.target.recorder.hits
            if not hits[self._leak_point]:
                return None
            hits[self._leak_point] = 0
        is_small = inspector.size < _SMALL_STATE
        seats = [state.player] if self._leak_seat_moves else [wanted.seat % state.game.players]
        is_refusal, with_table = wanted.part == "refusal", wanted.part not in _ANSWER_PARTS
        tries = _MORE_DEALS if is_small or self._leak_point is not None else 1
        deals = [(wanted.deal + more) % leaks.DEALS for more in range(tries)]
        cost = _LEAK_WORK + inspector.size / _LEAK_SLOTS
        for seat in range(state.game.players) if is_small else seats:
            shown = leaks.Shown(state, seat, is_refusal, with_table)
            for deal in deals:
                self.work += cost * _REFUSALS_FACTOR if is_refusal else cost
                leak = shown.leak(deal)
                if leak and (failure := causes.of_leak(leak, deal)).cause == wanted.cause:
                    return failure
        return None
