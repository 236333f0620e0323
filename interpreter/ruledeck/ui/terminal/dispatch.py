"""Acts on one typed line: a move by number or by words, a command, or an author's expression."""

from __future__ import annotations

from contextlib import suppress

from ruledeck.engine import TIME_OUT, Inspector, Move, folded
from ruledeck.errors import CheckError, RuledeckError, RuleError, UsageError
from ruledeck.session import decline_move
from ruledeck.source.text import counted
from ruledeck.ui.terminal import choices, commands, shorthand
from ruledeck.ui.terminal.context import Context
from ruledeck.ui.terminal.layout.screen import TROUBLE


def execute(context: Context, line: str) -> None:
    """Whatever goes wrong is said on the screen."""
    try:
        _execute(context, line)
    except CheckError as error:
        context.screen.verbatim(str(error), TROUBLE)
    except RuleError as error:
        context.report(error)
    except RuledeckError as error:
        message = str(error)
        context.screen.say(message[:1].upper() + message[1:], TROUBLE)


def completions(context: Context, typed: str) -> list[str]:
    with suppress(RuledeckError):
        listing = context.listing
        found = choices.completions(listing.moves, typed, len(listing.chosen))
        found = found or choices.completions(context.moves, typed)
        return found + (commands.completions(context, typed) if typed else [])
    return []


def _execute(context: Context, line: str) -> None:
    """The readings of a line are tried from the most exact to the least."""
    listing = context.listing
    moves = context.moves
    if not line:
        return _empty_line(context)
    if entry := listing.numbered(line):
        return _play_or_narrow(context, list(entry.moves))
    found = choices.exactly(listing.moves, line, len(listing.chosen))
    if found := found or choices.exactly(moves, line):
        return _play_or_narrow(context, found)
    if command := commands.find(context, line):
        return command()
    if folded(line) == TIME_OUT and context.session.seconds_left is not None and moves:
        return context.session.time_out()
    if moves and (move := shorthand.with_typed_number(context.state, listing, line)):
        return context.session.play(context.state.player, move)
    if found := context.meant(line):
        return _play_or_narrow(context, found)
    if moves and _play_shorthand(context, line):
        return None
    first, comma, rest = line.partition(",")
    if comma and moves and _play_shorthand(context, first.strip(), rest.strip()):
        return None
    if comma and len(found := _by_number_or_words(context, first.strip())) == 1:
        _play_or_narrow(context, found)
        context.typed_ahead = rest.strip()
        return None
    if context.setup.debug and not context.names_action(line) and not line.isdigit():
        try:
            return commands.show_value(context, line)
        except CheckError:
            is_like_a_move = line.replace(" ", "").isalnum()
            if not (is_like_a_move and moves):
                raise
    raise UsageError(_refusal(context, line))


def _play_shorthand(context: Context, line: str, rest: str = "") -> bool:
    """Plays `idle 3` or a whole payment, if that is what the line is. `rest` is to follow it."""
    state = context.state
    session = context.session
    # A script's commas separate moves that are each read when their turn comes.
    has_own_commas = "," in line and not context.is_terminal
    if has_own_commas or (rest and context.meant(line)):
        return False
    if answers := shorthand.answers(state, context.listing, line):
        session.play(state.player, answers[0])
        for answer in answers[1:]:
            session.mark_unseen(session.state)
            session.play(state.player, answer)
        context.typed_ahead = rest
        return True
    if "," not in line and (repeated := shorthand.repeated(state, line)):
        move, times = repeated
        session.play(state.player, move)
        again = f"{move} ×{times - 1}" if times > 1 else ""
        context.typed_ahead = ", ".join(filter(None, [again, rest]))
        return True
    return False


def _by_number_or_words(context: Context, typed: str) -> list[Move]:
    if entry := context.listing.numbered(typed):
        return list(entry.moves)
    return context.meant(typed) if typed else []


def _empty_line(context: Context) -> None:
    """Leaves a narrowed list, or makes a forced move, declines or says `done`; else redraws."""
    moves = context.moves
    if len(context.listing.moves) < len(moves):
        context.offer(choices.listing(moves))
    elif len(moves) == 1:
        _play_or_narrow(context, moves)
    elif moves and (move := decline_move(context.state) or shorthand.done_move(context.state)):
        _play_or_narrow(context, [move])
    else:
        context.redraw()


def _play_or_narrow(context: Context, moves: list[Move]) -> None:
    if len(moves) > 1:
        context.offer(choices.listing(moves, narrow=True))
    else:
        context.session.play(context.state.player, moves[0])


def _refusal(context: Context, line: str) -> str:
    state = context.state
    listing = context.listing
    if state.move_count and not context.moves:
        return f"it is {state.game.seats[state.player]}'s move; you can `undo` or `quit`"
    if line.isdigit() and listing.entries and listing.is_numbered:
        return f"there is no move {line}: the list runs to {len(listing.entries)}"
    typed = context.last_refused = context.in_full(line)
    first, *others = Inspector(state).why(typed, context.seat, may_be_short=True)
    refusal = first.refusal
    if refusal.condition:
        more = f" ({counted(len(others), 'more reason')}: ask `why`)" if others else ""
        instance = "" if first.move == typed else f"`{first.move}`, for one: "
        return f"refused: {instance}{refusal.reason}{more}"
    return refusal.reason + ("" if context.names_action(typed) else commands.suggestion(line))
