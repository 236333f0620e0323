"""The state machine finds each fault in `examples/broken/`, and shrinks it to a short script."""

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from ruledeck import RuleError, limits, load, paths, strategies

BROKEN = paths.ROOT / "examples" / "broken"
LOOP = "without reaching a choice"

# What the error says, and the fewest moves that show it.
FAULTS = {
    "doubling": ("digits", 333),
    "error": ("division by zero", 2),
    "feedback": (LOOP, 3),
    "invariant": ("nobody is in debt", 5),
    "leak": ('the panel "Totals" depends on', 1),
    "loop": (LOOP, 3),
    "opening-wild": ("has no legal move", 0),
    "repeat": ("can be played for ever", 2),
    "stale-suit": ("named only for an eight", 4),
    "stuck": ("has no legal move", 1),
    "telltale-moves": ("may not know", 1),
}
QUICK_TO_SHRINK = ("error",)  # `make fuzz` shrinks them all


def test_every_example_is_listed():
    assert {path.stem for path in BROKEN.glob("*.rules")} == set(FAULTS)


@pytest.mark.parametrize("name", FAULTS)
def test_the_fault_is_found_and_its_script_fails_again(name, brief, at_length, monkeypatch):
    message, fewest = FAULTS[name]
    rules = load(BROKEN / f"{name}.rules")
    if message == LOOP:
        monkeypatch.setattr(limits, "STEPS", 1000)  # the same loop at a thousandth of the wait
    shrinks = at_length or name in QUICK_TO_SHRINK
    chosen = brief if shrinks else settings(brief, phases=[Phase.generate])

    class Broken(strategies.GameMachine):
        game = rules

    with pytest.raises(RuleError, match=message) as failure:
        run_state_machine_as_test(Broken, settings=settings(chosen, max_examples=1000))

    script = [line for line in failure.value.__notes__ if line.startswith("state")]
    names = {"Broken": Broken}
    with pytest.raises(RuleError, match=message):
        exec("\n".join(script), names)
    if shrinks:
        assert len(names["state"].moves) <= 2 * fewest  # the shortest may need another deal
