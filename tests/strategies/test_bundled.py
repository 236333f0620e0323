"""Every bundled game under the state machine, with its example house rules."""

import pytest
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

import ruledeck
from ruledeck import paths, strategies

# Other values of these options bring back an endless loop of the book, on purpose.
MENDED = {"cpu": {"reaction_chain": "off"}, "harddrive": {"spent_cards": "at_restart"}}


@pytest.mark.parametrize("name", paths.bundled_games())
def test_the_game_survives_the_machine(name, brief, at_length):
    attributes = {
        "game": ruledeck.load(name, options=MENDED.get(name)),
        "house_rules": sorted((paths.ROOT / "examples" / "house-rules" / name).glob("*.rules")),
        "max_moves": 1000 if at_length else 30,
    }
    # The database files examples under the name of the class.
    machine = type(name.title().replace("-", ""), (strategies.GameMachine,), attributes)
    chosen = at_length or settings(brief, max_examples=2, stateful_step_count=4)
    run_state_machine_as_test(machine, settings=chosen)
