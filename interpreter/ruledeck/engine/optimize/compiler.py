"""What the machines of one program share. A short run never imports the parts that compile."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from ruledeck.engine.optimize.moves import MovePool
from ruledeck.engine.optimize.profile import Profile
from ruledeck.engine.runtime.program import Program

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.functions import Functions
    from ruledeck.engine.optimize.statements.fragments import Fragments

# A longer gap saves copying, but an error then has more moves to walk again.
_MOVES_PER_CHECKPOINT = 512
_MOVES_PER_CHECKPOINT_AFTER_ERROR = 64


class Compiler:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.profile = Profile(program)
        self.pool = MovePool(is_in_use=program.tracer is None)  # a tracer must not see replays
        self.moves_per_checkpoint = _MOVES_PER_CHECKPOINT

    def expect_errors(self) -> None:
        self.moves_per_checkpoint = _MOVES_PER_CHECKPOINT_AFTER_ERROR

    @cached_property
    def functions(self) -> Functions:
        from ruledeck.engine.optimize.expressions.functions import Functions

        return Functions(self.program)

    @cached_property
    def hint_functions(self) -> Functions:
        from ruledeck.engine.optimize.expressions.hints import HintFunctions

        return HintFunctions(self.program)

    @cached_property
    def masked_hint_functions(self) -> Functions:
        from ruledeck.engine.optimize.expressions.hints import MaskedHintFunctions

        return MaskedHintFunctions(self.program)

    @cached_property
    def fragments(self) -> Fragments:
        from ruledeck.engine.optimize.statements.fragments import Fragments

        return Fragments(self.functions, self.profile)
