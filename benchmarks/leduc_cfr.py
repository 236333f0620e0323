"""Solves Leduc, as the adapter gives it, with OpenSpiel's CFR+. Its value is -0.0856.

python benchmarks/leduc_cfr.py [ITERATIONS]
"""

from __future__ import annotations

import sys
import time

import pyspiel

import ruledeck
from ruledeck.adapters import openspiel_game

KNOWN_VALUE = -0.0856
ITERATIONS = 1000


def as_efg(state: pyspiel.State, numbers: list[dict[str, int]], lines: list[str]) -> None:
    """Writes the tree in Gambit's format, so that OpenSpiel's C++ can walk it without Python.

    `numbers` counts each player's information states from 1.
    """
    if state.is_terminal():
        lines.append(f't "" {len(lines)} "" {{ {" ".join(map(str, state.returns()))} }}')
        return
    if state.is_chance_node():
        outcomes = " ".join(f'"{action}" {chance!r}' for action, chance in state.chance_outcomes())
        lines.append(f'c "" {len(lines)} "" {{ {outcomes} }} 0')
    else:
        own = numbers[state.current_player()]
        number = own.setdefault(state.information_state_string(), len(own) + 1)
        actions = " ".join(f'"{action}"' for action in state.legal_actions())
        lines.append(f'p "" {state.current_player() + 1} {number} "{number}" {{ {actions} }} 0')
    for action in state.legal_actions():
        as_efg(state.child(action), numbers, lines)


def main(iterations: int) -> int:
    began = time.process_time()
    numbers: list[dict[str, int]] = [{}, {}]
    lines = ['EFG 2 R "Leduc" { "A" "B" } ""']
    as_efg(openspiel_game(ruledeck.load("leduc")).new_initial_state(), numbers, lines)
    game = pyspiel.load_efg_game("\n".join(lines))
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    value = pyspiel.expected_returns(game.new_initial_state(), solver.average_policy(), -1, True)[0]
    states = sum(map(len, numbers))
    print(f"{states} information states; value {value:.4f}, against {KNOWN_VALUE}")
    print(f"{iterations} iterations, {time.process_time() - began:.0f} CPU seconds")
    return 0 if round(value, 4) == KNOWN_VALUE else 1


if __name__ == "__main__":
    raise SystemExit(main(int(sys.argv[1]) if sys.argv[1:] else ITERATIONS))
