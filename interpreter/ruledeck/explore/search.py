"""Visits positions breadth first, with every check on, so each finding comes by a shortest way."""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

from ruledeck.engine import TIME_OUT_INDEX, Game, Node, State
from ruledeck.errors import RuleError
from ruledeck.explore.graph import NOBODY, Edge, Graph
from ruledeck.fuzz.common import causes
from ruledeck.fuzz.common.causes import Check, Failure
from ruledeck.testing import checks, leaks, repeats
from ruledeck.testing.coverage import Points, Recorder

_DIGEST_BYTES = 16
_LEAK_DEALS = 4  # for each view that a seat can have
_STARTS_ON_A_LOOP = 8  # from which a repeat is looked for
_NODES_A_REPORT = 500


class Found(NamedTuple):
    """`path` is the number of the option taken at each node, from the first."""

    failure: Failure
    path: tuple[int, ...]


def failure_of(error: RuleError, check: Check, game: Game) -> Failure:
    return causes.of_error(error, check, game.rules, Recorder(Points()), 0)


def options(node: Node) -> Iterator[tuple[Callable[[], Node], Fraction]]:
    """Each way on, with its chance. Time runs out in no game of random play, but is tried too."""
    if node.is_chance:
        for branch in node.branches:
            yield partial(node.after_branch, branch), branch.probability
        return
    count = node.state.move_count
    for index in range(count):
        yield partial(node.after_move, index), Fraction(1, count)
    if node.state.clock:
        yield partial(node.after_move, TIME_OUT_INDEX), Fraction()


class Search:
    """`at_stop(number, state)` is told of each position from which it does not go on."""

    def __init__(
        self, root: Node, most_moves: int | None, at_stop: Callable[[int, State], None]
    ) -> None:
        self.graph = Graph()
        self.positions = 0  # those with a player to move, or at which play has stopped
        self.depth = 0  # every position within fewer moves than this has been visited
        self.found: dict[str, Found] = {}
        self.has_typed_numbers = False
        self.has_failed_move = False
        self._root = root
        self._game = root.state.game
        self._first_move = root.state.moves_made
        self._most_moves = most_moves
        self._at_stop = at_stop
        self._parents: list[tuple[int, int]] = []
        self._numbers: dict[bytes, int] = {}
        self._parts: dict[Hashable, int] = {}
        self._sights: dict[Hashable, int] = {(): 0}
        self._views: set[int] = set()
        # The next move's positions wait until all chance before it has been followed.
        self._pending: deque[tuple[int, Node]] = deque()

    def run(self, most_nodes: int, report: Callable[[], None]) -> bool:
        """Gives whether it came to the end."""
        self._visit(self._root, (NOBODY, 0))
        while self._pending:
            here, node = self._pending.popleft()
            self.depth = max(self.depth, node.state.moves_made - self._first_move)
            for option, (follow, probability) in enumerate(options(node)):
                if len(self._parents) >= most_nodes:
                    return False
                if len(self._parents) % _NODES_A_REPORT == 0:
                    report()
                try:
                    child = follow()
                except RuleError as error:
                    self.has_failed_move = True
                    self._note(failure_of(error, "play", self._game), (*self.path_to(here), option))
                    continue
                there = self._visit(child, (here, option))
                self.graph.edges[here].append(Edge(there, probability, self._seen(child)))
        return True

    def _visit(self, node: Node, parent: tuple[int, int]) -> int:
        state, key = node.state, None if node.dealt else self._key(node)
        if key in self._numbers:
            return self._numbers[key]
        moves = state.moves_made - self._first_move
        goes_on = state.move_count and moves != self._most_moves
        number = self.graph.add(state.player if state.move_count else NOBODY)
        self._parents.append(parent)
        if key:
            self._numbers[key] = number
        if node.is_chance:
            self._pending.appendleft((number, node))
            return number
        self.positions += 1
        self._check(number, state)
        if goes_on:
            self._pending.append((number, node))
        else:
            self._at_stop(number, state)
        return number

    def _key(self, node: Node) -> bytes:
        """A digest, so that memory does not grow with the size of the table."""
        parts = self._parts
        numbers = array("q", [parts.setdefault(part, len(parts)) for part in node.key_parts()])
        if self._most_moves is not None:  # the moves left are part of the position
            numbers.append(node.state.moves_made)
        return blake2b(numbers.tobytes(), digest_size=_DIGEST_BYTES).digest()

    def _seen(self, node: Node) -> tuple[int, ...]:
        if node.dealt:
            return ()
        sights = self._sights
        by_seat = (tuple(node.state.events(seat)) for seat in range(self._game.players))
        return tuple([sights.setdefault(events, len(sights)) for events in by_seat])

    def _check(self, number: int, state: State) -> None:
        self.has_typed_numbers |= bool(state.number_ranges())
        try:
            checks.count_pieces(state)
            checks.show_everything(state, seats=())
            for seat in range(self._game.players):
                if leak := self._leak(leaks.Shown(state, seat)):
                    self._note(leak, self.path_to(number))
        except RuleError as error:
            self._note(failure_of(error, "show", self._game), self.path_to(number))

    def _leak(self, shown: leaks.Shown) -> Failure | None:
        """A leak shows as a new view or list of moves, so only those need another deal."""
        sight = hash((shown.view, *(shown.moves or ())))
        if sight in self._views:
            return None
        self._views.add(sight)
        deals = range(leaks.DEALS if len(self._views) < leaks.DEALS else _LEAK_DEALS)
        return next((causes.of_leak(leak, d) for d in deals if (leak := shown.leak(d))), None)

    def check_repeats(self, loops: Sequence[list[int]]) -> None:
        """Moves that can be made for ever lie on a loop of the graph."""
        for loop in loops:
            decisions = sorted(here for here in loop if self.graph.movers[here] != NOBODY)
            for here in decisions[:: max(1, len(decisions) // _STARTS_ON_A_LOOP)]:
                state = self.nodes_along(self.path_to(here))[-1].state.clone()
                if repeat := repeats.search(state):
                    self._note(causes.of_repeat(repeat), self.path_to(here))

    def _note(self, failure: Failure, path: tuple[int, ...]) -> None:
        self.found.setdefault(failure.cause, Found(failure, path))

    def path_to(self, number: int) -> tuple[int, ...]:
        path = []
        while number:
            number, option = self._parents[number]
            path.append(option)
        return tuple(reversed(path))

    def nodes_along(self, path: Sequence[int]) -> list[Node]:
        nodes = [self._root]
        for option in path:
            nodes.append(list(options(nodes[-1]))[option][0]())
        return nodes
