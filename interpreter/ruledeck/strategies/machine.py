"""A Hypothesis state machine that drives any game through all that a player or a host can do.

Its arguments are plain data, so a failing example is a script that plays the game again. Each rule
holds one operation against another way to the same position: an undo against a replay from the
seed, and a clone or a restored game against the original as both play on.

No rule has a precondition, so when the shrinker deletes a step, the later ones keep their meaning.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from ruledeck import engine
from ruledeck.engine import Game, Inspector, State
from ruledeck.errors import IllegalMove, InternalError, RuleError, UsageError
from ruledeck.limits import MAX_MOVES, PLAYERS
from ruledeck.session import HUMAN, Session
from ruledeck.session.seats import Seats
from ruledeck.source.files import File
from ruledeck.strategies.moves import KEYS, SEEDS, drawn_keys, picked_texts
from ruledeck.strategies.tables import Table, Tables
from ruledeck.testing import checks
from ruledeck.testing.repeats import RepeatWatch

_REPEATED = (20, 400)  # moves in one `repeat`
_MOST_UNDONE = 8
# In one game, since each of these steps plays all its moves again.
_MOST_USES = {"save": 2, "resample": 6, "undo": 6}
_NO_MOVE = "no such move"
_KEY_OR_TEXT = KEYS | st.text(max_size=8)
# As for `drawn_keys`.
_OPENING_LENGTHS = (4, 32, 128)
_STEP_LENGTHS = (8, 32)
_LAP_LENGTHS = (3,)


@st.composite
def _tables(draw: st.DrawFn) -> Table:
    machine: GameMachine = draw(st.runner())
    return draw(machine.tables().strategy)


_TABLE = st.shared(_tables())
_SEED = st.shared(SEEDS)


@st.composite
def _openings(draw: st.DrawFn) -> list[str]:
    """Hypothesis turns rules off at random, so without these many games would have no move."""
    machine: GameMachine = draw(st.runner())
    game, seed = machine.tables().game(draw(_TABLE)), draw(_SEED)
    keys = drawn_keys(draw, _OPENING_LENGTHS, machine.max_moves)
    try:
        return picked_texts(game.start(seed, invariants=True), keys)
    except (RuleError, InternalError):  # `start` will meet it again
        return []


@st.composite
def _moves(draw: st.DrawFn, lengths: Sequence[int]) -> list[str]:
    machine: GameMachine = draw(st.runner())
    left = machine.max_moves - len(machine.moves)
    return picked_texts(machine.state, drawn_keys(draw, lengths, left))


@st.composite
def _seats(draw: st.DrawFn) -> int:
    machine: GameMachine = draw(st.runner())
    return draw(st.integers(0, PLAYERS - 1)) % machine.state.game.players


@st.composite
def _illegal_moves(draw: st.DrawFn) -> str:
    """One that a requirement refuses, one that was legal earlier, or any text."""
    machine: GameMachine = draw(st.runner())
    state, drawn = machine.state, draw(_KEY_OR_TEXT)
    if isinstance(drawn, str):
        tried = [drawn]
    else:
        tried = [*Inspector(state).illegal_moves(), *dict.fromkeys(machine.moves)]
    refused = [text for text in tried if state.index_of(text) is None] or [_NO_MOVE]
    return refused[0 if isinstance(drawn, str) else drawn % len(refused)]


class GameMachine(RuleBasedStateMachine):
    """Subclass it and set `game`. The next three attributes are as for `setups`.

    A subclass's own rules and invariants read `state` and `moves`, and move by `apply`.
    """

    game: ClassVar[Game | File]
    players: ClassVar[bool] = True
    options: ClassVar[bool | Collection[str]] = True
    house_rules: ClassVar[Iterable[File]] = ()
    max_moves: ClassVar[int] = MAX_MOVES

    state: State
    moves: list[str]  # the texts of all so far

    _tables: ClassVar[Tables]
    _copies: dict[str, State]  # of this position, by what they are; the next moves test them
    # Drawing views is most of the cost, and many steps make no move. So these keep, with the count
    # of moves made, what `state` last showed and when its table was last checked.
    _seen: tuple[int, dict[str, object]] | None
    _checked_at: int | None

    def __init_subclass__(cls) -> None:
        """Hypothesis's `explain` would slowly trace the interpreter, and not the rules."""
        super().__init_subclass__()
        usual = cls.TestCase.settings
        phases = [phase for phase in usual.phases if phase is not Phase.explain]
        cls.TestCase.settings = settings(usual, phases=phases)

    @classmethod
    def tables(cls) -> Tables:
        if "_tables" not in vars(cls):
            if not hasattr(cls, "game"):
                raise UsageError(f'{cls.__name__} needs a game: write `game = "hearts"` in it')
            cls._tables = Tables(cls.game, cls.players, cls.options, cls.house_rules)
        return cls._tables

    @initialize(table=_TABLE, seed=_SEED, moves=_openings())
    def start(self, table: Table, seed: int, moves: Sequence[str]) -> None:
        self._game = self.tables().game(table)
        self._seed = seed
        self._uses_left = dict(_MOST_USES)
        self.moves = []
        self._follow(self._replayed())
        self.apply(moves)

    @rule(moves=_moves(_STEP_LENGTHS))
    def apply(self, moves: Sequence[str]) -> None:
        """Makes the moves, and then makes them in each copy that is waiting."""
        if not moves:
            return
        copies, self._copies = self._copies, {}
        before = self._last_seen() if copies else {}
        for text in moves:
            self._move(text)
        for name, copy in copies.items():
            _expect_same(before, _observed(copy), f"moves made elsewhere changed, in {name},")
            for text in moves:
                copy.apply(text)
            _expect_same(self._see(), _observed(copy), f"{name} played on to differ in")

    @rule(moves=_moves(_LAP_LENGTHS), at_most=st.sampled_from(_REPEATED))
    def repeat(self, moves: Sequence[str], at_most: int) -> None:
        """Goes round a few moves for as long as they are legal, which chance seldom would."""
        left = max(0, self.max_moves - len(self.moves))
        for text in islice(cycle(moves), min(at_most, left)):
            if self.state.index_of(text) is None:
                return
            self.apply([text])

    @rule(move=_illegal_moves())
    def try_illegal(self, move: str) -> None:
        """It is refused with a reason, and changes nothing."""
        before = self._last_seen()
        try:
            self.state.apply(move)
        except IllegalMove as refusal:
            assert str(refusal), f"`{move}` is refused without a reason"
        else:
            raise AssertionError(f"`{move}` is not on offer, and was played")
        _expect_same(before, self._see(), "a refused move changed")

    @rule()
    def clone(self) -> None:
        if "a clone" not in self._copies:
            self._keep_copy("a clone", self.state.clone())

    @rule(name=st.sampled_from(["game.json", "game.json.gz"]))
    def save_and_restore(self, name: str) -> None:
        """The restored game runs on the tree walk, so this tests the optimiser too."""
        if not self._take_use("save"):
            return
        with TemporaryDirectory() as folder:
            path = Path(folder, name)
            self.state.save(path)
            restored = engine.resume(engine.saves.read(path), path, log=True, optimize=False)
        self._keep_copy("a restored game", restored.detached())

    @rule(seat=_seats(), seed=SEEDS)
    def resample(self, seat: int, seed: int) -> None:
        """The seat is shown no secret, and cannot tell a sample from the game."""
        if not (self.state.move_count and self._take_use("resample")):
            return
        before = self._last_seen()
        checks.expect_no_leak_to(self.state, seat, [seed])
        sample = self.state.resample(seat, seed)
        checks.count_pieces(sample)
        _expect_same(_observed(self.state, seat), _observed(sample, seat), "a sample differs in")
        _expect_same(before, self._see(), "resampling changed")

    @rule(moves=st.integers(1, _MOST_UNDONE))
    def undo(self, moves: int) -> None:
        """Takes moves back as a player at the table does, and plays on from there."""
        if not (self.moves and self._take_use("undo")):
            return
        played = engine.Playthrough(self._game, self._seed, invariants=True, log=True)
        session = Session(played, Seats([HUMAN], self._game))
        session.advance()
        for text in self.moves:
            session.play(session.state.player, text)
        _expect_same(self._last_seen(), _observed(session.state), "a hosted game differs in")
        for _ in self.moves[-moves:]:
            session.undo()
        del self.moves[-moves:]
        _expect_same(_observed(self._replayed()), _observed(session.state), "undo did not restore")
        self._follow(session.state.clone())

    @invariant()
    def check_table(self) -> None:
        """Every piece is in one zone, and the mover's view can be drawn and has no leak."""
        checks.count_pieces(self.state)
        if self._checked_at == self.state.moves_made:
            return
        self._checked_at = self.state.moves_made
        checks.show_everything(self.state, seats=())
        checks.expect_no_leak_to(self.state, self.state.player, [len(self.moves)])

    def _see(self) -> dict[str, object]:
        self._seen = self.state.moves_made, _observed(self.state)
        return self._seen[1]

    def _last_seen(self) -> dict[str, object]:
        is_current = self._seen and self._seen[0] == self.state.moves_made
        return self._seen[1] if self._seen and is_current else self._see()

    def _take_use(self, step: str) -> bool:
        self._uses_left[step] -= 1
        return self._uses_left[step] >= 0

    def _move(self, text: str) -> None:
        """The engine checks the game's invariants, and this looks for endless play."""
        index = self.state.index_of(text)
        if index is not None:
            self._watch.answered(index)
            self.moves.append(text)
        self.state.apply(text)
        if self.state.move_count and (lap := self._watch.see()):
            if lap.is_endless(self.state):
                raise RuleError(lap.message, lap.culprit[1])
            self._watch.mute(lap)

    def _replayed(self) -> State:
        state = self._game.start(self._seed, log=True, invariants=True)
        for text in self.moves:
            state.apply(text)
        return state

    def _follow(self, state: State) -> None:
        self.state = state
        self._copies = {}
        self._seen = self._checked_at = None
        self._watch = RepeatWatch(state)
        if state.move_count:
            self._watch.see()

    def _keep_copy(self, name: str, copy: State) -> None:
        _expect_same(self._see(), _observed(copy), f"{name} differs in")
        self._copies[name] = copy


def _observed(state: State, seat: int | None = None) -> dict[str, object]:
    """All that a seat is shown, by a name for each part. With None, the mover's and the whole."""
    parts: dict[str, object] = {"who is asked": state.player, "the result": state.result}
    if seat in (None, state.player):
        parts["the legal moves"] = [str(move) for move in state.moves()]
    for viewer in [None, state.player] if seat is None else [seat]:
        whose = "the full" if viewer is None else f"{state.game.seats[viewer]}'s"
        parts[f"{whose} view"] = state.view(viewer)
        parts[f"{whose} events"] = state.events(viewer)
    return parts


def _expect_same(wanted: dict[str, object], found: dict[str, object], problem: str) -> None:
    for part, value in wanted.items():
        if found.get(part) != value:
            raise AssertionError(f"{problem} {part}")
