"""The tools' one way to look inside a game. It sees everything, and changes nothing."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from ruledeck.engine.compile import snippets
from ruledeck.engine.compile.causes import Values, deciding_values
from ruledeck.engine.explain import derivations, previews, probes, why
from ruledeck.engine.explain.attempts import attempts
from ruledeck.engine.explain.post_mortem import values_behind
from ruledeck.engine.explain.previews import EvidentMoves, Preview
from ruledeck.engine.game import Game
from ruledeck.engine.hints import Hints
from ruledeck.engine.knowledge import positions, public, story, tells, views
from ruledeck.engine.knowledge.sampling.redeal import redealt
from ruledeck.engine.knowledge.sampling.sampler import QUICK, Sampler, SealedSampler
from ruledeck.engine.observe.observer import Observation
from ruledeck.engine.observe.scripts import Shortlist
from ruledeck.engine.observe.viewpoint import Traits
from ruledeck.engine.runtime import log, places
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import CODE, SITE, parameters_of
from ruledeck.engine.runtime.menu import Move
from ruledeck.engine.runtime.values import KNOWN, PIECES, Design, Piece, Player, Zone, owner_of
from ruledeck.engine.state import State
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Items, Value
from ruledeck.ir.types import Kind
from ruledeck.source import Span


class Call(NamedTuple):
    """A rule under way. `site` is where it was called."""

    rule: model.Routine | model.Hook
    arguments: Items
    site: Span | None


class Place(NamedTuple):
    """A variable with its value, or a zone with its pieces. The game's own have no `holder`."""

    holder: Player | Piece | None
    declared: model.Place
    zone: Zone | None
    value: Value


# Several times quicker than calling `Place`, and a large table has hundreds.
_new_place = partial(tuple.__new__, Place)


class Inspector:
    """It follows its state from move to move, so make one and keep it.

    A `seat` is the one whose knowledge words or limits an answer; None is one who sees everything.
    Whatever runs a rule may raise RuleError.
    """

    __slots__ = ("_machine", "_program", "state")

    def __init__(self, state: State) -> None:
        self.state = state
        self._machine = state._machine
        self._program = state._machine.program

    @classmethod
    def of_setup(cls, game: Game) -> Inspector:
        """For what is fixed before play: options, cards and the table as it is declared."""
        return cls(game.lay_table(0))

    # What is fixed before play

    @property
    def players(self) -> tuple[Player, ...]:
        return self._program.players

    def option(self, option: model.Option) -> Value:
        return self._program.options[option]

    def design(self, card: model.Card) -> Design:
        return self._program.designs[card]

    def kind(self, design: Design) -> Kind:
        assert design.shape.kind
        return design.shape.kind

    def printed(self, design: Design) -> list[tuple[model.Field, Value]]:
        """Each field of a design, with its value."""
        return list(zip(design.shape.fields, design.printed, strict=True))

    def visibility(self, place: model.Place) -> model.Level | None:
        """None if it is seen by whoever knows the piece that holds it."""
        return self._program.levels[place]

    def constant(self, expr: ir.Expr) -> Value:
        """The value of an expression that reads no state and no local."""
        return self._program.constant(expr)

    # The question, and how the game came to it

    @property
    def question(self) -> ir.Offer | ir.Choose | None:
        question = self._machine.question
        return question.node if question else None

    @property
    def answers(self) -> Sequence[Value]:
        """`state.moves()` as the rules see them."""
        return self._machine.answers

    def move(self, index: int) -> Move:
        return Move((self._machine.menu(), index))

    def answer_text(self, index: int) -> str:
        return self._machine.answer_text(index)

    def observation(self, in_full: bool = False) -> Observation[Traits]:
        """The decision as features, from nothing but what the seat to move knows."""
        return self.state.game._observers[self._machine.player].observe(self._machine, in_full)

    def shortlist(self, bot: model.Bot, seed: int) -> Shortlist:
        """The moves that a scripted bot would pick among. `seed` deals what it cannot see."""
        machine, seat = self._machine, self._machine.player
        scripts = self.state.game._scripts[seat]
        return scripts.shortlist(bot, machine, lambda: Sampler(machine, seat, seed, QUICK).sample())

    @property
    def is_secret(self) -> bool:
        """Whether the other seats will not be told the answer."""
        with reading(self._program, self._machine.heap):
            return self._machine.is_answer_secret()

    def past_answers(self) -> list[int]:
        """What `apply_index` took for each move so far."""
        return self._machine.past_answers()

    @property
    def phase_changes(self) -> int:
        """How many times a phase has been entered or left."""
        return self._machine.phase_changes

    @property
    def failure(self) -> RuleError | None:
        return self._machine.failure

    def call_stack(self) -> list[Call]:
        """Outermost first."""
        return [
            Call(rule, tuple(frame[: len(parameters_of(rule))]), frame[SITE])
            for frame in self._machine.frames
            if (rule := frame[CODE].rule)
        ]

    @property
    def is_under_way(self) -> bool:
        """Whether `play` or a test's `start` has been called, and has not returned."""
        return bool(self._machine.frames)

    @property
    def is_mid_action(self) -> bool:
        """Whether an action or a hook is half done."""
        return any(frame[CODE].is_action_or_hook for frame in self._machine.frames)

    # Places and pieces

    def pieces(self) -> tuple[Piece, ...]:
        """All that exist, oldest first."""
        return self._machine.heap[PIECES]  # type: ignore[no-any-return]

    def zones(self) -> list[Zone]:
        """Every zone, outermost first."""
        return places.all_zones(self._program, self._machine.heap)

    def places(self, names: Container[str] | None = None) -> Iterator[Place]:
        """Every variable and zone, holder by holder, in an order that follows from the table.

        With `names`, only those so named, and none of a piece that lies in any other zone.
        """
        heap = self._machine.heap
        for holder in places.holders_by_place(self._program, heap, names):
            owner, shape, at, zones = holder
            for var in shape.vars:
                if names is None or var.name in names:
                    yield _new_place((owner, var, None, heap[at + shape.offsets[var]]))
            for zone in holder.zones if zones else ():
                if names is None or zone.declared.name in names:
                    yield _new_place((owner, zone.declared, zone, heap[zone.at]))

    def contents(self, zone: Zone) -> tuple[Piece, ...]:
        """From the bottom up."""
        return self._machine.heap[zone.at]  # type: ignore[no-any-return]

    def zone_of(self, piece: Piece) -> Zone | None:
        """None once it is destroyed."""
        return self._machine.heap[piece.at]  # type: ignore[no-any-return]

    def variables(self, piece: Piece) -> dict[str, Value]:
        shape, heap = piece.design.shape, self._machine.heap
        return {var.name: heap[piece.at + shape.offsets[var]] for var in shape.vars}

    def owner(self, zone: Zone | None) -> Player | None:
        return owner_of(self._machine.heap, zone)

    def known_by(self, piece: Piece) -> int:
        """The seats that know the piece, as a bit for each."""
        return self._machine.heap[piece.at + KNOWN]  # type: ignore[no-any-return]

    def knows(self, seat: int | None, piece: Piece) -> bool:
        return seat is None or bool(self.known_by(piece) >> seat & 1)

    @property
    def size(self) -> int:
        """The table's size, to which the cost of a clone or a view is in proportion."""
        return len(self._machine.heap)

    # Comparing positions

    def snapshot(self) -> positions.Snapshot:
        """The position as it is now, with its `key`."""
        return positions.Snapshot(self._machine)

    def locals_key(self) -> Hashable:
        """What a snapshot's key leaves out: where each rule is paused, and its locals."""
        return positions.locals_key(self._machine)

    def agrees_with(self, other: State) -> bool:
        """Whether both have the same table, result and question."""
        return positions.agree(self._machine, other._machine)

    def numbers_reader(self) -> Callable[[], Items]:
        """A quick reader of the game's and the players' whole-number variables."""
        return partial(positions.readers(self._program).numbers, self._machine.heap)

    def zones_reader(self, pieces: Sequence[Piece]) -> Callable[[], Items]:
        """A quick reader of the zone that each of these pieces is in."""
        return partial(positions.slots_reader([piece.at for piece in pieces]), self._machine.heap)

    def sampler(self, seat: int, seed: int, is_sealed: bool = False) -> Callable[[], State]:
        """A cheaper `resample` for a search. Samples may repeat, each time with new luck.

        With `is_sealed`, each also has a new guess at the answers just given unseen.
        """
        make = SealedSampler if is_sealed else partial(Sampler, effort=QUICK)
        sampler = make(self._machine, seat, seed)
        return lambda: State(self.state.game, sampler.sample(), None)

    def redealt(self, seat: int, seed: int) -> State | None:
        """A state that looks the same to the seat now, though it may belie the past."""
        machine = redealt(self._machine, seat, seed)
        return State(self.state.game, machine, None) if machine else None

    def tell(self, index: int | None, seat: int, seed: int, deals: int) -> tells.Tell | None:
        """What this answer, or with None the start of play, would give away to the seat."""
        return tells.find(self._machine, index, seat, seed, deals)

    def hints(self) -> Hints:
        return Hints(self.state.game)

    # Words

    @contextmanager
    def _wording(self, seat: int | None) -> Iterator[Formatter]:
        formatter = self._machine.formatter(seat)
        with reading(self._program, self._machine.heap):
            yield formatter

    def text(self, value: Value, seat: int | None = None) -> str:
        """A piece that the seat does not know is "a card"."""
        with self._wording(seat) as formatter:
            return formatter.text(value)

    def word(self, value: Value, seat: int | None = None) -> str:
        """As in a move's text, where a list is one word."""
        with self._wording(seat) as formatter:
            return formatter.argument(value)

    def unlocated_pieces(self) -> dict[str, set[Piece]]:
        """By the text of each move, those that it calls "a card". Nothing may point to them."""
        return self._machine.menu().unlocated()

    def zone_title(self, zone: Zone, seat: int | None = None) -> str:
        """`B's hand`, `the deck`, `cell e4`."""
        with self._wording(seat) as formatter:
            return log.zone_title(formatter, zone)

    def piece_view(self, piece: Piece, seat: int | None) -> views.PieceView:
        with self._wording(seat) as formatter:
            return views.piece_view(formatter, piece)

    @property
    def is_logging(self) -> bool:
        return self._machine.events is not None

    def log_since(self, earlier: State | None, seat: int | None) -> list[story.Event]:
        """The seat's log from where it stood in an earlier clone of this game."""
        since = earlier._machine.events if earlier else None
        return story.story(self._machine.events, self.state.game.seats, seat, since)

    def public_log_since(self, earlier: State | None) -> list[story.Event]:
        """The same for a spectator."""
        since = earlier._machine.events if earlier else None
        seen = public.public_events(self._machine.events, since)
        return story.told(seen, self.state.game.seats, None)

    def public_view(self) -> views.View:
        by_seat = [self.state.view(player.seat) for player in self.players]
        return public.public_view(by_seat, self._program.rules.panels)

    # Evaluating and explaining

    def evaluate(self, expr: ir.Expr, locals: list[Value]) -> Value:
        """An expression of a test, with that test's locals."""
        return snippets.evaluate(self._machine, expr, locals)

    def probe(self, probe: probes.Probe) -> Value:
        """The value of a tool's own expression, or None if it fails."""
        return probes.read(self._machine, probe)

    def deciding_values(self, condition: ir.Expr, locals: list[Value]) -> Values:
        """The source text and value of each part that made a condition come out as it did."""
        with self._wording(None) as formatter:
            return deciding_values(formatter, condition, locals)

    def values_behind(self, failure: RuleError) -> Values:
        """The same for the error that stopped this game."""
        return values_behind(self._machine, failure)

    def illegal_moves(self, most: int | None = None) -> list[str]:
        """Some moves that the player might try in vain."""
        return attempts(self._machine, most)

    def why(self, text: str, seat: int | None, may_be_short: bool = False) -> list[why.Reason]:
        """Why a move is refused, as far as the seat can tell, even if its words are cut short."""
        return why.why(self._machine, seat, text, may_be_short)

    def previews(self, answers: Sequence[Value], seat: int | None) -> list[Preview]:
        """What each of these answers would cost and do, in the game's words."""
        return list(map(previews.Previewer(self._machine, seat).preview, answers))

    def prelude_value(self, name: str, seat: int | None) -> Value:
        """Of a def of the prelude that takes nothing. Raises Hidden if the seat cannot tell."""
        return previews.prelude_value(self._machine, seat, name)

    def evident_moves(self, onlooker: int) -> EvidentMoves:
        """How much of the question another seat could work out."""
        return previews.evident_moves(self._machine, onlooker)

    def derive(self, snippet: model.Snippet, seat: int | None) -> derivations.Derivation:
        """How a typed expression's value comes about. Raises Hidden if the seat cannot tell."""
        return derivations.of_snippet(self._machine, seat, snippet)

    def derive_call(
        self, definition: model.Def, arguments: Items, seat: int | None
    ) -> derivations.Use:
        """The same for one call of a def."""
        return derivations.of_call(self._machine, seat, definition, arguments)
