"""A seat's legal moves as things to click, and the reasons why other things cannot be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from ruledeck.engine import Design, Inspector, Move, Piece, Player, State, Zone, is_move
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value
from ruledeck.session import MoveNote, decline_move, move_notes
from ruledeck.ui.web.drawing.boards import is_square_type
from ruledeck.ui.web.drawing.layout import Layout

_MOST_REASONS = 4
_MOST_TRIED = 24  # texts, in answering one "why not?"


@frozen
class Step:
    """A word of a move, with the ids of what can be clicked to say it."""

    word: str
    targets: tuple[str, ...]


@frozen
class Choice:
    """One legal move. With `once`, declining covers this response window and not the whole turn."""

    text: str
    steps: tuple[Step, ...]
    price: str
    effect: str
    about: str
    is_passive: bool
    once: bool = False


@frozen
class Range:
    """Where a number can be typed. The bounds are texts, since a browser would round large ones."""

    action: str | None
    least: str
    most: str


@frozen
class Question:
    """`barred` names the actions that are on offer but have no legal move."""

    prompt: str
    moves: tuple[Choice, ...]
    barred: tuple[str, ...]
    ranges: tuple[Range, ...]


@frozen
class Reason:
    move: str
    reason: str


def named_pieces(state: State) -> set[Piece]:
    """Those that the moves point to."""
    unlocated = Inspector(state).unlocated_pieces()
    return {
        item
        for move in state.moves()
        for item in _items(_values(move))
        if isinstance(item, Piece) and item not in unlocated[str(move)]
    }


def named_squares(moves: Sequence[Move]) -> set[str]:
    """The words of all records, which squares are."""
    pairs = (pair for move in moves for pair in zip(move.words, _values(move), strict=False))
    return {word for word, value in pairs if isinstance(value, tuple) and type(value) is not tuple}


def question(state: State, layout: Layout, declines_for_turn: bool) -> Question:
    moves = state.moves()
    targets = _Targets(state, layout)
    decline = decline_move(state)
    choices = []
    for move, note in zip(moves, move_notes(state, moves), strict=True):
        choice = _choice(move, note, targets, is_passive=move.is_skip or move == decline)
        if move == decline and declines_for_turn:
            steps = (*choice.steps, Step("this once", ()))
            choices.append(evolve(choice, effect="You are not asked again this turn."))
            choices.append(evolve(choice, steps=steps, effect="You are asked again.", once=True))
        else:
            choices.append(choice)
    legal = {move.action for move in moves}
    barred = (action.name for action in _offered(state) if action.name not in legal)
    ranges = (Range(each.action, str(each.least), str(each.most)) for each in state.number_ranges())
    return Question(state.prompt, tuple(choices), tuple(barred), tuple(ranges))


def _choice(move: Move, note: MoveNote, targets: _Targets, is_passive: bool) -> Choice:
    words = zip(move.words, _values(move), strict=False)
    steps = tuple(Step(word, targets.of(move, word, value)) for word, value in words)
    is_on_table = note.is_card_text and any(step.targets for step in steps)
    effect = "" if is_on_table else note.effect
    return Choice(str(move), steps, note.price, effect, note.about, is_passive)


def _values(move: Move) -> tuple[Value, ...]:
    """What each of its words stands for; None for the name of its action."""
    answer = move.value
    if not is_move(answer):
        return (answer,)
    arguments = answer[answer[0].given + 1 : len(answer[0].parameters) + 1]
    return (None, *(argument for argument in arguments if argument is not None))


def _items(value: Value) -> Iterator[Value]:
    if type(value) is tuple and not is_move(value):
        for item in value:
            yield from _items(item)
    else:
        yield value


def _offered(state: State) -> list[model.Routine]:
    node = Inspector(state).question
    selectors = node.selectors if isinstance(node, ir.Offer) else ()
    return list(dict.fromkeys(selector.action for selector in selectors))


class _Targets:
    """Finds what stands for a value on the table."""

    def __init__(self, state: State, layout: Layout) -> None:
        inspector = Inspector(state)
        self._ids = layout.ids
        self._unlocated = inspector.unlocated_pieces()
        self._squares: dict[str, list[str]] = {}
        self._copies: dict[Design, list[str]] = {}  # those in the shared zones
        for id, name in layout.squares():
            self._squares.setdefault(name, []).append(id)
        for piece, id in layout.ids.items():
            if isinstance(piece, Piece) and inspector.knows(state.player, piece):
                zone = inspector.zone_of(piece)
                if zone and zone.holder is None and zone.level == "public":
                    self._copies.setdefault(piece.design, []).append(id)

    def of(self, move: Move, word: str, value: Value) -> tuple[str, ...]:
        if isinstance(value, tuple) and word in self._squares:
            return tuple(self._squares[word])
        found: list[str] = []
        for item in _items(value):
            if isinstance(item, Design):
                found += self._copies.get(item, ())
            elif isinstance(item, Piece) and item in self._unlocated[str(move)]:
                continue
            elif isinstance(item, Piece | Zone | Player) and item in self._ids:
                found.append(self._ids[item])
        return tuple(dict.fromkeys(found))


def why_not(state: State, layout: Layout, target: str, beginnings: Sequence[str]) -> list[Reason]:
    """Why the thing with this id cannot come next in moves that begin so.

    With no beginnings, each action that could take it first is tried. With no target, the
    beginnings are tried alone.
    """
    inspector = Inspector(state)
    words = _words_for(state, layout, target)
    if not target:
        texts = list(beginnings)
    elif beginnings:
        texts = [f"{beginning} {word}".strip() for beginning in beginnings for word in words]
    else:
        texts = [
            f"{action.name} {word}"
            for action in _offered(state)
            for word, value in words.items()
            if _takes_first(action, value)
        ]
    found = [
        reason
        for text in texts[:_MOST_TRIED]
        if state.index_of(text) is None
        for reason in inspector.why(text, state.player)
    ]
    # A rule's own reason says more than a list of what else the argument could be.
    found = [reason for reason in found if reason.refusal.condition] or found
    reasons = {reason.refusal.reason: reason.move for reason in reversed(found)}
    listed = [Reason(move, reason) for reason, move in reversed(reasons.items())]
    if not listed:
        asked = f"“{state.prompt}”" if state.prompt else "the question"
        return [Reason("", f"No answer to {asked} begins with this.")]
    return listed[:_MOST_REASONS]


def _words_for(state: State, layout: Layout, target: str) -> dict[str, Value]:
    """How a move could name what was clicked: as a square (None), or as a piece that is there."""
    inspector = Inspector(state)
    words: dict[str, Value] = {name: None for id, name in layout.squares() if id == target}
    for piece, id in layout.ids.items():
        if id == target and isinstance(piece, Piece) and inspector.knows(state.player, piece):
            words.setdefault(inspector.word(piece, state.player), piece)
    return words


def _takes_first(action: model.Routine, value: Piece | None) -> bool:
    """Whether the first argument that the player chooses could be this piece, or a square."""
    chosen = action.parameters[action.given :]
    if not chosen:
        return False
    if value is None:
        return is_square_type(chosen[0].type)
    type = chosen[0].type
    while isinstance(type, t.Optional | t.DesignType | t.ListType):
        type = type.item
    return type in value.design.kind.lineage()
