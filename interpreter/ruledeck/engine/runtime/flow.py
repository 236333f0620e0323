"""What each op does and where it leads, as data: the control-flow graph of the compiled rules.

Playing needs none of this. It lets the optimiser follow the ops as they were wired, and so know
nothing of the order of costs, hooks and phases. An op that is not described is simply run, so
describe one only if its record says all that it does with the log off and chance not pausing.
"""

from __future__ import annotations

from attrs import frozen

from ruledeck.engine.runtime.frames import Code, Op, Question
from ruledeck.engine.runtime.layout import HookTable
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.source import Span


@frozen
class Step:
    """`following` is the op that comes next, once any branch, loop or call is over."""

    following: Op


@frozen
class Change(Step):
    """A statement that changes the game, with no hook to see it."""

    node: ir.SetVar | ir.Move | ir.Effect


@frozen
class Store(Step):
    slot: int
    value: ir.Expr


@frozen
class Check(Step):
    """Fails unless the condition holds."""

    condition: ir.Expr


@frozen
class Branch(Step):
    condition: ir.Expr
    then: Op
    otherwise: Op


@frozen
class Loop(Step):
    """`head` begins each lap. A `for` has another op before that, which `is_start` marks."""

    node: ir.For | ir.While
    head: Op
    body: Op
    is_start: bool = False


@frozen
class Call(Step):
    code: Code
    arguments: tuple[ir.Expr, ...]
    site: Span
    into: int | None
    resume: Op


@frozen
class Keep(Step):
    """Stores the value of the call just made."""

    into: int


@frozen
class Trigger(Step):
    """Calls a `before` or `after` hook that no piece bears, if its guard holds."""

    hook: model.Hook
    guard: ir.Expr | None
    on_end: Op | None


@frozen
class Hooks(Step):
    """Lists the hooks in force as pending. It does more only if the guard of one of them holds."""

    table: HookTable
    sets_on_end: bool = False
    on_end: Op | None = None


@frozen
class PhaseChange(Step):
    """On leaving the phase, it also sets `ON_END` to the following op."""

    is_leaving: bool


@frozen
class FireTriggers(Step):
    """Calls any `whenever` that is due."""


@frozen
class Verify(Step):
    """Checks the invariants if that is wanted and due, unless an action or hook is half done."""


@frozen
class Perform(Step):
    """Calls the action that a player has just answered with, and goes on at `following`."""

    node: ir.Offer


@frozen
class Chosen(Step):
    """Stores the answer to a `choose`."""

    node: ir.Choose


@frozen
class Traced(Step):
    """Tells the tracer that this statement or rule has started."""

    what: ir.Statement | model.Routine | model.Hook


@frozen
class Ask:
    """Lists an offer's moves, and pauses."""

    node: ir.Offer
    question: Question
    resume: Op


@frozen
class Choose:
    """Lists the answers to a `choose`, and pauses."""

    node: ir.Choose
    question: Question
    resume: Op


@frozen
class Transfer:
    """Pushes or ends frames, and changes nothing else: `use`, `pay`, `proceed` and `end`."""


@frozen
class Finish:
    node: ir.Finish


@frozen
class Leave:
    """Pops the frame, and hands its result to the caller."""


Description = (
    Change | Store | Check | Branch | Loop | Call | Keep | Trigger | Hooks | PhaseChange
    | FireTriggers | Verify | Perform | Chosen | Traced | Ask | Choose | Transfer | Finish | Leave
)  # fmt: skip
