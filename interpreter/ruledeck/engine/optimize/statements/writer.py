"""Translates a run of ops to one Python function, by following their descriptions.

It starts at any op, even one inside a loop, and writes each op in turn until the rule returns or
pauses. A jump to the head or the end of an open loop becomes `continue` or `break`, and the arms
of a branch meet again at the op that follows it. An op reached in any other way is written again.
An op with no description is run as it is, so a new kind of statement needs no change here.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import assert_never

from ruledeck.engine.compile import legality, state_triggers
from ruledeck.engine.optimize.codegen.builder import name, py
from ruledeck.engine.optimize.expressions import hooks, inlining
from ruledeck.engine.optimize.expressions.emitter import Emitter
from ruledeck.engine.optimize.expressions.functions import Functions
from ruledeck.engine.optimize.statements import changes, early_offers, loops, questions
from ruledeck.engine.optimize.statements.calls import CallWriter, Tables
from ruledeck.engine.optimize.statements.outlines import Outlines
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.frames import (
    ON_END,
    PENDING_HOOKS,
    RESULT,
    Code,
    Op,
    parameters_of,
)
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.source import Span

_MOST_COPIES = 2  # of one op in a fragment, after which it jumps to that op's own
_FULL = 800  # nodes of callees written out in one fragment
_FEW_ACTIONS = 4  # in an offer whose answer is told apart by a test for each


Write = Callable[["Writer"], object]


def compile_fragment(
    functions: Functions,
    fragments: Tables,
    write: Write,
    note_stale: Callable[[], None],
    frame_length: int,
    frequency: float,
) -> Function | None:
    """The fragment calls `note_stale` on reaching a rule that had never run when it was written."""

    def emit(emitter: Emitter) -> ast.expr:
        emitter.frame_length = frame_length
        writer = Writer(emitter, fragments, note_stale, frequency)
        write(writer)
        return emitter.constant(None)

    return functions.compiled(["m", "h", "f"], emit)


class Writer(CallWriter):
    """Methods that give an op give the one to write next, or None if nothing more can run."""

    def __init__(
        self, emitter: Emitter, fragments: Tables, note_stale: Callable[[], None], frequency: float
    ) -> None:
        super().__init__(emitter, fragments)
        self.outlines = Outlines(emitter.program, emitter.summaries)
        self.note_stale = emitter.constant(note_stale)
        self.room = _FULL
        self.frequency = frequency  # of the whole fragment

    def ops(self, op: Op | None, until: Op | None) -> bool:
        scope, loop = self.scope, self.scope.loop
        while op is not None:
            if op is until:
                return True
            if loop and op is loop.head:
                loop.is_continued = True
                self.emitter.do("continue")
                return False
            if loop and op is loop.following:
                loop.is_left = True
                self.emitter.do("break")
                return False
            step = self.outlines.description(op)
            scope.written_ops[op] += 1
            is_repeated = scope.written_ops[op] > _MOST_COPIES and type(step) is not flow.Leave
            if is_repeated and self.has_frame:
                self.go_to(op)
                return False
            self.emitter.frequency = min(self.frequency, self.fragments.profile.frequency(op))
            with self.emitter.scratch():
                op = self._op(op, step)
        return False

    def _op(self, op: Op, step: flow.Description | None) -> Op | None:
        emitter, constant = self.emitter, self.emitter.constant
        match step:
            case None | flow.Transfer():
                if isinstance(emitter.program.flow.get(op), flow.Call):
                    emitter.do("note()", note=self.note_stale)
                self.hand_over(op)
            case flow.Leave():
                self._leave()
            case flow.Finish():
                changes.finish(self, step.node)
            case flow.Ask():
                questions.offer(self, step)
            case flow.Choose():
                questions.choose(self, step)
            case flow.Chosen():
                questions.keep_answer(self, step.node)
            case flow.Branch():
                return self._branch(step)
            case flow.Loop():
                return self._loop(step)
            case flow.Call():
                arguments = [*map(self.argument, step.arguments)]
                code = step.code
                returns = self._call(code, code.entry, arguments, step.site, step.resume, step.into)
                return step.following if returns else None
            case flow.Change():
                changes.change(self, op, step)
            case flow.Store():
                self.assign(step.slot, self.value(step.value))
            case flow.Keep():
                self.assign(step.into, py("m.returned"))
            case flow.Check():
                emitter.do("if not x: raise ValueError", x=self.value(step.condition))
            case flow.Trigger():
                self._trigger(op, step)
            case flow.Hooks():
                self._hooks(op, step)
            case flow.PhaseChange():
                emitter.do("m.phase_changes += 1")
                if step.is_leaving:
                    self.assign(ON_END, constant(step.following))
            case flow.FireTriggers():
                self._fire_triggers(op)
            case flow.Verify():
                self._verify()
            case flow.Perform():
                self._perform(op, step)
            case flow.Traced():
                self._traced(step)
            case _:
                assert_never(step)
        return step.following if isinstance(step, flow.Step) else None

    def _branch(self, step: flow.Branch) -> Op | None:
        emitter = self.emitter
        test = early_offers.condition(self, step.condition, step.then, step.otherwise)
        if known := emitter.known(test):
            return step.then if known[0] else step.otherwise
        with emitter.only_if(test) as statement:
            goes_on = self.ops(step.then, step.following)
        if step.otherwise is step.following:
            return step.following
        with emitter.branch(statement.orelse):
            goes_on |= self.ops(step.otherwise, step.following)
        return step.following if goes_on else None

    def _loop(self, step: flow.Loop) -> Op | None:
        """A `break` leaves one loop. So a callee's return from inside one is passed on after it."""
        emitter, scope = self.emitter, self.scope
        if self.has_frame or not any(isinstance(n, ir.Return) for n in ir.walk(*step.node.body)):
            return loops.loop(self, step)
        if scope.loop is None:
            scope.has_returned = emitter.store(emitter.constant(False))
        assert scope.has_returned
        following = loops.loop(self, step)
        emitter.do("if t: break", t=scope.has_returned)
        scope.returns += 1
        return following

    # Calls

    def _call(
        self,
        code: Code,
        entry: Op,
        arguments: Sequence[ast.expr],
        site: Span,
        resume: Op,
        into: int | None = None,
    ) -> bool:
        """Says whether the call can return without pausing."""
        emitter, outline = self.emitter, self.outlines.of(entry)
        emitter.tally.steps += 1
        # Inside a callee that is written out, all calls are: its outline has allowed for them.
        if outline is None or (self.has_frame and outline.size > self.room):
            self.call(code, entry, arguments, site, resume)
            result = py("m.returned")
        else:
            if self.has_frame:
                self.room -= outline.size
            with self.written_out(code, outline, arguments, site, resume) as callee:
                with emitter.inside([]) as body:
                    self.ops(entry, None)
                result = self.local(RESULT)
            self._place_callee(body, callee.returns)
            if not callee.returns:
                return False
        if into is not None:
            self.assign(into, result)
        return True

    def _if_read(self, entry: Op, arguments: list[ast.expr]) -> list[ast.expr]:
        """For arguments that cannot fail: none takes the place of any that the callee ignores."""
        outline, none = self.outlines.of(entry), self.emitter.constant(None)
        if outline is None or outline.is_read_whole:
            return arguments
        return [each if slot in outline.read else none for slot, each in enumerate(arguments)]

    def _place_callee(self, body: list[ast.stmt], returns: int) -> None:
        """Each return is a `break`, which needs a loop around it unless it is the last line."""
        if returns == 1 and isinstance(body[-1], ast.Break):
            self.emitter.block += body[:-1]
        elif returns:
            self.emitter.do("while True: pass").body = body
        else:
            self.emitter.block += body

    def _leave(self) -> None:
        emitter = self.emitter
        self.scope.returns += 1
        if not self.has_frame:
            if self.scope.loop:
                assert self.scope.has_returned
                emitter.do("t = True", t=self.scope.has_returned)
            emitter.do("break")
            return
        emitter.do("m.returned = x", x=self.local(RESULT))
        emitter.do("m.frames.pop()")
        emitter.do("return True")

    # Hooks

    def _trigger(self, op: Op, step: flow.Trigger) -> None:
        emitter, hook = self.emitter, step.hook
        assert hook.target
        code = emitter.program.codes[hook]
        with emitter.only_if(self.value(step.guard) if step.guard else emitter.constant(True)):
            if not code.is_compiled:  # it has never fired
                emitter.do("note()", note=self.note_stale)
                self.hand_over(op)
                return
            self.assign(ON_END, emitter.constant(step.on_end))
            arguments = [*map(self.local, range(len(parameters_of(hook))))]
            arguments += [emitter.constant(None), self.local(RESULT)]
            arguments = self._if_read(code.entry, arguments)
            self._call(code, code.entry, arguments, hook.target.span, step.following)

    def _hooks(self, op: Op, step: flow.Hooks) -> None:
        emitter, table = self.emitter, step.table
        arguments = [*map(self.local, range(len(parameters_of(table.hooks[0]))))]
        pending = emitter.store(hooks.entries(emitter, table, arguments))
        self.assign(PENDING_HOOKS, pending)
        if step.sets_on_end:
            self.assign(ON_END, emitter.constant(step.on_end))
        it = self.local(RESULT) if step.sets_on_end else emitter.constant(None)
        with hooks.if_any_applies(emitter, table, pending, arguments, it):
            self.hand_over(op)

    def _fire_triggers(self, op: Op) -> None:
        emitter = self.emitter
        bit = emitter.constant(state_triggers.NO_TRIGGER_DUE)
        with emitter.only_if(py("not m.up_to_date & bit", bit=bit)):
            emitter.note_call()
            with emitter.only_if(py("f(h)", f=emitter.later(lambda: emitter.functions.any_is_due))):
                self.hand_over(op)
            emitter.do("m.up_to_date |= bit", bit=bit)

    def _traced(self, step: flow.Traced) -> None:
        emitter, tracer = self.emitter, self.emitter.program.tracer
        first_hit = tracer.first_hit(step.what) if tracer else None
        assert first_hit
        inlining.note_hit(emitter, first_hit)

    def _verify(self) -> None:
        emitter = self.emitter
        if not self.is_mid_action:
            emitter.do(
                "if m.checks_invariants and not m.up_to_date & bit: verify(m, h)",
                bit=emitter.constant(state_triggers.INVARIANTS_HOLD),
                verify=emitter.constant(emitter.functions.verify),
            )

    # Actions

    def _perform(self, op: Op, step: flow.Perform) -> None:
        emitter = self.emitter
        actions = list(dict.fromkeys(selector.action for selector in step.node.selectors))
        have_run = all(emitter.program.codes[action].is_compiled for action in actions)
        if have_run and 0 < len(actions) <= _FEW_ACTIONS:
            self._one_of(step, actions, emitter.store(py("m.answer")))
        else:
            self.run_fragment(self.fragments.performers(op, step), py("m.answer[0]"), name("f"))

    def _one_of(self, step: flow.Perform, actions: list[model.Routine], move: ast.expr) -> None:
        emitter, (first, *others) = self.emitter, actions
        test = py("x[0] is a", x=move, a=emitter.constant(first))
        with emitter.only_if(test if others else emitter.constant(True)) as branch:
            self._action(step, first, move)
        if others:
            with emitter.branch(branch.orelse):
                self._one_of(step, others, move)

    def whole_action(self, step: flow.Perform, action: model.Routine) -> None:
        """Writes a fragment that performs this answer to an offer, and no more."""
        emitter = self.emitter
        if not emitter.program.codes[action].is_compiled:
            emitter.do("note()", note=self.note_stale)
        self._action(step, action, emitter.store(py("m.answer")))
        emitter.do("return True")

    def _action(self, step: flow.Perform, action: model.Routine, move: ast.expr) -> None:
        emitter, code = self.emitter, self.emitter.program.codes[action]

        def arguments(count: int) -> list[ast.expr]:
            return [py("x[i]", x=move, i=emitter.constant(slot + 1)) for slot in range(count)]

        count = len(action.parameters)
        if with_lets := legality.with_lets(action):
            names = {slot: (emitter.store(each), 0) for slot, each in enumerate(arguments(count))}
            move = emitter.store(emitter.value(with_lets, names))
            count = 1 + max(line.slot for line in action.header if isinstance(line, ir.SetLocal))
        self.assign(step.node.into, move)
        given = self._if_read(code.offered, arguments(count))
        self._call(code, code.offered, given, step.node.span, step.following)
