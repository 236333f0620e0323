"""A state machine with an invariant of its own. Run it with `pytest examples/properties`."""

from hypothesis import settings
from hypothesis.stateful import invariant

from ruledeck import strategies


class Leduc(strategies.GameMachine):
    game = "leduc"

    @invariant()
    def the_chips_add_up_at_the_end(self):
        assert not self.state.over or sum(self.state.result.scores) == 0


TestLeduc = Leduc.TestCase
TestLeduc.settings = settings(
    TestLeduc.settings, max_examples=5, stateful_step_count=10, derandomize=True
)
