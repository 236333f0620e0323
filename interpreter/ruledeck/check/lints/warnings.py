"""Warns of rules that are legal but probably not what was meant: unused, or always true.

Only the author's own files are judged: a variant's if there is one, and otherwise the game's.
"""

from __future__ import annotations

from ruledeck.check.checker import Checker
from ruledeck.check.declarations.entries import Declarations
from ruledeck.check.declarations.names import NamedNode
from ruledeck.check.lints import secrets, triggers
from ruledeck.check.symbols import Declared, sort_of
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.usage import ASKED_DEFS
from ruledeck.source import Span
from ruledeck.source.text import quoted


def warn(declarations: Declarations) -> None:
    checker, rules = declarations.checker, declarations.rules
    if rules.play and not checker.has_finish and _is_own(rules, rules.play.span):
        fix = 'add a line like `finish "ending": winners [p]`'
        checker.warn("never-finishes", "nothing ends this game", rules.play.span, fix)
    checker.report(found for found in checker.deferred_warnings if _is_own(rules, found.span))
    _shadowed_names(checker)
    _constant_conditions(checker)
    _unused_declarations(declarations)
    _hidden_reads(checker)
    _public_rolls(checker)
    _endless_triggers(checker)


def _is_own(rules: model.Rules, span: Span) -> bool:
    own = "variant" if len(rules.sources.roots) > 1 else "game"
    return rules.origins.get(span.source.name) == own


def _shadowed_names(checker: Checker) -> None:
    for body, slot, name in checker.shadowings:
        if slot not in body.read and _is_own(checker.rules, name.span):
            message = f"this makes a second `{name.text}`, which is never used"
            fix = f"to change the first, write `{name.text} = ...` with no `let` or `var`"
            if name.text in checker.rules.options:
                fix = f"to change the option, write `set {name.text} = ...` at the left margin"
            checker.warn("shadowed", message, name.span, fix)


def _constant_conditions(checker: Checker) -> None:
    for span, found in checker.conditions.items():
        constant = next(iter(found)) if len(found) == 1 else None
        if constant and _is_own(checker.rules, span):
            message = f"{quoted(span)} is always {str(constant.value).lower()}"
            fix = "test something that can change, or drop it"
            if constant.reason:
                fix = f"{constant.reason}; {fix}"
            checker.warn("constant-condition", message, span, fix)


def _hidden_reads(checker: Checker) -> None:
    reads = secrets.HiddenReads(checker.revealed)
    for action in (routine for routine in checker.rules.routines if routine.word == "action"):
        for line, read in reads.of(action):
            if _is_own(checker.rules, line):
                message = f"whether `{action.name}` is on offer depends on {quoted(read)}"
                fix = "its player cannot see that, so the list of moves would give it away"
                checker.warn("hidden-read", message, line, fix)


def _public_rolls(checker: Checker) -> None:
    rules = checker.rules
    bodies = [*(each.body for each in rules.routines), *(hook.body for hook in rules.hooks)]
    found = {
        roll.span: var for body in bodies for roll, var in secrets.public_rolls_kept_secret(body)
    }
    for span, var in found.items():
        if _is_own(rules, span):
            message = f"everyone sees this roll, so `{var.name}` is no secret"
            fix = "say who sees it, as in `roll(6, seen_by: p)`"
            checker.warn("public-roll", message, span, fix)


def _endless_triggers(checker: Checker) -> None:
    for hook in triggers.endless(checker.rules):
        if _is_own(checker.rules, hook.span):
            message = f"`{hook.title}` leaves its condition true, so it would fire for ever"
            fix = "make the condition false in the rule, or write `becomes true` after it"
            checker.warn("endless-trigger", message, hook.span, fix)


def _unused_declarations(declarations: Declarations) -> None:
    checker = declarations.checker
    for entry in declarations.entries:
        node = entry.node
        if entry.removed or not _is_own(checker.rules, node.span):
            continue
        span = node.name.span if isinstance(node, NamedNode) else node.span
        for made in entry.made:
            if not entry.earlier:
                _unused(checker, made, span)
            if isinstance(made, model.Routine) and made.word == "action":
                _unused_parameters(checker, made)


def _unused(checker: Checker, made: Declared, span: Span) -> None:
    if made in checker.used or made is checker.rules.play:
        return
    if isinstance(made, model.Routine) and made.word == "action":
        fix = "name it in an `offer`, or give it a tag that is offered: `is Main`"
        checker.warn("never-offered", f"the action `{made.name}` is never offered", span, fix)
    elif isinstance(made, model.Callable | model.Place | model.Option | model.Tag | t.Named):
        message = f"the {sort_of(made)} `{made.name}` is never used"
        fix = "use it, or remove it"
        if made.name in ASKED_DEFS:
            fix = f"the tools ask the library's; answer them with `modify {made.name}: ...`"
        checker.warn("unused", message, span, fix)


def _unused_parameters(checker: Checker, action: model.Routine) -> None:
    hooks = [part for h in action.hooks for part in (h.guard, h.value, *h.body)]
    sources = [parameter.source for parameter in action.parameters]
    walked = ir.walk(*action.header, *action.body, *sources, *hooks)
    read = {node.slot for node in walked if isinstance(node, ir.Local)}
    read |= {hook.bearer_slot for hook in action.hooks if hook.bearer_slot is not None}
    for slot, parameter in enumerate(action.parameters):
        is_exempt = parameter.source is None or parameter.name == "this" or parameter.name[0] == "_"
        if not (is_exempt or slot in read or parameter in checker.used):
            message = f"`{action.name}` never uses its `{parameter.name}`"
            fix = "use it, remove it, or begin its name with `_`"
            checker.warn("unused-parameter", message, parameter.span, fix)
