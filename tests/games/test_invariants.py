"""A house rule that amends a def for a while must not trip a book's bookkeeping."""

from random import Random

import pytest

import ruledeck
from ruledeck.engine import Inspector

AMENDMENTS = [
    ("cpu", "modify memory_slots(p) if p != active: 0"),
    ("cpu", "modify hand_limit(p): 2 if round % 2 == 0 else it"),
    ("harddrive", "modify allowance(p) if p.actions == 1: it - 2"),
    ("harddrive", "modify full_hand(p) if count(p.hand) >= hand_size: it + 1"),
    ("netwar", "modify shield_limit: it - 1"),
    ("netwar", "modify may_enter(p, s) if quiet_turns % 2 == 1: it and depth(p, s) > 2"),
    ("terminal01", "modify stack_limit(p) if round_number % 2 == 0: 1"),
    ("terminal01", "modify chain_limit(p) if round_number % 2 == 0: 0"),
    ("windows93", "modify clicks_due(p) if p.clicks == 0: it + 1"),
    ("windows93", "modify roots_fit(child, _) if active.seat == 0: child.root != root_0"),
]


@pytest.mark.parametrize(("name", "amendment"), AMENDMENTS)
def test_no_invariant_fails(tmp_path, name, amendment):
    file = tmp_path / "house.rules"
    file.write_text(f'variant "House" of {name}\n{amendment}\n')
    game, random = ruledeck.load(file), Random(0)
    for seed in range(2):
        state = game.start(seed, invariants=True)
        hints = Inspector(state).hints()
        while not state.over and state.moves_made < 250:
            moves = range(state.move_count)
            weights = [1 + interest for interest in hints.interests(state, moves)]
            state.apply_index(random.choices(moves, weights)[0])
        assert state.moves_made > 20
