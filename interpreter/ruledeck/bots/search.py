"""Picks a move by information-set Monte Carlo tree search.

The real game is never played ahead: each look ahead starts from a `resample`, a deal that the seat
cannot tell from the real one. Budgets are small, so the first move is chosen by sequential halving,
with every candidate tried on the same deals and the same luck. Below it, one tree is shared by all
deals and descended by UCB over the moves that each deal allows.
"""

from __future__ import annotations

from collections.abc import Hashable
from math import log, sqrt
from random import Random

from attrs import Factory, define

from ruledeck.bots.advice import Advice
from ruledeck.engine import Harness, Inspector, Piece, State
from ruledeck.errors import RuleError
from ruledeck.ir import nodes as ir

_HORIZON = 4  # moves looked ahead before `standing` is asked, once no action is half done
_LONGEST_HORIZON = 16  # the same, however the game stands
_BLIND_HORIZON = 200  # for a game with no `standing`, where only an ending tells anything
_EXPLORATION = 0.5  # UCB's constant
_TINY = 1e-9  # in place of a divisor of zero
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
        self.state = state
        self.random = random
        self.advice = Advice(state.game)
        self.zeros = [0.0] * state.game.players
        self.largest_gain = _TINY

    def best(self, budget: int) -> int:
        world = self._deal()
        candidates = self._by_interest(world)[: max(2, budget // 2)]
        nodes = {index: Node() for index in candidates}
        while len(candidates) > 1:
            rounds = (len(candidates) - 1).bit_length()
            for _ in range(max(1, budget // (rounds * len(candidates)))):
                if nodes[candidates[0]].visits:
                    world = self._deal()
                luck, before = self.random.getrandbits(64), self.advice.leads(world)
                for index in candidates:
                    self._look_ahead(world.clone(), index, nodes[index], before, Random(luck))
                budget -= len(candidates)
            candidates.sort(key=lambda index: -self._value(nodes[index]))
            del candidates[max(1, min((len(candidates) + 1) // 2, budget // 2)) :]
        return candidates[0]

    def _deal(self) -> State:
        world = self.state.resample(self.state.player, self.random.getrandbits(64))
        Harness(world).set_invariants(False)
        return world

    def _by_interest(self, world: State) -> list[int]:
        """Every move, drawn by weight. The order decides which are tried, and breaks ties."""
        count = self.state.move_count
        weights = (self.advice.weights(world) + [1.0] * count)[:count]
        waits = [self.random.expovariate(weight) for weight in weights]
        return sorted(range(count), key=waits.__getitem__)

    def _value(self, node: Node) -> float:
        return (node.wins + _LEAD_WORTH * node.gains / self.largest_gain) / node.visits

    def _look_ahead(
        self, world: State, index: int, first: Node, before: list[float] | None, random: Random
    ) -> None:
        path = [(first, self.state.player)]
        wins = gains = self.zeros
        try:
            # A deal can have fewer moves than the real game only if the rules leak.
            seen = self._play(world, index, path, random) if index < world.move_count else []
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
        for made in range(1, (_LONGEST_HORIZON if advice.can_judge else _BLIND_HORIZON) + 1):
            world.apply_index(index)
            if world.over:
                break
            if advice.can_judge and (made == _LONGEST_HORIZON or _is_at_rest(world)):
                if not seen or made >= _HORIZON:
                    seen.append(advice.leads(world))
                if made >= _HORIZON:
                    break
            if path[-1][0].visits:
                seat = world.player
                index, node = self._descend(world, path[-1][0], random)
                path.append((node, seat))
            else:
                index = advice.likely(world, range(world.move_count), random)
        return [leads for leads in seen if leads]

    def _descend(self, world: State, parent: Node, random: Random) -> tuple[int, Node]:
        seat, inspector = world.player, Inspector(world)
        keys = [(seat, _seen_as(inspector, answer, seat)) for answer in inspector.answers]
        tried = {i: parent.children[key] for i, key in enumerate(keys) if key in parent.children}
        for node in tried.values():
            node.offers += 1
        # New moves are let in slowly, or a wide choice would never have one tried twice.
        if len(tried) < len(keys) and len(tried) ** 2 <= parent.visits:
            index = self.advice.likely(
                world, [i for i in range(len(keys)) if i not in tried], random
            )
            return index, parent.children.setdefault(keys[index], Node(offers=1))
        return max(tried.items(), key=lambda entry: self._upper_bound(entry[1]))

    def _upper_bound(self, node: Node) -> float:
        return self._value(node) + _EXPLORATION * sqrt(log(node.offers) / node.visits)


def _is_at_rest(world: State) -> bool:
    """Whether a player is offered actions, with none half done."""
    inspector = Inspector(world)
    return isinstance(inspector.question, ir.Offer) and not inspector.is_mid_action


def _seen_as(inspector: Inspector, value: Hashable, seat: int) -> Hashable:
    """An answer as its chooser sees it, so that it is the same move in every deal."""
    if type(value) is Piece:
        zone = inspector.zone_of(value)
        design = value.design if inspector.knows(seat, value) else None
        return design, zone.at if zone else None
    if type(value) is tuple:
        return tuple([_seen_as(inspector, item, seat) for item in value])
    return value
