"""Finds moves that bring the game back to where it was, and can be made again without end.

A position recurs if its pieces, variables and pending question do, with no phase entered or left.
A variable may differ if it has only grown, as a tally or a list of places visited does. That also
leaves out the locals of the rules under way, so the moves are then played again many times.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Sequence
from functools import lru_cache

from attrs import frozen

from ruledeck.engine import TIME_OUT_INDEX, Game, Harness, Inspector, Snapshot, State, is_move
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import usage
from ruledeck.source import Span

LAPS = 1000
_FEWEST_LAPS = 2
_MOST_REPLAYED = 5000  # moves, however long the lap
_LONGEST_LAP = 500
_MOST_COMPARED = 8  # earlier positions with the same outline that one is compared with
_MOST_SEARCHED = 400  # positions
_MOST_LISTED = 8  # moves in a message
_DISTANT_LIMIT = 100  # a count may be heading for a number this large, beyond the laps played
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=", "between")


@frozen(eq=False)
class Turn:
    """A question as it was asked, and the position of the answer given."""

    position: Snapshot
    index: int

    @property
    def text(self) -> str:
        return self.position.answer_text(self.index)

    @property
    def action(self) -> model.Routine | None:
        answer = self.position.answers[self.index]
        return answer[0] if is_move(answer) else None


@frozen
class Repeat:
    """One lap, which ends where it began but for the variables that have `grown`."""

    game: Game
    turns: tuple[Turn, ...]
    grown: frozenset[model.Var] = frozenset()

    def _is_tagged(self, turn: Turn, tag: str) -> bool:
        return turn.action is not None and self.game.rules.prelude[tag] in turn.action.tags

    @property
    def is_intended(self) -> bool:
        return any(self._is_tagged(turn, "Repeatable") for turn in self.turns)

    @property
    def key(self) -> Hashable:
        position = self.turns[0].position
        where = position.outline() if self.grown else position.key
        return where, frozenset(turn.action for turn in self.turns)

    @property
    def culprit(self) -> tuple[str, Span]:
        """The name and place of the action, or else the question, that the lap turns on."""

        def named(turn: Turn) -> tuple[str, Span]:
            action, question = turn.action, turn.position.question
            assert question
            return (action.title, action.span) if action else (str(question.span), question.span)

        def rank(turn: Turn) -> tuple[bool, bool, int, str]:
            depth = len(turn.position.call_sites)
            return not turn.action, self._is_tagged(turn, "Decline"), depth, named(turn)[0]

        return named(min(self.turns, key=rank))

    @property
    def message(self) -> str:
        moves = [f"`{self.game.seats[turn.position.seat]}: {turn.text}`" for turn in self.turns]
        listed = ", ".join(moves[:_MOST_LISTED])
        if len(moves) > _MOST_LISTED:
            listed += f" and {len(moves) - _MOST_LISTED} more"
        change = "nothing changed"
        if self.grown:
            names = " and ".join(sorted({f"`{var.name}`" for var in self.grown}))
            change = f"only {names} growing"
        return f"{listed} can be played for ever, with {change} and no phase ended"

    def is_endless(self, state: State, laps: int = LAPS) -> bool:
        """Plays the lap again on a clone of the state in which it has just ended."""
        other = _plain_clone(state)
        inspector = Inspector(other)
        moves = [(turn.position.seat, turn.text) for turn in self.turns]
        start, locals = self.turns[0].position, inspector.locals_key()
        laps = max(_FEWEST_LAPS, min(laps, _MOST_REPLAYED // len(moves)))
        came_back = False
        for lap in range(laps):
            drawn = Harness(other).record_chance()
            try:
                if not _play(inspector, moves):
                    return False
            except RuleError as error:  # responses to responses end only at the depth limit
                return error.kind == "loop" and lap > _FEWEST_LAPS
            if lap == 0 or (lap >= laps // 2 and not came_back):
                grown = _growth(self.game.rules, start, inspector.snapshot())
                is_sure = all(draw.kind == "shuffle" and len(draw.drawn) < 2 for draw in drawn)
                if grown == frozenset() and is_sure and inspector.locals_key() == locals:
                    return True
                came_back = grown is not None and lap > 0
        return came_back


def _growth(rules: model.Rules, earlier: Snapshot, later: Snapshot) -> frozenset[model.Var] | None:
    """The variables that have grown, if the position has otherwise recurred."""
    if earlier.outline() != later.outline() or not later.may_follow(earlier):
        return None
    grown = later.growth_since(earlier)
    if grown:
        return frozenset(grown) if grown.isdisjoint(_with_distant_limits(rules)) else None
    return frozenset() if grown is not None and earlier.has_same_key(later) else None


@lru_cache(maxsize=4)
def _with_distant_limits(rules: model.Rules) -> set[model.Place]:
    """The variables that play compares with an option or a large number. Growing is progress."""

    def is_limit(expr: ir.Node | None) -> bool:
        if isinstance(expr, ir.CallDef):
            return not expr.arguments and is_limit(expr.definition.value)
        if isinstance(expr, ir.Const):
            return type(expr.value) is int and expr.value >= _DISTANT_LIMIT
        if isinstance(expr, ir.Primitive) and expr.type is t.INT:
            return any(map(is_limit, expr.arguments))
        return isinstance(expr, ir.Setting) and expr.type is not t.BOOL

    limited = [
        node
        for rule in usage.in_play(rules, tools=False)
        for node in usage.own_nodes(rule)
        if isinstance(node, ir.Primitive) and node.name in _COMPARISONS
        if any(map(is_limit, node.arguments))
    ]
    reads = (node for node in ir.walk(*limited) if isinstance(node, ir.Read))
    return {read.var for read in reads}


def _plain_clone(state: State) -> State:
    """With no log and no scripted chance."""
    other = state.clone()
    harness = Harness(other)
    harness.set_log(False)
    harness.script = None
    return other


def _play(inspector: Inspector, moves: Sequence[tuple[int, str]]) -> bool:
    """Whether all were legal, with the same phase still under way after them."""
    state, phase = inspector.state, inspector.phase_changes
    for seat, text in moves:
        index = state.index_of(text) if state.player == seat else None
        if index is None:
            return False
        state.apply_index(index)
        if inspector.question is None or inspector.phase_changes != phase:
            return False
    return True


class RepeatWatch:
    """Follows one state. Call `see` at each question, then `answered` with the move's position."""

    def __init__(self, state: State) -> None:
        self._game = state.game
        self._snapshot = Inspector(state).snapshot
        self._phase: int | None = None
        # Each position of this phase, and the answers given.
        self._positions: list[Snapshot] = []
        self._indexes: list[int] = []
        # For each heading, its first position; None once that has been filed.
        self._firsts: dict[Hashable, int | None] = {}
        self._by_outline: dict[Hashable, tuple[int, ...]] = {}  # the latest first
        self._muted: set[Hashable] = set()

    def see(self) -> Repeat | None:
        """The lap that ends here, if this position has come before. It is not yet confirmed."""
        position, positions = self._snapshot(), self._positions
        heading, here = position.heading(), len(positions)
        if position.phase_changes != self._phase or here > _LONGEST_LAP:
            self._phase = position.phase_changes
            self._positions = [position]
            self._indexes = []
            self._firsts = {heading: 0}
            self._by_outline = {}
            self._muted.clear()
            return None
        if len(self._indexes) < here:  # a second look at the same question
            return None
        positions.append(position)
        # Most headings come only once in a phase, and need no outline.
        first = self._firsts.setdefault(heading, here)
        if first == here:
            return None
        if first is not None:
            self._firsts[heading] = None
            self._by_outline[positions[first].outline()] = (first,)
        only_this, outline = (here,), position.outline()
        alike = self._by_outline.setdefault(outline, only_this)
        if alike is only_this:
            return None
        self._by_outline[outline] = (here, *alike[: _MOST_COMPARED - 1])
        return self._lap(alike)

    def answered(self, index: int) -> None:
        self._indexes.append(index)
        if index == TIME_OUT_INDEX:
            self.forget()

    def mute(self, repeat: Repeat) -> None:
        """Passes over this lap for the rest of the phase."""
        self._muted.add(repeat.key)

    def forget(self) -> None:
        """For when the game has changed by other means than a move."""
        self._phase = None

    def _lap(self, candidates: tuple[int, ...]) -> Repeat | None:
        last = self._positions[-1]
        for start in candidates:
            earlier = self._positions[start]
            grown = _growth(self._game.rules, earlier, last) if _may_recur(earlier, last) else None
            if grown is not None:
                turns = map(Turn, self._positions[start:], self._indexes[start:])
                repeat = Repeat(self._game, tuple(turns), grown)
                return None if repeat.is_intended or repeat.key in self._muted else repeat
        return None


def _may_recur(earlier: Snapshot, later: Snapshot) -> bool:
    """A quick look. Endless play comes back to the same calls, or nests ever deeper in them."""
    if not later.may_follow(earlier):
        return False
    sites, later_sites = earlier.call_sites, later.call_sites
    if len(later_sites) > len(sites):
        sites = sites[:-1]
    return sites == later_sites[: len(sites)] and earlier.has_same_cards(later)


def search(state: State) -> Repeat | None:
    """Tries the moves ahead, nearest first, for a lap that begins here or soon after."""
    phase = Inspector(state).phase_changes
    pending = deque([(state, tuple[Turn, ...]())])
    seen = set()
    budget = _MOST_SEARCHED
    while pending:
        here, path = pending.popleft()
        position = Inspector(here).snapshot()
        for index in range(here.move_count):
            budget -= 1
            if budget < 0:
                return None
            after = Inspector(_plain_clone(here))
            try:
                after.state.apply_index(index)
            except RuleError:  # another fault, for another check
                continue
            if after.question is None or after.phase_changes != phase:
                continue
            reached, turns = after.snapshot(), (*path, Turn(position, index))
            for start, turn in enumerate(turns):
                grown = _growth(state.game.rules, turn.position, reached)
                if grown is not None:
                    repeat = Repeat(state.game, turns[start:], grown)
                    if not repeat.is_intended and repeat.is_endless(after.state):
                        return repeat
            if reached.key not in seen:
                seen.add(reached.key)
                pending.append((after.state, turns))
    return None
