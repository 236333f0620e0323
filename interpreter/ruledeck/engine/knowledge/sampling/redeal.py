"""The leak check's deal: another position that looks the same now, whatever has gone before.

A leak is in what a seat is shown, so a sample that agreed with all that it has been shown would
hide one. This deal is not fit for a bot: it keeps any secret that lies in a local.
"""

from __future__ import annotations

from random import Random

from ruledeck.engine.knowledge.sampling import mixes, swaps
from ruledeck.engine.runtime import chance
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.values import Piece
from ruledeck.errors import RuleError

_MOST_DEALS = 20


def redealt(machine: Machine, seat: int, seed: int) -> Machine | None:
    """None if each deal leaves the mover with no answer."""
    random = Random(seed)
    groups = swaps.groups(swaps.movable(machine, seat), mixes.without_a_past(machine, seat))
    kinds = swaps.kinds_wanted(machine, groups)
    for _ in range(_MOST_DEALS):
        other = swaps.without_past(machine)
        other.chance_counter = chance.first_counter(random.getrandbits(64))
        occupants: dict[Piece, Piece] = {}
        for group in groups:
            pool = sorted(group, key=swaps.by_name)
            random.shuffle(pool)
            occupants.update(zip(group, reversed(pool), strict=True))
        if not swaps.fit_kinds(occupants, groups, kinds):
            continue
        swaps.rewrite(other, occupants)
        for _, address, domain in swaps.unseen_variables(other, seat, only_listed=True):
            other.heap[address] = random.choice(domain)
        try:
            other.ask_again()
        except RuleError:
            continue
        other.restart_past()
        return other
    return None
