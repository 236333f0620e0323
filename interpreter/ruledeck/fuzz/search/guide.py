"""Gives the `learned` policy that plays the first part of some games.

Random play seldom builds a strong position or brings a game near its end, and a policy that plays
to win does both. A full training costs more than a whole run, so this is a very brief one.
"""

from __future__ import annotations

from random import Random

from ruledeck.bots.learning import selfplay
from ruledeck.bots.policy import Policy
from ruledeck.engine import Game, State
from ruledeck.fuzz.search.policy import Chooser
from ruledeck.workers import stopping

_ROUNDS = 4
_ROUND_MOVES = 800
_ROUND_GAMES = 30


def briefly_trained(game: Game) -> Policy:
    from ruledeck.bots.learning.update import improved  # numpy is slow to import

    policy = Policy()
    for number in range(_ROUNDS):
        task = selfplay.Task(policy, f"guide {number}", _ROUND_MOVES, _ROUND_GAMES)
        experience = selfplay.play(game, task)
        if stopping():
            break
        policy = improved(policy, [experience], number / _ROUNDS)
    return policy


def leading(policy: Policy, state: State, moves: int, random: Random, then: Chooser) -> Chooser:
    """The policy picks until the game has so many moves."""
    return lambda answers: (
        policy.pick(state, random.random()) if state.moves_made < moves else then(answers)
    )
