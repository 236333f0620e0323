"""What each op does and where it leads, as data: the control-flow graph of the compiled rules.

Playing needs none of this. It lets the optimiser follow the ops as they were wired, and so know
nothing of the order of costs, hooks and phases. An op that is not described is simply run, so
describe one only if its record says all that it does with the log off and chance not pausing.
"""

from __future__ import annotations

from ruledeck.engine.runtime.frames import Code, Op, Question
from ruledeck.engine.runtime.layout import HookTable
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.source import Span
from ruledeck.source.readonly import readonly


@readonly
class Step:
    """`following` is the op that comes next, once any branch, loop or call is over."""

    following: Op


@readonly
class Change(Step):
    """A statement that changes the game, with no hook to see it."""

    node: ir.SetVar | ir.Move | ir.Effect


@readonly
class Store(Step):
    slot: int
    value: ir.Expr


@readonly
class Check(Step):
    """Fails unless the condition holds."""

    condition: ir.Expr


@readonly
class Branch(Step):
    condition: ir.Expr
    then: Op
    otherwise: Op


@readonly
class Loop(Step):
    """`head` begins each lap. A `for` has another op before that, which `is_start` marks."""

    node: ir.For | ir.While
    head: Op
    body: Op
    is_start: bool = False


@readonly
class Call(Step):
    code: Code
    arguments: tuple[ir.Expr, ...]
    site: Span
    into: int | None
    resume: Op


@readonly
class Keep(Step):
    """Stores the value of the call just made."""

    into: int


@readonly
class Trigger(Step):
    """Calls a `before` or `after` hook that no piece bears, if its guard holds."""

    hook: model.Hook
    guard: ir.Expr | None
    on_end: Op | None


@readonly
class Hooks(Step):
    """Lists the hooks in force as pending. It does more only if the guard of one of them holds."""

    table: HookTable
    sets_on_end: bool = False
    on_end: Op | None = None


@readonly
class PhaseChange(Step):
    """On leaving the phase, it also sets `ON_END` to the following op."""

    is_leaving: bool


@readonly
class FireTriggers(Step):
    """Calls any `whenever` that is due."""


@readonly
class Verify(Step):
    """Checks the invariants if that is wanted and due, unless an action or hook is half done."""


@readonly
class Perform(Step):
    """Calls the action that a player has just answered with, and goes on at `following`."""

    node: ir.Offer


@readonly
class Chosen(Step):
    """Stores the answer to a `choose`."""

    node: ir.Choose


@readonly
class Traced(Step):
    """Tells the tracer that this statement or rule has started."""

    what: ir.Statement | model.Routine | model.Hook


@readonly
class Ask:
    """Lists an offer's moves, and pauses."""

    node: ir.Offer
    question: Question
    resume: Op


@readonly
class Choose:
    """Lists the answers to a `choose`, and pauses."""

    node: ir.Choose
    question: Question
    resume: Op


@readonly
class Transfer:
    """Pushes or ends frames, and changes nothing else: `use`, `pay`, `proceed` and `end`."""


@readonly
class Finish:
    node: ir.Finish


@readonly
class Leave:
    """Pops the frame, and hands its result to the caller."""


Description = (
    Change | Store | Check | Branch | Loop | Call | Keep | Trigger | Hooks | PhaseChange
    | FireTriggers | Verify | Perform | Chosen | Traced | Ask | Choose | Transfer | Finish | Leave
)  # fmt: skip
