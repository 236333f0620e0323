"""The REPL's commands. A legal move of the same spelling comes first, unless `/` is typed."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from attrs import frozen

from ruledeck.engine import snippets
from ruledeck.engine.failures import reading
from ruledeck.engine.menu import Move, folded
from ruledeck.engine.records import Step
from ruledeck.engine.refusals import usage
from ruledeck.engine.values import Zone
from ruledeck.errors import CheckError, RuleError, UsageError
from ruledeck.source import nearest
from ruledeck.source.text import counted
from ruledeck.ui.terminal import choices, explaining, reference, scripting
from ruledeck.ui.terminal.screen import BOLD, DIM, LABEL, TROUBLE, text
from ruledeck.ui.terminal.table import contents

if TYPE_CHECKING:
    from ruledeck.ui.terminal.loop import Repl

Run = Callable[["Repl", str], None]
_ALIASES = {"?": "help", "exit": "quit", "cards": "card", "look": "table"}
_SAVED = (".json", ".gz")
_MOST_COMPLETIONS = 200


@frozen
class Command:
    usage: str
    about: str
    run: Run
    for_authors: bool


COMMANDS: dict[str, Command] = {}


class NotAnExpression(Exception):
    """A line that was tried as an expression looks more like a mistyped move."""


def command(form: str, for_authors: bool = False) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        COMMANDS[form.split()[0]] = Command(form, run.__doc__ or "", run, for_authors)
        return run

    return register


def find(repl: Repl, line: str) -> Callable[[], None] | None:
    word, _, rest = line.removeprefix("/").partition(" ")
    name, rest = _ALIASES.get(word.casefold(), word.casefold()), rest.strip()
    found = COMMANDS.get(name)
    if found is None or (not line.startswith("/") and _is_move(repl, name, line, rest)):
        return None
    if found.for_authors and not repl.setup.debug:
        raise UsageError(f"`{name}` is for authors: start the game with --debug")
    if rest and " " not in found.usage:
        raise UsageError(f"`{name}` takes nothing after it")
    return partial(found.run, repl, rest)


def _is_move(repl: Repl, name: str, line: str, rest: str) -> bool:
    """Where the game has an action of a command's name, what follows it decides."""
    if not repl.names_action(line) or name not in reference.actions(repl.session.state):
        return False
    if name in ("load", "save"):
        return not (rest.endswith((*_SAVED, ".rules")) or os.path.isfile(_path(rest)))
    return bool(choices.meant(repl.moves, line)) if rest else False


def hint(line: str) -> str:
    near = nearest(line.split()[0], COMMANDS)
    return f"\nFor the command, type `{near}`." if near else ""


def completions(repl: Repl, typed: str) -> list[str]:
    word, space, rest = typed.removeprefix("/").partition(" ")
    lead, state = typed[: len(typed) - len(rest if space else word)], repl.session.state
    if not space:
        options = [name for name, c in COMMANDS.items() if repl.setup.debug or not c.for_authors]
        return [lead + name for name in options if name.startswith(word.casefold())]
    sources: dict[str, Callable[[], list[str]]] = {
        "card": lambda: reference.card_names(state, repl.seat),
        "help": lambda: [action.name for action in reference.actions(state).values()],
        "why": lambda: [action.name for action in reference.actions(state).values()],
        "moves": lambda: choices.completions(repl.moves, rest),
        "explain": lambda: [value.name for value in reference.values(state)],
        "auto": lambda: ["forced", "all", "off"],
        "load": lambda: _files(rest),
        "save": lambda: _files(rest),
    }
    options = sources.get(word.casefold(), list)()
    return [lead + o for o in options if folded(o).startswith(folded(rest))][:_MOST_COMPLETIONS]


def _files(typed: str) -> list[str]:
    folder = os.path.dirname(typed)
    try:
        entries = list(os.scandir(_path(folder) or "."))
    except (OSError, ValueError):
        return []
    names = (e.name + "/" * e.is_dir() for e in entries if e.is_dir() or e.name.endswith(_SAVED))
    return sorted(os.path.join(folder, name) for name in names if not name.startswith("."))


def _path(typed: str) -> str:
    is_quoted = len(typed) > 1 and typed[0] == typed[-1] and typed[0] in "'\""
    return os.path.expanduser((typed[1:-1] if is_quoted else typed).replace("\0", ""))


def for_shell(path: str) -> str:
    return path if os.name == "nt" else shlex.quote(path)


def _times(rest: str, usual: int) -> int:
    if rest and not (rest.isascii() and rest.isdigit() and len(rest) < 10 and int(rest)):
        raise UsageError(f"`{rest}` is not a number from 1 up")
    return int(rest or usual)


def _own_moves(repl: Repl) -> list[Move]:
    if not repl.moves:
        raise UsageError("the game is over" if repl.session.state.over else "it is not your move")
    return repl.moves


@command("help [ACTION]")
def _help(repl: Repl, rest: str) -> None:
    """This list; or what an action does. `help actions` describes them all."""
    screen, actions = repl.screen, reference.actions(repl.session.state)
    shown = [c for c in COMMANDS.values() if repl.setup.debug or not c.for_authors]
    wanted = [a for name, a in actions.items() if rest == "actions" or name == folded(rest)]
    if rest:
        shown = [c for c in shown if c.usage.split()[0] == rest.casefold()]
        wanted = wanted or [a for name, a in actions.items() if name.startswith(folded(rest))]
        if not (shown or wanted):
            raise UsageError(f"there is no action or command called `{rest}`; try `help actions`")
    else:
        screen.say(
            "Make a move by its number or its words, in any letter case. Each word may be cut "
            "short, and Tab completes it. Part of a move narrows the list, and commas "
            "separate several moves."
        )
    rows = [(text(f"  {c.usage}", LABEL), c.about) for c in shown]
    rows += [(text(f"  {usage(a)}", BOLD), reference.description(a)) for a in wanted]
    screen.show(screen.described(rows))
    if not rest and (clashes := [name for name in COMMANDS if name in actions]):
        screen.say(f"`{clashes[0]}` is also a move here; `/{clashes[0]}` is always the command.")


@command("moves [WORDS]")
def _moves(repl: Repl, rest: str) -> None:
    """Every legal move, or those that begin so."""
    moves = choices.meant(_own_moves(repl), rest) if rest else _own_moves(repl)
    if not moves:
        raise UsageError(f"no legal move begins `{rest}`; `why {rest}` gives the reason")
    repl.offer(choices.listing(moves, whole=True), whole=True)


@command("back")
def _back(repl: Repl, _: str) -> None:
    """Leave a narrowed list of moves."""
    repl.offer(choices.listing(_own_moves(repl)))


@command("table [ZONE|all]")
def _table(repl: Repl, rest: str) -> None:
    """Draw the table again; or list a long pile, or everything, in full."""
    if rest.casefold() in ("", "all"):
        repl.draw(again=True, whole=bool(rest))
        return repl.offer(choices.listing(repl.moves))
    view = repl.session.state.view(repl.seat)
    zones = [(zone.title, zone) for zone in view.zones]
    zones += [(f"{p.name}'s {zone.title}", zone) for p in view.players for zone in p.zones]
    found = [(title, zone) for title, zone in zones if folded(rest) in folded(title)]
    if not found:
        raise UsageError(f"there is no zone called `{rest}`; `table all` shows them all")
    for title, zone in found:
        items = contents(zone, whole=True) or [text("empty", DIM)]
        repl.screen.show(repl.screen.flow(text(f"{title}  ", LABEL), items, ", "))
    return None


@command("card [NAME]")
def _card(repl: Repl, rest: str) -> None:
    """What a card does, by name or square; with no name, the cards in your hand."""
    repl.screen.show(reference.cards(repl.screen, repl.session.state, repl.seat, rest))


@command("log [LINES]")
def _log(repl: Repl, rest: str) -> None:
    """The whole story so far, or its last lines."""
    lines = repl.display.narrated(repl.session.state.log(repl.seat), declines=True)
    repl.screen.show(lines[-_times(rest, len(lines)) :] or [text("Nothing has happened yet.")])


@command("why MOVE")
def _why(repl: Repl, rest: str) -> None:
    """Each requirement that a move fails, with its values and its line in the rules."""
    if not (rest or repl.last_refused):
        raise UsageError("say which move: `why MOVE`")
    typed, moves = repl.in_full(rest) if rest else repl.last_refused, _own_moves(repl)
    if found := choices.exactly(moves, typed) or repl.meant(typed):
        more = f", as {'is' if len(found) == 2 else 'are'} {len(found) - 1} more like it"
        repl.screen.say(f"`{found[0]}` is legal{more if len(found) > 1 else ''}.")
    else:
        repl.screen.say("\n".join(explaining.why(repl.session.state, repl.seat, typed)))


@command("explain [EXPR]")
def _explain(repl: Repl, rest: str) -> None:
    """A value and the effects that made it; alone, the values that you can ask about."""
    state, screen = repl.session.state, repl.screen
    if rest:
        return screen.say("\n".join(explaining.explanation(state, repl.seat, rest)))
    rows = []
    for value in reference.values(state):
        parameters = ", ".join(str(parameter.type).upper() for parameter in value.parameters)
        call = value.name + (parameters and f"({parameters})")
        rows.append((text(f"  {call}", LABEL), reference.description(value)))
    screen.show(screen.described(rows))
    return screen.say("Name a player or a card as the table does. Any expression will do too.", DIM)


@command("hint")
def _hint(repl: Repl, _: str) -> None:
    """The move that the mcts bot would make, knowing only what you know."""
    _own_moves(repl)
    repl.screen.say(f"Hint: {repl.session.bot_move('mcts')}")


@command("auto [all|off]")
def _auto(repl: Repl, rest: str) -> None:
    """Decline response windows unasked: those with no other move, or all of them."""
    mode = {"": "forced", "on": "forced"}.get(rest.casefold(), rest.casefold())
    effects = {
        "forced": "declines unasked when there is no other move",
        "all": "declines every response window unasked",
        "off": "is asked at every response window",
    }
    if mode not in effects or repl.viewer is None:
        raise UsageError("a player may type `auto`, `auto all` or `auto off`")
    repl.session.auto[repl.viewer] = mode  # type: ignore[assignment]
    repl.screen.say(f"{repl.session.state.game.seats[repl.viewer]} {effects[mode]}.")


def _travel(repl: Repl, rest: str, verb: str, go: Callable[[], Step | None]) -> None:
    count = 0
    while count < _times(rest, 1) and (step := go()):
        count, last = count + 1, step
    if not count:
        raise UsageError(f"there is nothing to {verb}")
    repl.is_halted = False
    repl.redraw()
    # In a shared game the move may be another player's secret.
    is_own = repl.seat is None or last.seat == repl.seat
    what = f"`{last.text}`" if count == 1 and is_own else counted(count, "move")
    repl.screen.say(f"{verb.capitalize()}ne: {what}.", DIM)


@command("undo [N]")
def _undo(repl: Repl, rest: str) -> None:
    """Take back the last move, with the bots' replies."""
    _travel(repl, rest, "undo", repl.session.undo)


@command("redo [N]")
def _redo(repl: Repl, rest: str) -> None:
    """Make it again."""
    _travel(repl, rest, "redo", repl.session.redo)


@command("save [FILE]")
def _save(repl: Repl, rest: str) -> None:
    """Save the game. With --debug, a FILE that ends in .rules is written as a test."""
    path = _path(rest)
    if path.endswith(".rules"):
        if not repl.setup.debug:
            raise UsageError("a game is saved as a test only with --debug; name a .json file")
        if not scripting.save_test(repl.session.played, path):
            repl.screen.say("The test does not reach this same position: look it over.", TROUBLE)
        return repl.screen.verbatim(f"Written. To run it: ruledeck test {for_shell(path)}")
    if path:
        repl.session.save(path)
    return repl.screen.verbatim(f"Saved as {path or repl.session.rescue()}")


@command("load FILE")
def _load(repl: Repl, rest: str) -> None:
    """Go on with a saved game."""
    if not rest:
        raise UsageError("say which saved game: `load FILE`")
    session = repl.setup.saved(_path(rest))
    if repl.session.state.moves_made:
        repl.keep()
    repl.adopt(session)


@command("quit")
def _quit(repl: Repl, _: str) -> None:
    """Leave. An unfinished game is saved."""
    repl.is_leaving = True


@command("eval LINE", for_authors=True)
def _eval(repl: Repl, rest: str) -> None:
    """Evaluate an expression or run a statement. `eval` is needed only if it reads as a move."""
    evaluate(repl, rest)


def evaluate(repl: Repl, line: str, guessing: bool = False) -> None:
    session, state = repl.session, repl.session.state.clone()
    try:
        snippet = state.game.checked.snippet(line, state.game.seats)
    except CheckError:
        if guessing and line.replace(" ", "").isalnum() and repl.moves:
            raise NotAnExpression from None
        raise
    failed = session.played.failed
    try:
        if snippet.is_pure:
            value = snippets.run_snippet(state, snippet)
            with reading(state.program, state.heap):
                shown = state.heap[value.at] if type(value) is Zone else value
                repl.screen.say(state.reader(None).text(shown))
        else:
            session.take(Step("run", text=line))
            repl.is_halted = False
    except RuleError as error:  # the author's own line, which has changed nothing
        session.played.failed = failed
        repl.screen.verbatim(str(error), TROUBLE)


@command("trace [all|off|WORD]", for_authors=True)
def _trace(repl: Repl, rest: str) -> None:
    """Show each hook in the story as it fires; or every call too; or lines that hold a word."""
    mode = rest.casefold()
    repl.display.tracing = {"": "hooks", "on": "hooks", "off": ""}.get(mode, mode)
    repl.screen.say(f"Tracing: {repl.display.tracing or 'off'}. It shows in the `log` too.", DIM)


@command("reload", for_authors=True)
def _reload(repl: Repl, _: str) -> None:
    """Read the rules again, and replay the game so far under them."""
    try:
        session, problem = repl.setup.reloaded(repl.session)
    except (CheckError, RuleError) as error:
        repl.screen.verbatim(str(error), TROUBLE)
        raise UsageError("the rules are not reloaded, and the game is as it was") from None
    if problem:
        repl.screen.verbatim(f"Stopped: {problem}", TROUBLE)
        repl.keep()
    repl.adopt(session)
    repl.is_halted = bool(problem)
    repl.has_failed = False
    repl.screen.say(f"Reloaded, and replayed {counted(session.state.moves_made, 'move')}.", DIM)
