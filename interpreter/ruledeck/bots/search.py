"""Picks a move by information-set Monte Carlo tree search.

The real game is never played ahead: each look ahead starts from a `resample`, a deal that the seat
cannot tell from the real one. Budgets are small, so the first move is chosen by sequential halving,
with every rival move tried on the same deals and the same luck. Below it, one tree is shared by all
deals and descended by UCB over the moves that each deal allows.
"""

from __future__ import annotations

from collections.abc import Hashable
from math import log, sqrt
from random import Random
from typing import Any

from attrs import Factory, define

from ruledeck.bots.advice import Advice
from ruledeck.engine.frames import CODE
from ruledeck.engine.state import State
from ruledeck.engine.values import KNOWN, Heap, Piece
from ruledeck.errors import RuleError
from ruledeck.ir import nodes as ir

_HORIZON = 4  # moves looked ahead before `standing` is asked, once no action is half done
_PATIENCE = 16  # the same, however the game stands
_BLIND_HORIZON = 200  # for a game with no `standing`, where only an ending tells anything
_EXPLORATION = 0.5
_LEAD_WORTH = 0.5  # of the largest change of lead seen, against 1 for a win


@define
class Node:
    """A move, with what came of it for the seat that made it."""

    visits: int = 0
    offers: int = 0  # how often it was legal when its parent was visited
    wins: float = 0.0  # less losses
    gains: float = 0.0  # in that seat's lead
    children: dict[Hashable, Node] = Factory(dict)


class Search:
    def __init__(self, state: State, random: Random) -> None:
        self.state, self.random = state, random
        self.advice = Advice(state.program)
        self.nothing = [0.0] * len(state.program.players)
        self.largest_gain = 1e-9

    def best(self, budget: int) -> int:
        world = self._deal()
        rivals = self._by_interest(world)[: max(2, budget // 2)]
        nodes = {index: Node() for index in rivals}
        while len(rivals) > 1:
            rounds = (len(rivals) - 1).bit_length()
            for _ in range(max(1, budget // (rounds * len(rivals)))):
                if nodes[rivals[0]].visits:
                    world = self._deal()
                luck, before = self.random.getrandbits(64), self.advice.leads(world)
                for index in rivals:
                    self._look_ahead(world.clone(), index, nodes[index], before, Random(luck))
                budget -= len(rivals)
            rivals.sort(key=lambda index: -self._worth(nodes[index]))
            del rivals[max(1, min((len(rivals) + 1) // 2, budget // 2)) :]
        return rivals[0]

    def _deal(self) -> State:
        world = self.state.resample(self.state.player, self.random.getrandbits(64))
        world.checks = False
        return world

    def _by_interest(self, world: State) -> list[int]:
        """Every move, drawn by weight. The order decides which are tried, and breaks ties."""
        count = len(self.state.options)
        weights = (self.advice.weights(world) + [1.0] * count)[:count]
        waits = [self.random.expovariate(weight) for weight in weights]
        return sorted(range(count), key=waits.__getitem__)

    def _worth(self, node: Node) -> float:
        return (node.wins + _LEAD_WORTH * node.gains / self.largest_gain) / node.visits

    def _look_ahead(
        self, world: State, index: int, first: Node, before: list[float] | None, random: Random
    ) -> None:
        path = [(first, self.state.player)]
        wins = gains = self.nothing
        try:
            # A deal can have fewer moves than the real game only if the rules leak.
            seen = self._play(world, index, path, random) if index < len(world.options) else []
        except RuleError:  # an imagined deal can break rules that no real one would
            seen = []
        if world.result and world.result.winners:
            wins = [1.0 if seat in world.result.winners else -1.0 for seat in range(len(wins))]
        if before and seen:
            gains = [sum(at) / len(seen) - old for old, *at in zip(before, *seen, strict=True)]
            self.largest_gain = max(self.largest_gain, *map(abs, gains))
        for node, seat in path:
            node.visits += 1
            node.wins += wins[seat]
            node.gains += gains[seat]

    def _play(
        self, world: State, index: int, path: list[tuple[Node, int]], random: Random
    ) -> list[list[float]]:
        """Plays on, adding the tree's nodes to `path`. Gives the leads where they were judged.

        They are judged when the first move has settled and again at the horizon. The one is free
        of the rollout's blunders, and the other sees what the move leads to.
        """
        advice, seen = self.advice, list[list[float] | None]()
        for made in range(1, (_PATIENCE if advice.can_judge else _BLIND_HORIZON) + 1):
            world.apply_index(index)
            if world.over:
                break
            if advice.can_judge and (made == _PATIENCE or _is_at_rest(world)):
                if not seen or made >= _HORIZON:
                    seen.append(advice.leads(world))
                if made >= _HORIZON:
                    break
            if path[-1][0].visits:
                seat = world.player
                index, node = self._descend(world, path[-1][0], random)
                path.append((node, seat))
            else:
                index = advice.likely(world, range(len(world.options)), random)
        return [leads for leads in seen if leads]

    def _descend(self, world: State, parent: Node, random: Random) -> tuple[int, Node]:
        seat, heap = world.player, world.heap
        keys = [(seat, _seen_as(answer, heap, seat)) for answer in world.options]
        tried = {i: parent.children[key] for i, key in enumerate(keys) if key in parent.children}
        for node in tried.values():
            node.offers += 1
        # New moves are let in slowly, or a wide choice would never have one tried twice.
        if len(tried) < len(keys) and len(tried) ** 2 <= parent.visits:
            index = self.advice.likely(
                world, [i for i in range(len(keys)) if i not in tried], random
            )
            return index, parent.children.setdefault(keys[index], Node(offers=1))
        return max(tried.items(), key=lambda entry: self._promise(entry[1]))

    def _promise(self, node: Node) -> float:
        return self._worth(node) + _EXPLORATION * sqrt(log(node.offers) / node.visits)


def _is_at_rest(world: State) -> bool:
    """Whether a player is offered actions, with none half done."""
    is_offer = world.question is not None and isinstance(world.question.node, ir.Offer)
    return is_offer and not any(frame[CODE].is_busy for frame in world.frames)


def _seen_as(value: Any, heap: Heap, seat: int) -> Hashable:
    """An answer as its chooser sees it, so that it is the same move in every deal."""
    if type(value) is Piece:
        zone = heap[value.at]
        return (value.design if heap[value.at + KNOWN] >> seat & 1 else None), zone and zone.at
    if type(value) is tuple:
        return tuple([_seen_as(item, heap, seat) for item in value])
    return value  # type: ignore[no-any-return]
