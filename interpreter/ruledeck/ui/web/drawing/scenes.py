"""A scene: all that one viewer is shown of one position. It is sent to the browser as JSON."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import define, frozen

from ruledeck.engine import Event, State, number_text
from ruledeck.errors import RuleError
from ruledeck.session import redacted_failure, rulebook
from ruledeck.ui.web.drawing.layout import Counter, Layout, Table, lay_out
from ruledeck.ui.web.drawing.questions import Question, named_pieces, named_squares
from ruledeck.ui.web.drawing.sight import Onlooker, Sight, Viewer, seat_of

RECENT_MOVES = 60  # those whose log is in a scene; the rest is sent on request
_SECTIONS = {"term": "Terms", "action": "Actions", "phase": "Phases", "zone": "Zones",
             "counter": "Counters", "field": "On the cards"}  # fmt: skip


@define
class LogEntry:
    """A move with what came of it, or the start of a phase."""

    text: str
    detail: str = ""
    seat: int | None = None
    is_phase: bool = False


@frozen
class Log:
    entries: tuple[LogEntry, ...]
    is_cut: bool


@frozen
class Outcome:
    verdict: str
    ending: str
    scores: tuple[Counter, ...]


@frozen
class Proposal:
    """A request that needs the other people's consent, as one viewer sees it."""

    text: str
    is_asked: bool
    is_own: bool


@frozen
class ViewerOption:
    name: str
    value: str


@frozen(kw_only=True)
class Scene:
    """`position` changes with the game, and a move must quote it. `revision` changes with anything.

    `sitters` says who is in each seat. `viewers` are those whose side a replay can be seen from.
    """

    title: str
    seat: int | None
    table: Table
    log: Log
    goal: str
    moves_made: int
    last_move: int
    result: Outcome | None
    failure: str = ""
    position: str = ""
    revision: str = ""
    sitters: tuple[str, ...] = ()
    question: Question | None = None
    status: str = ""
    notice: str = ""
    proposal: Proposal | None = None
    can_undo: bool = False
    is_auto: bool = False
    seconds_left: float | None = None
    is_replay: bool = False
    viewers: tuple[ViewerOption, ...] = ()


def scene_at(
    states: Sequence[State], move: int, viewer: Viewer, is_asked: bool = False
) -> tuple[Scene, Layout]:
    """`states` has the game after each move. If the rules cannot draw the table, it is bare."""
    state = states[move]
    sight = Sight(state, viewer)
    failure = ""
    try:
        moves = state.moves() if is_asked else []
        layout = lay_out(sight, named_pieces(state) if is_asked else set(), named_squares(moves))
    except RuleError as error:
        layout = Layout(Table(), {})
        failure = f"The table cannot be drawn. {failure_text(state, viewer, error)}"
    seat = seat_of(viewer)
    scene = Scene(
        title=state.game.title,
        seat=seat,
        table=layout.table,
        log=log(sight, states[move - RECENT_MOVES] if move > RECENT_MOVES else None),
        goal="" if seat is None else rulebook(state, seat).goal,
        moves_made=move,
        last_move=len(states) - 1,
        result=_outcome(state),
        failure=failure,
    )
    return scene, layout


def failure_text(state: State, viewer: Viewer, error: RuleError) -> str:
    if viewer is Onlooker.SPECTATOR:
        return "The rules have failed."
    if viewer is Onlooker.AUTHOR:
        return str(error)
    return f"The rules have failed: {redacted_failure(state, viewer, error)}"


def log(sight: Sight, earlier: State | None = None) -> Log:
    """Each move opens an entry. Its player's own choices and its effects are the detail."""
    entries: list[LogEntry] = []
    for event in sight.log_since(earlier):
        last = entries[-1] if entries else None
        if event.kind in ("decline", "trace"):
            continue
        if event.kind == "phase":
            if last and last.is_phase:
                last.text += f" › {event.text}"
            else:
                entries.append(LogEntry(event.text, is_phase=True))
            continue
        seat = _mover(event, sight.state.game.seats)
        is_new_choice = event.kind == "choice" and not (last and last.seat == seat)
        if event.kind in ("move", "end") or is_new_choice:
            entries.append(LogEntry(event.sentence, seat=seat))
        elif last and not last.is_phase:
            last.detail = f"{last.detail} {event.sentence}".lstrip()
        else:
            entries.append(LogEntry("", event.sentence))
    return Log(tuple(entries), is_cut=earlier is not None)


def _mover(event: Event, seats: Sequence[str]) -> int | None:
    for seat, name in enumerate(seats):
        if event.text.startswith((f"{name}:", f"{name},", f"{name} ")):
            return seat
    return None


def _outcome(state: State) -> Outcome | None:
    if state.result is None:
        return None
    result, seats = state.result, state.game.seats
    winners = " and ".join(seats[seat] for seat in result.winners)
    verb = "wins" if len(result.winners) == 1 else "win"
    scores = tuple(map(Counter, seats, map(number_text, result.scores)))
    return Outcome(f"{winners} {verb}" if winners else "A draw", result.ending, scores)


def rules_page(state: State, viewer: Viewer) -> dict[str, object]:
    """A spectator's is worded before anything is dealt, since the goal can differ by seat."""
    if viewer is Onlooker.SPECTATOR:
        state = state.game.lay_table(0)
    book = rulebook(state, 0 if viewer is Onlooker.SPECTATOR else seat_of(viewer))
    sections = [
        {"title": title, "terms": [{"name": term.name, "text": term.meaning} for term in terms]}
        for sort, title in _SECTIONS.items()
        if (terms := book.of_sort(sort))
    ]
    return {"paragraphs": [book.goal, book.outline, book.first_game], "sections": sections}
