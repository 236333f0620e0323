"""The ops at which a game pauses for a player: `offer`, `pick` and `choose`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from attrs import define

from ruledeck import limits
from ruledeck.engine import settling, tidy
from ruledeck.engine.evaluator import Frame, Lazy, too_deep
from ruledeck.engine.frames import RESUME, Code, Op, push
from ruledeck.engine.menu import SharedMoves, has_fixed_texts
from ruledeck.engine.values import Fault, Heap, Player, Skip
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span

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
    shared: SharedMoves | None = None  # set if some of its moves read the same in every position
    unshared: tuple[set[model.Routine], ...] = ()  # the other actions: without twins, and with


def _stuck(player: Player, *what: Any) -> Fault:
    return Fault(player, " must ", *what, kind="stuck")


def _no_move(player: Player, node: ir.Offer) -> Fault:
    names = ", ".join(selector.action.name for selector in node.selectors)
    return _stuck(player, f"move, but has no legal move among: {names or 'no actions'}")


def offer(compiler: Compiler, node: ir.Offer, following: Op) -> Op:
    program, into = compiler.program, node.into
    listing = program.evaluator.offer(node)
    afterwards = settling.settle(compiler, node.span, following)
    # Without `whenever` rules, settling only checks invariants, and is skipped when they are off.
    has_whenevers = (None, "whenever") in program.layout.rosters
    unchecked = afterwards if has_whenevers else following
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
        # No `push`: the step budget is new, and the depth was tested on asking.
        state.frames.append([*move[1:], *padding, code.offered, code])

    resume = compiler.at(node.span, keep if node.only_pick else perform)

    def asking(if_checking: Op | None) -> Op:
        def ask(state: State, heap: Heap, frame: Frame) -> Op | None:
            if state.checks and if_checking:
                return if_checking
            player, moves = listing(heap, frame)
            if not moves or len(state.frames) > limits.CALL_DEPTH:
                raise too_deep(node.selectors[0].action.name) if moves else _no_move(player, node)
            frame[RESUME] = resume
            state.question, state.player, state.options = question, player.seat, moves
            state.running = False
            return None

        return compiler.at(node.span, ask)

    ask = asking(None)
    restart = settling.settle(compiler, node.span, ask)
    question = Question(node, ask, restart if has_whenevers else asking(restart))
    actions = [selector.action for selector in node.selectors]
    each_once = len(set(actions)) == len(actions)  # or two moves could read alike
    fixed = {action for action in actions if has_fixed_texts(program.rules, action)}
    if each_once and fixed:
        question.shared = program.shared_moves
        with_pieces = {
            a for a in actions if any(isinstance(p.type, t.Kind) for p in a.parameters[a.given :])
        }
        question.unshared = set(actions) - fixed, set(actions) - fixed | with_pieces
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
