"""The ops at which a game pauses for a player: `offer`, `pick` and `choose`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from attrs import define

from ruledeck.check import ir, model
from ruledeck.check import types as t
from ruledeck.engine import settling, tidy
from ruledeck.engine.evaluator import Frame, Lazy
from ruledeck.engine.frames import RESUME, Code, Op, push
from ruledeck.engine.menu import SharedMoves, has_fixed_texts
from ruledeck.engine.primitives import Fault
from ruledeck.engine.values import Heap, Player, Skip
from ruledeck.errors import Span

if TYPE_CHECKING:
    from ruledeck.engine.program import Program
    from ruledeck.engine.state import State
    from ruledeck.engine.statements import Compiler


@define(eq=False)
class Question:
    """One place in the rules where a player is asked."""

    node: ir.Offer | ir.Choose
    ask: Op  # lists the answers, for the game as it now stands
    restart: Op  # the same, after letting the game settle
    shared: SharedMoves | None = None  # set if its moves read the same in every position
    has_pieces: bool = False  # if so, they do not once there are twins


def _stuck(player: Player, *what: Any) -> Fault:
    return Fault(player, " must ", *what, kind="stuck")


def offer(compiler: Compiler, node: ir.Offer, following: Op) -> Op:
    program, into = compiler.program, node.into
    listing = program.evaluator.offer(node)
    afterwards = settling.settle(compiler, node.span, following)
    unchecked = afterwards if (None, "whenever") in program.layout.rosters else following
    completions, calls = program.completions, _calls(program, node.span)

    def keep(state: State, heap: Heap, frame: Frame) -> Op:
        move = state.answer
        frame[into] = completions[move[0]](heap, *move[1:])
        return following

    def perform(state: State, heap: Heap, frame: Frame) -> None:
        move = state.answer
        code, padding, has_lets = calls[move[0]]
        if has_lets:
            move = completions[move[0]](heap, *move[1:])
        frame[into] = move
        frame[RESUME] = afterwards if state.checks else unchecked
        push(state, heap, [*move[1:], *padding, code.offered, code])

    resume = keep if node.only_pick else perform

    def ask(state: State, heap: Heap, frame: Frame) -> None:
        player, moves = listing(heap, frame)
        if not moves:
            names = ", ".join(selector.action.name for selector in node.selectors)
            raise _stuck(player, f"move, but has no legal move among: {names or 'no actions'}")
        frame[RESUME] = resume
        state.question, state.player, state.options = question, player.seat, moves
        state.running = False

    compiler.at(node.span, resume)
    question = Question(
        node, compiler.at(node.span, ask), settling.settle(compiler, node.span, ask)
    )
    actions = [selector.action for selector in node.selectors]
    if all(has_fixed_texts(program.rules, action) for action in actions):
        question.shared = program.shared_moves
        question.has_pieces = any(
            isinstance(p.type, t.Kind) for a in actions for p in a.parameters[a.given :]
        )
    return question.restart


def choose(compiler: Compiler, node: ir.Choose, following: Op) -> Op:
    program, into = compiler.program, node.into
    values = compiler.values(node.span, node.player, node.options, node.skip)
    prompt = compiler.expression(node.prompt)
    has_pieces = t.may_hold_pieces(node.options.type)

    def resume(state: State, _: Heap, frame: Frame) -> Op:
        frame[into] = None if type(state.answer) is Skip else state.answer
        return following

    def ask(state: State, heap: Heap, frame: Frame) -> None:
        player, items, skip = values(heap, frame)
        answers = (
            tidy.for_choice(program, heap, player.bit, items)
            if has_pieces
            else list(dict.fromkeys(items))
        )
        if skip is not None:
            answers.append(
                Skip(skip if type(skip) is str else state.reader(player.seat).text(skip))
            )
        elif not answers:
            raise _stuck(player, 'answer "', prompt(heap, frame), '", but has nothing to choose')
        frame[RESUME] = resume
        state.question, state.player, state.options = question, player.seat, answers
        state.running = False

    question = Question(node, compiler.at(node.span, ask), ask)
    return ask


def use_move(compiler: Compiler, node: ir.UseMove, following: Op) -> Op:
    value, calls = compiler.expression(node.move), _calls(compiler.program, node.span)
    is_paying = node.verb == "pay"
    if not is_paying:
        following = settling.settle(compiler, node.span, following)

    def use(state: State, heap: Heap, frame: Frame) -> None:
        move = value(heap, frame)
        code, padding, _ = calls[move[0]]
        frame[RESUME] = following
        push(state, heap, [*move[1:], *padding, code.paying if is_paying else code.entry, code])

    return use


def _calls(program: Program, site: Span) -> dict[model.Routine, tuple[Code, tuple[Any, ...], bool]]:
    """For each action: its code, what follows a move in its frame, and if it opens with `let`s."""

    def call(action: model.Routine) -> tuple[Code, tuple[Any, ...], bool]:
        lets = [line.slot for line in action.header if isinstance(line, ir.SetLocal)]
        code, filled = program.codes[action], max(lets, default=len(action.parameters) - 1) + 1
        return code, code.padding(filled, site), bool(lets)

    return Lazy(call)
