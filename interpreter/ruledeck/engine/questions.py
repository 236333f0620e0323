"""The ops at which a game pauses for a player: `offer`, `pick` and `choose`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from attrs import define

from ruledeck.check import ir, model
from ruledeck.check import types as t
from ruledeck.engine import settling, tidy
from ruledeck.engine.evaluator import Frame
from ruledeck.engine.frames import RESUME, Op, push
from ruledeck.engine.primitives import Fault
from ruledeck.engine.values import Heap, Player, Skip
from ruledeck.errors import Span

if TYPE_CHECKING:
    from ruledeck.engine.state import State
    from ruledeck.engine.statements import Compiler


@define(eq=False)
class Question:
    """One place in the rules where a player is asked."""

    node: ir.Offer | ir.Choose
    ask: Op  # lists the answers, for the game as it now stands
    restart: Op  # the same, after letting the game settle


def _stuck(player: Player, *what: Any) -> Fault:
    return Fault(player, " must ", *what, kind="stuck")


def offer(compiler: Compiler, node: ir.Offer, following: Op) -> Op:
    program, into = compiler.program, node.into
    listing = program.evaluator.offer(node)
    starter = _starter(compiler, node.span, "offered")
    afterwards = (
        settling.settle(compiler, node.span, following) if not node.only_pick else following
    )
    completions = program.completions
    has_lets = {
        s.action for s in node.selectors if any(type(x) is ir.SetLocal for x in s.action.header)
    }

    def resume(state: State, heap: Heap, frame: Frame) -> Op | None:
        move = state.answer
        if move[0] in has_lets:
            move = completions[move[0]](heap, *move[1:])
        frame[into] = move
        if node.only_pick:
            return following
        frame[RESUME] = afterwards
        starter(state, heap, move)
        return None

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
    move = compiler.expression(node.move)
    starter = _starter(compiler, node.span, "paying" if node.verb == "pay" else "entry")
    if node.verb == "perform":
        following = settling.settle(compiler, node.span, following)

    def use(state: State, heap: Heap, frame: Frame) -> None:
        frame[RESUME] = following
        starter(state, heap, move(heap, frame))

    return use


def _starter(compiler: Compiler, site: Span, way: str) -> Any:
    """A function that calls a move's action by one of its code's ways in."""
    codes = compiler.program.codes
    paddings: dict[model.Routine, tuple[Any, ...]] = {}

    def start(state: State, heap: Heap, move: tuple[Any, ...]) -> None:
        action = move[0]
        code, padding = codes[action], paddings.get(action)
        if padding is None:
            padding = paddings[action] = code.padding(len(move) - 1, site)
        push(state, heap, [*move[1:], *padding, getattr(code, way), code])

    return start
