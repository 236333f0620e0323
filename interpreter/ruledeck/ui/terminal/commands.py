"""The REPL's commands. A legal move of the same spelling comes first, unless `/` is typed."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial

from attrs import frozen
from rich.text import Text

from ruledeck.engine import Step, folded
from ruledeck.errors import CheckError, RuleError, UsageError
from ruledeck.session import (
    Auto,
    autosave,
    decline_move,
    description,
    evaluate,
    move_notes,
    reload,
    rulebook,
    save,
    save_test,
)
from ruledeck.source import nearest
from ruledeck.source.text import counted, for_shell
from ruledeck.tables import card_warnings
from ruledeck.ui.terminal import choices, explaining, guidance, reference
from ruledeck.ui.terminal.context import Context
from ruledeck.ui.terminal.display import Trace, TraceFilter
from ruledeck.ui.terminal.layout.fitting import Lines
from ruledeck.ui.terminal.layout.panels import Panels
from ruledeck.ui.terminal.layout.screen import DIM, LABEL, TROUBLE, text
from ruledeck.ui.terminal.layout.zones import contents
from ruledeck.ui.terminal.move_list import MoveList

Run = Callable[[Context, str], None]
_ALIASES = {"?": "help", "exit": "quit", "cards": "card", "look": "table"}
_SAVE_SUFFIXES = (".json", ".gz")
_MOST_COMPLETIONS = 200
_AUTO_EFFECTS = {
    Auto.FORCED: "declines unasked when there is no other move",
    Auto.ALL: "declines every response window unasked",
    Auto.OFF: "is asked at every response window",
}


@frozen
class Command:
    usage: str
    about: str
    run: Run
    for_authors: bool


COMMANDS: dict[str, Command] = {}


def command(form: str, for_authors: bool = False) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        COMMANDS[form.split()[0]] = Command(form, run.__doc__ or "", run, for_authors)
        return run

    return register


def find(context: Context, line: str) -> Callable[[], None] | None:
    word, _, rest = line.removeprefix("/").partition(" ")
    name, rest = _ALIASES.get(word.casefold(), word.casefold()), rest.strip()
    found = COMMANDS.get(name)
    if found is None or (not line.startswith("/") and _is_move(context, name, line, rest)):
        return None
    if found.for_authors and not context.setup.debug:
        raise UsageError(f"`{name}` is for authors: start the game with --debug")
    if rest and " " not in found.usage:
        raise UsageError(f"`{name}` takes nothing after it")
    return partial(found.run, context, rest)


def _is_move(context: Context, name: str, line: str, rest: str) -> bool:
    """Where the game has an action of a command's name, what follows it decides."""
    if not context.names_action(line) or name not in reference.actions(context.state):
        return False
    if name in ("load", "save"):
        return not (rest.endswith((*_SAVE_SUFFIXES, ".rules")) or os.path.isfile(_path(rest)))
    return bool(choices.meant(context.moves, line)) if rest else False


def suggestion(line: str) -> str:
    """A line that names the command which a mistyped one resembles, if any."""
    near = nearest(line.split()[0], COMMANDS)
    return f"\nFor the command, type `{near}`." if near else ""


def completions(context: Context, typed: str) -> list[str]:
    word, space, rest = typed.removeprefix("/").partition(" ")
    lead, state = typed[: len(typed) - len(rest if space else word)], context.state
    if not space:
        options = [name for name, c in COMMANDS.items() if context.setup.debug or not c.for_authors]
        return [lead + name for name in options if name.startswith(word.casefold())]
    sources: dict[str, Callable[[], list[str]]] = {
        "card": lambda: reference.card_names(state, context.seat),
        "help": lambda: ["rules", *guidance.TOPICS, *rulebook(state, context.seat).names],
        "why": lambda: [action.name for action in reference.actions(state).values()],
        "moves": lambda: choices.completions(context.moves, rest),
        "explain": lambda: [value.name for value in reference.values(state)],
        "auto": lambda: ["forced", "all", "turn", "off"],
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
    names = [f"{entry.name}/" if entry.is_dir() else entry.name for entry in entries]
    names = [name for name in names if name.endswith(("/", *_SAVE_SUFFIXES))]
    return sorted(os.path.join(folder, name) for name in names if not name.startswith("."))


def _path(typed: str) -> str:
    is_quoted = len(typed) > 1 and typed[0] == typed[-1] and typed[0] in "'\""
    return os.path.expanduser((typed[1:-1] if is_quoted else typed).replace("\0", ""))


def _count(rest: str, default: int) -> int:
    if rest and not (choices.is_number(rest) and int(rest)):
        raise UsageError(f"`{rest}` is not a number from 1 up")
    return int(rest or default)


@command("help [rules|TERM]")
def _help(context: Context, rest: str) -> None:
    """This list; the game's rules; or what an action, a card or one of the game's terms means."""
    screen = context.screen
    shown = [c for c in COMMANDS.values() if context.setup.debug or not c.for_authors]
    if rest:
        named = [c for c in shown if c.usage.split()[0] == rest.casefold()]
        about = guidance.look_up(screen, context.state, context.seat, rest, bool(named))
        return screen.show(_described(context, named) + about)
    screen.say(
        "Make a move by its number or its words, in any letter case. Each word may be cut "
        "short, and Tab completes it. Part of a move narrows the list, commas separate "
        "several moves, and a number after a move repeats it."
    )
    screen.show(_described(context, shown))
    if clashes := [name for name in COMMANDS if name in reference.actions(context.state)]:
        screen.say(f"`{clashes[0]}` is also a move here; `/{clashes[0]}` is always the command.")
    return None


def _described(context: Context, commands: list[Command]) -> Lines:
    return context.screen.described([(text(f"  {c.usage}", LABEL), c.about) for c in commands])


@command("moves [WORDS]")
def _moves(context: Context, rest: str) -> None:
    """Every legal move, or those that begin so."""
    moves = choices.meant(context.own_moves(), rest) if rest else context.own_moves()
    if not moves:
        raise UsageError(f"no legal move begins `{rest}`; `why {rest}` gives the reason")
    context.listing = choices.listing(moves, whole=True)
    context.screen.show(MoveList(context.screen, context.state, context.listing, True).part().lines)


@command("back")
def _back(context: Context, _: str) -> None:
    """Leave a narrowed list of moves, or go back a question within an action."""
    moves = context.own_moves()
    if len(context.listing.moves) == len(moves) and context.session.can_step_back(
        context.state.player
    ):
        context.session.undo()
        context.redraw()
    else:
        context.offer(choices.listing(moves))


@command("table [NAME|all]")
def _table(context: Context, rest: str) -> None:
    """The table with nothing left out for room; or one zone or panel, or everything, in full."""
    screen = context.screen
    view = context.state.view(context.seat)
    if rest.casefold() in ("", "all"):
        screen.show([Text(), *context.table(view, whole=bool(rest)).lines()])
        if screen.height is None:
            context.offer(choices.listing(context.moves))
        return
    zones = [(zone.title, zone) for zone in view.zones]
    zones += [(f"{p.name}'s {zone.title}", zone) for p in view.players for zone in p.zones]
    found = [(title, zone) for title, zone in zones if folded(rest) in folded(title)]
    panels = [panel for panel in view.panels if folded(rest) in folded(panel.title)]
    if not (found or panels):
        raise UsageError(f"there is no zone called `{rest}`; `table all` shows them all")
    for title, zone in found:
        items = contents(zone, whole=True) or [text("empty", DIM)]
        screen.show(screen.flow(text(f"{title}  ", LABEL), items, ", "))
    screen.show(Panels(screen, panels).lines())


@command("card [NAME]")
def _card(context: Context, rest: str) -> None:
    """What a card does, by name or square; with no name, the cards in your hand."""
    context.screen.show(reference.cards(context.screen, context.state, context.seat, rest))


@command("log [LINES]")
def _log(context: Context, rest: str) -> None:
    """The whole story so far, or its last lines."""
    lines = context.display.narrated(context.state.log(context.seat), declines=True)
    context.screen.show(lines[-_count(rest, len(lines)) :] or [text("Nothing has happened yet.")])


@command("why MOVE")
def _why(context: Context, rest: str) -> None:
    """Each requirement that a move fails, with its values and its line in the rules."""
    if not (rest or context.last_refused):
        raise UsageError("say which move: `why MOVE`")
    typed, moves = context.in_full(rest) if rest else context.last_refused, context.own_moves()
    if found := choices.exactly(moves, typed) or context.meant(typed):
        more = f", as {'is' if len(found) == 2 else 'are'} {len(found) - 1} more like it"
        context.screen.say(f"`{found[0]}` is legal{more if len(found) > 1 else ''}.")
    else:
        context.screen.say("\n".join(explaining.why(context.state, context.seat, typed)))


@command("explain [EXPR]")
def _explain(context: Context, rest: str) -> None:
    """A value and the effects that made it; alone, the values that you can ask about."""
    state, screen = context.state, context.screen
    if rest:
        return screen.say("\n".join(explaining.Explainer(state, context.seat).explain(rest)))
    rows = []
    for value in reference.values(state):
        parameters = ", ".join(str(parameter.type).upper() for parameter in value.parameters)
        call = value.name + (parameters and f"({parameters})")
        rows.append((text(f"  {call}", LABEL), description(value)))
    screen.show(screen.described(rows))
    return screen.say("Name a player or a card as the table does. Any expression will do too.", DIM)


@command("hint")
def _hint(context: Context, _: str) -> None:
    """A good move and the reason for it, from only what you know."""
    decision = context.session.hint(context.seat).think()
    if isinstance(decision.move, RuleError):
        raise decision.move
    context.screen.say(f"Hint: {decision.move}")
    chosen = [move for move in context.moves if move == decision.move]
    notes = move_notes(context.state, chosen)
    effects = [f"{note.effect.rstrip('.')}." for note in notes if note.effect]
    context.screen.say("  " + " ".join([*effects, f"It is suggested because {decision.reason}."]))


@command("auto [all|turn|off]")
def _auto(context: Context, rest: str) -> None:
    """Decline response windows unasked: those with no other move, all, or this turn's."""
    word = rest.casefold()
    viewer = context.viewer
    if word == "turn" and viewer is not None:
        context.session.decline_turn(viewer)
        return
    mode = Auto.FORCED if word in ("", "on") else next((m for m in Auto if m == word), None)
    if mode is None or viewer is None:
        raise UsageError("a player may type `auto`, `auto all`, `auto turn` or `auto off`")
    context.session.seats.set_auto(viewer, mode, skips=context.is_terminal and mode != Auto.OFF)
    context.screen.say(f"{context.state.game.seats[viewer]} {_AUTO_EFFECTS[mode]}.")


@command("watch")
def _watch(context: Context, _: str) -> None:
    """At a shared keyboard, decline this response window only, and be asked at the next."""
    move = decline_move(context.state) if context.own_moves() else None
    if move is None:
        raise UsageError("`watch` declines a response window, and this is not one")
    context.session.play(context.state.player, move, once=True)


def _undo_or_redo(context: Context, rest: str, verb: str, once: Callable[[], Step | None]) -> None:
    steps: list[Step] = []
    while len(steps) < _count(rest, 1) and (step := once()):
        steps.append(step)
    if not steps:
        raise UsageError(f"there is nothing to {verb}")
    context.redraw()
    # In a shared game the move may be another player's secret.
    is_named = len(steps) == 1 and context.seat in (None, steps[0].seat)
    what = f"`{steps[0].text}`" if is_named else counted(len(steps), "move")
    context.screen.say(f"{verb.capitalize()}ne: {what}.", DIM)


@command("undo [N]")
def _undo(context: Context, rest: str) -> None:
    """Take back the last move, with the bots' replies."""
    _undo_or_redo(context, rest, "undo", context.session.undo)


@command("redo [N]")
def _redo(context: Context, rest: str) -> None:
    """Make it again."""
    _undo_or_redo(context, rest, "redo", context.session.redo)


@command("save [FILE]")
def _save(context: Context, rest: str) -> None:
    """Save the game. With --debug, a FILE that ends in .rules is written as a test."""
    path = _path(rest)
    if path.endswith(".rules"):
        if not context.setup.debug:
            raise UsageError("a game is saved as a test only with --debug; name a .json file")
        if not save_test(context.session, path):
            context.screen.say("The test does not reach this same position: look it over.", TROUBLE)
        return context.screen.verbatim(f"Written. To run it: ruledeck test {for_shell(path)}")
    if path:
        save(context.session, path)
    return context.screen.verbatim(f"Saved as {path or autosave(context.session)}")


@command("load FILE")
def _load(context: Context, rest: str) -> None:
    """Go on with a saved game."""
    if not rest:
        raise UsageError("say which saved game: `load FILE`")
    session = context.setup.saved(_path(rest))
    if context.state.moves_made:
        context.save_if_unfinished()
    context.switch_to(session)


@command("quit")
def _quit(context: Context, _: str) -> None:
    """Leave. An unfinished game is saved."""
    context.is_leaving = True


@command("eval LINE", for_authors=True)
def _eval(context: Context, rest: str) -> None:
    """Evaluate an expression or run a statement. `eval` is needed only if it reads as a move."""
    show_value(context, rest)


def show_value(context: Context, line: str) -> None:
    """Evaluates an author's line. Raises CheckError if it is no expression or statement."""
    try:
        value = evaluate(context.session, line)
    except RuleError as error:  # not a failure of the game, which is as it was
        context.screen.verbatim(str(error), TROUBLE)
    else:
        if value is not None:
            context.screen.say(value)


@command("trace [all|off|WORD]", for_authors=True)
def _trace(context: Context, rest: str) -> None:
    """Show each hook in the story as it fires; or every call too; or lines that hold a word."""
    word = rest.casefold() or "on"
    modes = {"on": Trace.HOOKS} | {mode.value: mode for mode in Trace}
    shown: TraceFilter = modes.get(word, word)
    context.display.trace = shown
    name = shown.value if isinstance(shown, Trace) else shown
    context.screen.say(f"Tracing: {name}. It shows in the `log` too.", DIM)


@command("reload", for_authors=True)
def _reload(context: Context, _: str) -> None:
    """Read the rules again, and replay the game so far under them."""
    try:
        reloaded = reload(context.session)
    except (CheckError, RuleError) as error:
        context.screen.verbatim(str(error), TROUBLE)
        raise UsageError("the rules are not reloaded, and the game is as it was") from None
    if reloaded.problem:
        context.screen.verbatim(f"Stopped: {reloaded.problem}", TROUBLE)
        context.save_if_unfinished()
    context.switch_to(reloaded.session)
    context.has_failed = False
    for line in card_warnings(context.state.game.checked.warnings):
        context.screen.verbatim(line, TROUBLE)
    context.screen.say(f"Reloaded, and replayed {counted(context.state.moves_made, 'move')}.", DIM)
