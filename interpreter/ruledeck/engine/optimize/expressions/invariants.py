"""The Python form of the check of all invariants.

One that takes some work is skipped until something that it reads is written. Its entry among the
memos is the steps that it took when it last held.
"""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from ruledeck.engine.compile import legality
from ruledeck.engine.optimize.codegen.builder import py
from ruledeck.engine.optimize.expressions import memos
from ruledeck.engine.optimize.writes import WHEREABOUTS
from ruledeck.ir import model

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter

_WORTH_SKIPPING = 30  # in weight; each write must drop the entries that it outdates


def all_hold(emitter: Emitter) -> ast.expr:
    emitter.is_outermost = True
    for invariant in emitter.program.rules.invariants:
        emitter.start_expression()
        with emitter.scratch():
            if _can_skip(emitter, invariant):
                _check_if_outdated(emitter, invariant)
            else:
                holds = emitter.value(legality.invariant_test(invariant), {})
                emitter.do("if not x: return False", x=holds)
    return emitter.constant(True)


def _can_skip(emitter: Emitter, invariant: model.Invariant) -> bool:
    """Most moves change some piece's whereabouts."""
    kept = emitter.functions.memos
    if kept.profile is None or (reads := kept.reads[invariant]) is None:
        return False
    weight = emitter.summaries[legality.invariant_test(invariant)].weight
    is_worth_it = weight >= _WORTH_SKIPPING and WHEREABOUTS not in reads.inputs
    return is_worth_it and kept.has_room_for(invariant)


def _check_if_outdated(emitter: Emitter, invariant: model.Invariant) -> None:
    entry = memos.entry(emitter, invariant)
    steps = emitter.store(py("h[mode][slot]", **entry))
    emitter.do(
        "if not c:\n t, c = test(h)\n if not t: return False\n h[mode][slot] = c",
        c=steps,
        t=emitter.fresh(),
        test=emitter.later(lambda: emitter.functions.costed_invariant(invariant)),
        **entry,
    )
    emitter.charge(steps)
