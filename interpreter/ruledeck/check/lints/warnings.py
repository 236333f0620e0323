"""Warns of rules that are legal but probably not what was meant: unused, or never in doubt.

Only the author's own files are judged: a variant's if there is one, and otherwise the game's.
"""

from __future__ import annotations

from ruledeck.check.declarations.entries import Declarations
from ruledeck.check.lints import secrets
from ruledeck.check.scope import Checker, sort_of
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.source.text import quoted

_ASKED_BY_TOOLS = ("caption", "standing", "interest", "appeal")


def warn(declarations: Declarations) -> None:
    checker, rules = declarations.checker, declarations.rules
    own = "variant" if len(rules.sources.roots) > 1 else "game"

    def is_own(span: Span) -> bool:
        return rules.origins.get(span.source.name) == own

    if rules.play and not checker.finishes and is_own(rules.play.span):
        fix = 'add a line like `finish "ending": winners [p]`'
        checker.warn("never-finishes", "nothing ends this game", rules.play.span, fix)
    checker.report(doubt for doubt in checker.doubts if is_own(doubt.span))
    for body, slot, name in checker.hiding:
        if slot not in body.read and is_own(name.span):
            message = f"this makes a second `{name.text}`, which is never used"
            fix = f"to change the first, write `{name.text} = ...` with no `let` or `var`"
            if name.text in rules.options:
                fix = f"to change the option, write `set {name.text} = ...` at the left margin"
            checker.warn("shadowed", message, name.span, fix)
    for span, verdicts in checker.verdicts.items():
        if len(verdicts) == 1 and (verdict := verdicts.pop()) and is_own(span):
            message = f"{quoted(span)} is always {str(verdict[0]).lower()}"
            fix = (
                f"{verdict[1]}; " * bool(verdict[1]) + "test something that can change, or drop it"
            )
            checker.warn("constant-condition", message, span, fix)
    for entry in declarations.entries:
        for made in entry.made if not entry.removed and is_own(entry.node.span) else ():
            if not entry.earlier:
                _unused(checker, made, getattr(entry.node, "name", entry.node).span)
            if isinstance(made, model.Routine) and made.word == "action":
                _unused_parameters(checker, made)
    for action in (routine for routine in rules.routines if routine.word == "action"):
        for line, read in secrets.hidden_reads(checker, action):
            if is_own(line):
                message = f"whether `{action.name}` is on offer depends on {quoted(read)}"
                fix = "its player cannot see that, so the list of moves would give it away"
                checker.warn("hidden-read", message, line, fix)


def _unused(checker: Checker, made: object, span: Span) -> None:
    if made in checker.used or made is checker.rules.play:
        return
    if isinstance(made, model.Routine) and made.word == "action":
        fix = "name it in an `offer`, or give it a tag that is offered: `is Main`"
        checker.warn("never-offered", f"the action `{made.name}` is never offered", span, fix)
    elif isinstance(made, model.Callable | model.Place | model.Option | model.Tag | t.Named):
        message = f"the {sort_of(made)} `{made.name}` is never used"
        fix = "use it, or remove it"
        if made.name in _ASKED_BY_TOOLS:
            fix = f"the tools ask the library's; answer them with `modify {made.name}: ...`"
        checker.warn("unused", message, span, fix)


def _unused_parameters(checker: Checker, action: model.Routine) -> None:
    hooks = [part for h in action.hooks for part in (h.guard, h.value, *h.body)]
    sources = [parameter.source for parameter in action.parameters]
    nodes = ir.walk(*action.header, *action.body, *sources, *hooks)
    read = {node.slot for node in nodes if isinstance(node, ir.Local)}
    read |= {hook.bearer_slot for hook in action.hooks if hook.bearer_slot is not None}
    for slot, parameter in enumerate(action.parameters):
        is_exempt = parameter.source is None or parameter.name == "this" or parameter.name[0] == "_"
        if not (is_exempt or slot in read or parameter in checker.used):
            message = f"`{action.name}` never uses its `{parameter.name}`"
            fix = "use it, remove it, or begin its name with `_`"
            checker.warn("unused-parameter", message, parameter.span, fix)
