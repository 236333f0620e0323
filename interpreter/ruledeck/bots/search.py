"""Picks a move by information-set Monte Carlo tree search, with a tree for each seat.

The real game is never played ahead: each look ahead starts from a `resample`, a deal that the seat
cannot tell from the real one. Budgets are small, so the first move is chosen by sequential halving,
with every candidate tried on the same deals and the same luck. Later moves are chosen by UCB.

A seat's tree branches only on what that seat sees of each move. In one shared tree, a rival would
answer a face-down card as if it were face up, and whoever moved first would play too warily.

A deal takes a rival's past unseen answers as random. So their sealed answers to come are random
too, and count as chance and not as moves. Otherwise the first of two bidders would expect a
thoughtful bid and the second a random one, and the seats of a symmetric game would not be even.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from math import inf, log, sqrt
from random import Random

from attrs import Factory, define

from ruledeck.bots import outcomes
from ruledeck.bots.advice import Advice
from ruledeck.bots.policy import Policy
from ruledeck.bots.sealed import SealedQuestions, told_part
from ruledeck.engine import Harness, Inspector, Piece, State
from ruledeck.errors import RuleError, UsageError
from ruledeck.ir import nodes as ir

_HORIZON = 4  # moves looked ahead before `standing` is asked, once no action is half done
_LONGEST_HORIZON = 16  # the same, however the game stands
_BLIND_HORIZON = 200  # for a game with no `standing`, where only an ending tells anything
_MOST_GUESSES = 50  # rivals' sealed answers in a row
_EXPLORATION = 0.5  # UCB's constant
_TINY = 1e-9  # in place of a divisor of zero

# Against 1 for a win and -1 for a loss:
_LEAD_WORTH = 0.5  # the largest change of lead seen
_SCORE_WORTH = 1.0  # the gap between the best and worst final scores seen
_POLICY_WORTH = 0.05  # each unit of log odds that the policy gives a first move


@define
class Node:
    """A move as one seat sees it. The totals are that seat's, and kept only for its own moves."""

    visits: int = 0
    offers: int = 0  # how often it was legal when its parent was visited
    wins: float = 0.0  # less losses
    gains: float = 0.0  # in the lead by `standing`
    endings: int = 0  # the visits that saw the game out
    scores: float = 0.0  # the lead in score, at those endings
    children: dict[Hashable, Node] = Factory(dict)


class Search:
    def __init__(self, state: State, random: Random, policy: Policy | None = None) -> None:
        self.state = state
        self.random = random
        self.advice = Advice(state.game, policy)
        self.first_moves: dict[int, Node] = {}
        self._trees = [Node() for _ in range(state.game.players)]
        self._sample: Callable[[], State]
        self._sealed: SealedQuestions
        self._largest_gain = _TINY
        self._least_score = inf
        self._most_score = -inf

    def best(self, budget: int, among: Sequence[int]) -> int:
        """The best of the moves at these positions."""
        try:
            world = self._first_deal()
        except UsageError:  # with no deal to imagine, any look ahead would be in the true one
            return self.random.choice(among)
        count = self.state.move_count
        weights = (self.advice.weights(world) + [1.0] * count)[:count]
        # Drawn by weight. The order decides which are tried, and breaks ties.
        waits = {index: self.random.expovariate(weights[index]) for index in among}
        candidates = sorted(among, key=waits.__getitem__)[: max(2, budget // 2)]
        nodes = self.first_moves = {index: Node() for index in candidates}
        trust = _POLICY_WORTH if self.advice.policy else 0.0
        while len(candidates) > 1:
            rounds = (len(candidates) - 1).bit_length()
            for _ in range(max(1, budget // (rounds * len(candidates)))):
                if nodes[candidates[0]].visits:
                    world = self._deal()
                luck, before = self.random.getrandbits(64), self.advice.leads(world)
                for index in candidates:
                    self._look_ahead(world.clone(), index, before, luck)
                budget -= len(candidates)
            candidates.sort(key=lambda i: -self._value(nodes[i]) - trust * log(weights[i]))
            del candidates[max(1, min((len(candidates) + 1) // 2, budget // 2)) :]
        return candidates[0]

    def _first_deal(self) -> State:
        """Also finds the sealed questions, and settles how later deals are drawn."""
        seat, seed = self.state.player, self.random.getrandbits(64)
        self._sample = Inspector(self.state).sampler(seat, seed)
        world = self._deal()
        self._sealed = SealedQuestions(world.clone(), self.random)
        if self._sealed.is_asked(Inspector(world)):
            # Or the last bidder would have fewer guesses at the others' bids than the first.
            self._sample = Inspector(self.state).sampler(seat, seed + 1, is_sealed=True)
        return world

    def _deal(self) -> State:
        world = self._sample()
        Harness(world).set_invariants(False)
        return world

    def _value(self, node: Node) -> float:
        total = node.wins + _LEAD_WORTH * node.gains / self._largest_gain
        if node.endings and self._most_score > self._least_score:
            middle = (self._most_score + self._least_score) / 2
            above_middle = node.scores - node.endings * middle
            total += _SCORE_WORTH * above_middle / (self._most_score - self._least_score)
        return total / node.visits

    def _look_ahead(self, world: State, index: int, before: list[float] | None, luck: int) -> None:
        path = [(self.first_moves[index], self.state.player)]
        try:
            # A deal can have fewer moves than the real game only if the rules leak.
            seen = self._play(world, index, path, luck) if index < world.move_count else []
        except RuleError:  # an imagined deal can break rules that no real one would
            seen = []
        for node, _ in path:
            node.visits += 1
        if before and seen:
            gains = [sum(at) / len(seen) - old for old, *at in zip(before, *seen, strict=True)]
            self._largest_gain = max(self._largest_gain, *map(abs, gains))
            for node, seat in path:
                node.gains += gains[seat]
        if world.result:
            wins = outcomes.wins(world.result)
            scores = outcomes.leads(world.game, world.result.scores)
            self._least_score = min(self._least_score, *scores)
            self._most_score = max(self._most_score, *scores)
            for node, seat in path:
                node.wins += wins[seat]
                node.endings += 1
                node.scores += scores[seat]

    def _play(
        self, world: State, index: int, path: list[tuple[Node, int]], luck: int
    ) -> list[list[float]]:
        """Plays on, adding the trees' nodes to `path`. Gives the leads where they were judged.

        They are judged when the first move has settled and again at the horizon. The one is free
        of the rollout's blunders, and the other sees what the move leads to.
        """
        advice, seen = self.advice, list[list[float] | None]()
        cursors = list(self._trees)  # where each seat is in its own tree
        inspector = Inspector(world)
        # Apart, so that every candidate meets the same guesses whatever else it draws.
        random, guesses = Random(luck), Random(luck + 1)
        longest = _LONGEST_HORIZON if advice.can_judge else _BLIND_HORIZON
        is_in_tree = True
        is_sealed = self._sealed.is_asked(inspector)
        made = 0
        while True:
            made += world.game.players if is_sealed else 1  # it stands for every seat's answer
            mover, answer = world.player, inspector.answers[index]
            is_told = is_in_tree and not inspector.is_secret
            world.apply_index(index)
            is_sealed = self._guess_rivals(inspector, guesses)
            if is_in_tree:
                _follow(inspector, cursors, mover, answer if is_told else None)
                cursors[mover] = path[-1][0]
            is_last = made >= longest or world.over
            if advice.can_judge and (is_last or _is_at_rest(inspector)):
                is_last = is_last or made >= _HORIZON
                if not seen or is_last:
                    seen.append(advice.leads(world))
            if is_last:
                break
            is_in_tree = is_in_tree and (len(path) == 1 or path[-1][0].visits > 0)
            if is_in_tree:
                index, node = self._descend(world, cursors[world.player], random)
                path.append((node, world.player))
            else:
                index = advice.likely(world, range(world.move_count), random)
        return [leads for leads in seen if leads]

    def _guess_rivals(self, inspector: Inspector, guesses: Random) -> bool:
        """Answers rivals' sealed questions by lot, and says whether the next question is sealed."""
        world = inspector.state
        for _ in range(_MOST_GUESSES):
            if not self._sealed.is_asked(inspector):
                return False
            if world.player == self.state.player:
                break
            world.apply_index(int(guesses.random() * world.move_count))
        return True

    def _descend(self, world: State, parent: Node, random: Random) -> tuple[int, Node]:
        seat, inspector = world.player, Inspector(world)
        keys = [(seat, _seen_as(inspector, answer, seat)) for answer in inspector.answers]
        known = ((index, parent.children.get(key)) for index, key in enumerate(keys))
        tried = {index: node for index, node in known if node and node.visits}
        for node in tried.values():
            node.offers += 1
        # New moves are let in slowly, or a wide choice would never have one tried twice.
        visits = sum(node.visits for node in tried.values())
        if len(tried) < len(keys) and len(tried) ** 2 <= visits:
            untried = [index for index in range(len(keys)) if index not in tried]
            index = self.advice.likely(world, untried, random)
            return index, parent.children.setdefault(keys[index], Node(offers=1))
        return max(tried.items(), key=lambda entry: self._upper_bound(entry[1]))

    def _upper_bound(self, node: Node) -> float:
        return self._value(node) + _EXPLORATION * sqrt(log(node.offers) / node.visits)


def _follow(inspector: Inspector, cursors: list[Node], mover: int, told: Hashable) -> None:
    """Takes the other seats down their trees by what each saw of a move; None if it was secret."""
    for seat, node in enumerate(cursors):
        if seat != mover:
            key = mover, _seen_as(inspector, told, seat)
            cursors[seat] = node.children.get(key) or node.children.setdefault(key, Node())


def _is_at_rest(inspector: Inspector) -> bool:
    """Whether a player is offered actions, with none half done."""
    return isinstance(inspector.question, ir.Offer) and not inspector.is_mid_action


def _seen_as(inspector: Inspector, value: Hashable, seat: int) -> Hashable:
    """An answer as a seat sees it, so that it is the same move in every deal."""
    if type(value) is Piece:
        zone = inspector.zone_of(value)
        design = value.design if inspector.knows(seat, value) else None
        return design, zone.at if zone else None
    if type(value) is tuple:
        return tuple([_seen_as(inspector, item, seat) for item in told_part(value)])
    return value
