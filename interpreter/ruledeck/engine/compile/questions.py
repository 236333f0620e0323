"""The ops at which a game pauses for a player: `offer`, `pick` and `choose`."""

from __future__ import annotations

from ruledeck.engine.compile import state_triggers
from ruledeck.engine.compile.context import Context
from ruledeck.engine.runtime import flow, log, merging
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.frames import RESUME, Code, Frame, Op, Question
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.primitives import too_deep
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Heap, Player, Skip
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Fault, Items, Value
from ruledeck.limits import CALL_DEPTH
from ruledeck.source import Span


def _stuck(player: Player, *what: Value) -> Fault:
    return Fault(player, " must ", *what, kind="stuck")


def _no_move(player: Player, node: ir.Offer) -> Fault:
    names = ", ".join(selector.action.name for selector in node.selectors)
    return _stuck(player, f"move, but has no legal move among: {names or 'no actions'}")


def offer(context: Context, node: ir.Offer, following: Op) -> Op:
    program = context.program
    listing = program.evaluator.offer(node)
    answered = _keep_move if node.only_pick else _perform_move
    resume = context.resume_point(context.at(node.span, answered(context, node, following)))

    def ask(machine: Machine, heap: Heap, frame: Frame) -> None:
        player, moves = listing(heap, frame[:])
        if not moves:
            raise _no_move(player, node)
        if len(machine.frames) > CALL_DEPTH:
            raise too_deep(node.selectors[0].action.name)
        frame[RESUME] = resume
        machine.question = question
        machine.player = player.seat
        machine.answers = moves
        machine.running = False
        if machine.events is not None:
            log.asked(machine)

    restart = state_triggers.settle(context, node.span, context.at(node.span, ask))
    question = context.resume_point(Question(node, ask, restart))
    context.described(ask, flow.Ask(node, question, resume))
    return restart


def _keep_move(context: Context, node: ir.Offer, following: Op) -> Op:
    completions = context.program.evaluator.completions

    def keep(machine: Machine, heap: Heap, frame: Frame) -> Op:
        move = machine.answer
        frame[node.into] = completions[move[0]](heap, *move[1:])
        return following

    return keep


def _perform_move(context: Context, node: ir.Offer, following: Op) -> Op:
    program, into = context.program, node.into
    completions = program.evaluator.completions
    calls = _action_calls(program, node.span)
    settle = context.resume_point(state_triggers.settle(context, node.span, following))

    def perform(machine: Machine, heap: Heap, frame: Frame) -> None:
        move = machine.answer
        code, padding, has_lets = calls[move[0]]
        if has_lets:
            move = completions[move[0]](heap, *move[1:])
        frame[into] = move
        frame[RESUME] = settle
        # No `push`: the step budget is new, and the depth was tested on asking.
        machine.frames.append([*move[1:], *padding, code.offered, code])

    return context.described(perform, flow.Perform(settle, node))


def choose(context: Context, node: ir.Choose, following: Op) -> Op:
    program = context.program
    values = context.values(node.span, node.player, node.options, node.skip)
    prompt = context.expression(node.prompt)
    has_pieces = t.may_hold_pieces(node.options.type)

    def resume(machine: Machine, _: Heap, frame: Frame) -> Op:
        frame[node.into] = None if type(machine.answer) is Skip else machine.answer
        return following

    def ask(machine: Machine, heap: Heap, frame: Frame) -> None:
        player, items, skip = values(heap, frame)
        if has_pieces:
            answers = merging.for_choice(program, heap, player.bit, items)
        else:
            answers = list(dict.fromkeys(items))
        if skip is not None:
            answers.append(Skip(machine.formatter(player.seat).text(skip)))
        elif not answers:
            raise _stuck(player, 'answer "', prompt(heap, frame), '", but has nothing to choose')
        frame[RESUME] = resume
        machine.question = question
        machine.player = player.seat
        machine.answers = answers
        machine.running = False
        if machine.events is not None:
            log.asked(machine)

    context.resume_point(context.described(resume, flow.Chosen(following, node)))
    question = context.resume_point(Question(node, context.at(node.span, ask), ask))
    return context.described(ask, flow.Choose(node, question, resume))


def use_move(context: Context, node: ir.UseMove, following: Op) -> Op:
    value = context.expression(node.move)
    calls = _action_calls(context.program, node.span)
    is_paying = node.verb == "pay"
    after_action = after_ability = context.resume_point(following)
    if not is_paying:
        after_action = context.resume_point(state_triggers.settle(context, node.span, following))
    if context.program.rules.sources.semantics < model.Semantics.WHOLE_ABILITIES:
        after_ability = after_action

    def use(machine: Machine, heap: Heap, frame: Frame) -> None:
        move = value(heap, frame)
        code, padding, _ = calls[move[0]]
        # An ability is only part of the rule that uses it, so no `whenever` runs in between.
        frame[RESUME] = after_ability if move[0].is_ability else after_action
        machine.push([*move[1:], *padding, code.paying if is_paying else code.entry, code])

    return context.described(use, flow.Transfer())


def _action_calls(program: Program, site: Span) -> Lazy[model.Routine, tuple[Code, Items, bool]]:
    """For each action: its code, what follows a move in its frame, and if it opens with `let`s."""

    def call(action: model.Routine) -> tuple[Code, Items, bool]:
        lets = [line.slot for line in action.header if isinstance(line, ir.SetLocal)]
        filled = max(lets) + 1 if lets else len(action.parameters)
        code = program.codes[action]
        return code, code.padding(filled, site), bool(lets)

    return Lazy(call)
