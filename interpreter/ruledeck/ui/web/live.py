"""A game being played at the table: people's requests, the bots' turns and the clock.

All of it runs on the server's one event loop, so the session needs no lock. Each change is on the
disk before any browser hears of it.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import evolve

from ruledeck.engine import State
from ruledeck.errors import IllegalMove, InternalError, RuledeckError, RuleError, UsageError
from ruledeck.session import BotTurn, Decision, Session, Setup, StaleMove, Stop, decline_move
from ruledeck.ui.web.consent import Change, Request
from ruledeck.ui.web.drawing import questions, scenes
from ruledeck.ui.web.drawing.layout import Layout
from ruledeck.ui.web.drawing.scenes import Scene
from ruledeck.ui.web.drawing.sight import Sight, Viewer, seat_of
from ruledeck.ui.web.store import Store
from ruledeck.ui.web.thinker import Thinker

POLL_SECONDS = 20  # the longest that a browser's request for news is held
_CLOCK_TICK_SECONDS = 0.25
_ABSENT_AFTER_SECONDS = 5  # with no request open, a seat's clock stops


class LiveTable:
    """`pace` is the least time between a bot's moves. `tell` prints a line for the host."""

    def __init__(
        self,
        session: Session,
        setup: Setup,
        store: Store,
        thinker: Thinker,
        pace: float,
        tell: Callable[[str], None],
    ) -> None:
        self.session = session
        self.store = store
        self.tell = tell
        self._setup = setup
        self._thinker = thinker
        self._pace = pace
        self._position = 0
        self._revision = 0
        self._scenes: dict[Viewer, tuple[Scene, Layout]] = {}  # of this position
        self._news = asyncio.Event()
        self._turn: asyncio.Task[None] | None = None  # a bot's search, or a running clock
        self._hint: asyncio.Task[Decision] | None = None
        self._copy: Path | None = None  # where this position was saved on request
        self._request: Request | None = None
        self._failure: RuleError | None = None
        self._notice = ""
        self._present_until: dict[Viewer, float] = {}
        self._is_closed = False

    def open(self) -> None:
        """Call it on the event loop."""
        self.session.seats.skipping -= set(self.store.links.always_asked)
        if len(self.session.seats.humans) < len(self.session.seats.kinds):
            self._thinker.prepare(self.session.state.game)
        self._go_on()

    def close(self) -> None:
        self._is_closed = True
        self._stop_thinking()
        self._thinker.close()
        self._news.set()

    # What viewers see

    @property
    def position(self) -> str:
        return f"{self.store.links.starts}.{self._position}"

    @property
    def revision(self) -> str:
        return f"{self.store.links.starts}.{self._revision}"

    @property
    def states(self) -> list[State]:
        """The game before the first move and after each."""
        positions = self.session.history.played.positions
        return list({each.state.moves_made: each.state for each in positions}.values())

    async def has_news(self, viewer: Viewer, after: str, waits: bool) -> bool:
        """Whether the table has changed since that revision, or does so while this waits."""
        is_new = viewer not in self._present_until
        self._present_until[viewer] = time.monotonic() + POLL_SECONDS * waits
        if is_new and seat_of(viewer) is not None:
            self._publish()
        if waits and after == self.revision and not self._is_closed:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), POLL_SECONDS)
        self._present_until[viewer] = time.monotonic()
        return after != self.revision

    def scene(self, viewer: Viewer) -> Scene:
        session, seat = self.session, seat_of(viewer)
        scene, _ = self._drawn(viewer)
        names = session.state.game.seats
        failure = self._failure and scenes.failure_text(session.state, viewer, self._failure)
        return evolve(
            scene,
            position=self.position,
            revision=self.revision,
            sitters=self._sitters(viewer),
            status=self._status(),
            notice=self._notice,
            failure=failure or scene.failure,
            proposal=self._request.seen_by(seat, names) if self._request else None,
            can_undo=seat is not None and session.can_undo(seat),
            is_auto=seat in session.seats.skipping,
            seconds_left=session.seconds_left if scene.question else None,
        )

    def log(self, viewer: Viewer, move: int) -> scenes.Log:
        self._require_nothing_concealed_since(move, viewer)
        return scenes.log(Sight(self.states[move], viewer))

    def past(self, viewer: Viewer, move: int) -> Scene:
        self._require_nothing_concealed_since(move, viewer)
        scene, _ = scenes.scene_at(self.states, move, viewer)
        return evolve(scene, position=f"move {move}", sitters=self._sitters(viewer))

    def _require_nothing_concealed_since(self, move: int, viewer: Viewer) -> None:
        """Looking back would spoil a game of memory."""
        state = self.session.state
        if not state.over and Sight(state, viewer).has_lost_sight_since(self.states[move]):
            raise UsageError("cards have since been hidden, so that part waits for the game's end")

    def _drawn(self, viewer: Viewer) -> tuple[Scene, Layout]:
        if viewer not in self._scenes:
            state, states = self.session.state, self.states
            is_asked = state.move_count > 0 and viewer == state.player
            scene, layout = scenes.scene_at(states, len(states) - 1, viewer, is_asked)
            if is_asked:
                asked = questions.question(state, layout, self.session.declines_for_turn)
                scene = evolve(scene, question=asked)
            self._scenes[viewer] = scene, layout
        return self._scenes[viewer]

    def _sitters(self, viewer: Viewer) -> tuple[str, ...]:
        seats = self.session.seats

        def sitter(seat: int) -> str:
            if seat not in seats.humans:
                return f"{seats.kinds[seat]} bot"
            if seat == viewer:
                return "you"
            return "" if seat in self._present_until else "not here yet"

        return tuple(map(sitter, range(len(seats.kinds))))

    def _status(self) -> str:
        state = self.session.state
        if not state.move_count:
            return "Nobody is asked."
        name = state.game.seats[state.player]
        if state.player in self.session.seats.humans:
            return f"Waiting for {name}…"
        return "The game has stopped." if self.session.is_halted else f"{name} is thinking…"

    # What people ask. Each raises IllegalMove or UsageError with a reason that the seat may know.

    def play(self, seat: int, move: str, position: str, once: bool = False) -> None:
        self._require_turn(seat, position)
        try:
            self.session.play(seat, move, once=once)
        except RuleError as error:
            self._report_failure()
            raise IllegalMove(scenes.failure_text(self.session.state, seat, error)) from None
        self._go_on()

    def why_not(
        self, seat: int, position: str, target: str, beginnings: Sequence[str]
    ) -> list[questions.Reason]:
        self._require_turn(seat, position)
        _, layout = self._drawn(seat)
        return questions.why_not(self.session.state, layout, target, beginnings)

    async def hint(self, seat: int, position: str) -> Decision:
        self._require_turn(seat, position)
        self._hint = self._hint or asyncio.create_task(self._thinker.think(self.session.hint(seat)))
        search = self._hint
        await asyncio.wait([search])
        self._require_turn(seat, position)
        if search.cancelled() or isinstance(search.result().move, RuleError):
            raise UsageError("there is no hint: the search for one failed")
        return search.result()

    def propose(self, seat: int, change: Change, position: str) -> None:
        self._require_position(position)
        if change is Change.UNDO and not self.session.can_undo(seat):
            raise UsageError("you have no move to take back")
        if change is Change.REMATCH and not self.session.state.over:
            raise UsageError("this game is not over")
        if self._request is None:
            self._request = Request(change, seat, set(self.session.seats.humans))
        elif self._request.change is not change or change is Change.UNDO:
            raise UsageError("another request is waiting for an answer")
        self.consent(seat, agrees=True)

    def consent(self, seat: int, agrees: bool) -> None:
        request = self._request
        if request is None:
            raise UsageError("nothing is waiting for your answer")
        name = self.session.state.game.seats[seat]
        request.undecided.discard(seat)
        self._notice = ""
        if not agrees:
            self._request = None
            self._notice = "" if seat == request.seat else f"{name} refused the {request.change}."
        elif not request.undecided:
            self._carry_out(request)
            return
        self._publish()

    def _carry_out(self, request: Request) -> None:
        session = self.session
        if request.change is Change.UNDO:
            session.undo(request.seat)
            self._go_on(f"{session.state.game.seats[request.seat]} took back a move.")
            return
        self.save_copy()
        self.session = evolve(self._setup, seats=session.seats.kinds).new(session.state.game, None)
        self.session.seats.skipping &= session.seats.skipping
        self._go_on()

    def set_auto(self, seat: int, is_on: bool) -> None:
        seats = self.session.seats
        if is_on:
            seats.skipping.add(seat)
        else:
            seats.skipping.discard(seat)
        self.store.links.always_asked = sorted(set(seats.humans) - seats.skipping)
        self.store.write_links()
        self._scenes.pop(seat, None)
        self._publish()

    def save_copy(self) -> Path:
        if self._copy is None:
            self._copy = self.store.write_copy(self.session)
            self.tell(f"Saved as {self._copy}")
        return self._copy

    def _require_position(self, position: str) -> None:
        if position != self.position:
            raise StaleMove("the game has moved on since that was chosen")

    def _require_turn(self, seat: int, position: str) -> None:
        state = self.session.state
        self._require_position(position)
        if state.move_count and seat != state.player:
            raise IllegalMove(f"it is {state.game.seats[state.player]}'s move")
        self.session.own_moves(seat)

    # What the host does

    def replace(self, session: Session, notice: str) -> None:
        """Carries on with the same game under edited rules."""
        self.session = session
        self._go_on(notice)

    def announce(self, notice: str) -> None:
        self._notice = notice
        self._publish()

    # The turn loop

    def _go_on(self, notice: str = "", step: Callable[[], object] = lambda: None) -> None:
        """Takes the step, makes the automatic moves, saves, and tells the browsers."""
        self._stop_thinking()
        self._notice = notice
        self._failure = None
        self._request = None
        self._copy = None
        outcome: BotTurn | Stop = Stop.HALTED
        try:
            step()
            outcome = self._advance()
        except RuleError as error:
            self._failure = error
            self._report_failure()
        except InternalError as error:
            self._halt(error)
        if outcome is Stop.MOVE_LIMIT:
            self._notice = f"Unfinished after {self.session.max_moves:,} moves in a row by bots."
        self._save()
        self._position += 1
        self._scenes = {}
        self._publish()
        if isinstance(outcome, BotTurn):
            self._turn = asyncio.create_task(self._play_bot(outcome))
        elif outcome is Stop.WAITING and self.session.seconds_left is not None:
            self._turn = asyncio.create_task(self._run_clock())

    def _advance(self) -> BotTurn | Stop:
        """A bot that can only decline does so at once, which spares the table a flicker."""
        session = self.session
        while isinstance(turn := session.advance(), BotTurn):
            move = decline_move(session.state)
            if move is None or session.state.move_count > 1:
                break
            session.accept(Decision(turn.version, str(move), 0))
        return turn

    async def _play_bot(self, turn: BotTurn) -> None:
        started = time.monotonic()
        try:
            decision = await self._thinker.think(turn)
        except (RuledeckError, InternalError) as error:
            self._halt(error)
            self._publish()
            return
        await asyncio.sleep(started + self._pace - time.monotonic())
        self._turn = None
        self._go_on(step=lambda: self.session.accept(decision))

    async def _run_clock(self) -> None:
        """It runs only while its player's browser is there, so a lost connection costs little."""
        session = self.session
        while (session.seconds_left or 0) > 0:
            started = time.monotonic()
            await asyncio.sleep(_CLOCK_TICK_SECONDS)
            present_until = self._present_until.get(session.state.player)
            if present_until is not None and started < present_until + _ABSENT_AFTER_SECONDS:
                session.spend(time.monotonic() - started)
        self._turn = None
        self._go_on("Time is up.", session.time_out)

    def _halt(self, error: Exception) -> None:
        self.session.is_halted = True
        self.tell(f"error: {error}")
        self._notice = "The game cannot go on from here. The host's terminal says why."

    def _stop_thinking(self) -> None:
        for task in filter(None, (self._turn, self._hint)):
            task.cancel()
        self._turn = None
        self._hint = None

    def _save(self) -> None:
        try:
            self.store.write(self.session)
        except UsageError as error:
            self.tell(f"error: {error}")
            self._notice = "The game could not be saved. The host's terminal says why."

    def _report_failure(self) -> None:
        """The host may be a player, so the failure's values are left for `replay` to show."""
        with suppress(UsageError):
            path = self.store.write_copy(self.session)
            self.tell(f"The rules have failed. To see how: ruledeck replay {path}")

    def _publish(self) -> None:
        self._revision += 1
        self._news.set()
        self._news = asyncio.Event()
