"""Tells the story of a saved game or a finding, all at once or a move at a time."""

from __future__ import annotations

from ruledeck.check import check_files, game_file, identity
from ruledeck.engine import log, saves
from ruledeck.engine.game import Game
from ruledeck.engine.menu import folded
from ruledeck.engine.records import Playthrough
from ruledeck.engine.state import State
from ruledeck.errors import RuledeckError, RuleError, UsageError
from ruledeck.ui.terminal.display import Display
from ruledeck.ui.terminal.keyboard import Keyboard
from ruledeck.ui.terminal.openings import Trace, find_test, through_test
from ruledeck.ui.terminal.screen import DIM, TROUBLE, Screen

_KEYS = "Enter or `next`: on. `back`: back. A number: to that move. `end`. `quit`."


class Replay:
    """`seat` is whose knowledge it is told from; None for everything."""

    def __init__(
        self, screen: Screen, path: str, test: str | None, seat: str | None, trace: bool
    ) -> None:
        self.screen, self.display = screen, Display(screen)
        self.display.tracing = "hooks" if trace else ""
        self.played, self.failure = _opened(path, test, Trace() if trace else None)
        seats = self.played.state.game.seats
        names = [folded(name) for name in seats]
        if seat is not None and folded(seat) not in names:
            raise UsageError(f"nobody is called `{seat}`; the seats are {', '.join(seats)}")
        self.seat = None if seat is None else names.index(folded(seat))

    def tell(self) -> None:
        state = self.played.state
        self.screen.show(self.screen.rule(state.game.title, "━"))
        self.display.story(state.log(self.seat), declines=True)
        if not self.played.wreck:
            self._table(state)
        self._ending()

    def step_through(self, keyboard: Keyboard) -> None:
        positions = self.played.positions
        # Each stop is the last position before the next move, so a test's set-up is one stop.
        stops = list({p.state.moves_made: index for index, p in enumerate(positions)}.values())
        at, shown = 0, -1
        self.screen.say(_KEYS, DIM)
        while True:
            if at != shown:
                since = positions[stops[at - 1]].state.events if at else ()
                self._table(positions[stops[at]].state)
                events = log.read(positions[stops[at]].state, self.seat, since)
                self.screen.show(self.screen.rule(f"Move {at} of {len(stops) - 1}"))
                self.display.story(events, declines=True)
                if at == len(stops) - 1:
                    self._ending()
            shown = at
            try:
                word = keyboard.read("replay").casefold()
            except (EOFError, KeyboardInterrupt):
                return
            targets = {"next": at + 1, "back": at - 1, "end": len(stops) - 1, "quit": None}
            wanted = next((to for name, to in targets.items() if name.startswith(word)), at)
            if wanted is None or (not word and at == len(stops) - 1):
                return
            if word.isascii() and word.isdigit():
                wanted = int(word[:9])
            at = max(0, min(wanted, len(stops) - 1))
            if at == shown:
                self.screen.say(_KEYS, DIM)

    def _table(self, state: State) -> None:
        try:
            view = state.view(self.seat)
        except RuleError as error:
            self.screen.say(f"The table cannot be drawn: {error.message}", TROUBLE)
        else:
            self.display.table(view, state.game.title, [""] * len(view.players), False, False)

    def _ending(self) -> None:
        state, failed = self.played.state, self.played.failed
        if failed and failed.kind == "move":
            is_own = self.seat in (None, failed.seat)
            self.screen.say(f"Then {f'`{failed.text}`' if is_own else 'a move'} fails:", "bold red")
        if wreck := self.played.wreck:
            self.display.story(log.read(wreck, self.seat, state.events), declines=True)
            self._table(wreck)
        if self.failure:
            self.screen.say("The failure:", "bold red")
            self.screen.verbatim(str(self.failure))
        elif state.result:
            self.display.result(state)
        elif state.question:
            self.screen.say(f"The game is unfinished: {state.game.seats[state.player]} is to move.")


def _opened(
    path: str, name: str | None, tracer: Trace | None
) -> tuple[Playthrough, RuledeckError | None]:
    if path.lower().endswith(".rules") and not saves.is_saved_game(path):
        game = Game(check_files([game_file(path)]), fused=False, tracer=tracer)
        own = [t for t in game.rules.tests if identity(t.span.source.name) == identity(path)]
        if not (own or name):
            raise UsageError(f"`{path}` has no test of its own; name one with --test")
        return through_test(game, find_test(game, name) if name else own[-1])
    if name:
        raise UsageError("--test is for a .rules file, and this is a saved game")
    played = saves.resume(saves.read(path), path, log=True, fused=False, tracer=tracer)
    if failed := played.failed:
        try:
            played.take(failed, "adapted")
        except RuledeckError as error:
            return played, error
    return played, None
