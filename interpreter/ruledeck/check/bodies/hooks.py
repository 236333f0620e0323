"""Checks hooks, restrictions, waivers and `whenever` rules.

A hook on a tag or on several rules is checked once for each, so every hook has one target. Its
patterns, its `while` conditions and its `if` become one guard.
"""

from __future__ import annotations

from functools import reduce
from typing import assert_never

from ruledeck.check.bodies import statements
from ruledeck.check.bodies.inference import expressions, operators
from ruledeck.check.bodies.inference.convert import primitive, raw
from ruledeck.check.bodies.inference.narrowing import narrowings
from ruledeck.check.declarations.entries import Declarations, Entry, Label, title
from ruledeck.check.scope import Binding, Scope, describe
from ruledeck.check.symbols import Role, Sort
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import did_you_mean
from ruledeck.syntax import nodes

Target = model.Def | model.Routine
Amending = nodes.Hook | nodes.Restrict | nodes.Waive


def bearer_kind(entry: Entry) -> t.Type:
    bearer = entry.bearer
    return bearer.kind if isinstance(bearer, model.Card) else bearer or t.ERROR


def new_hook(entry: Entry, word: model.HookWord, target: Target | None) -> model.Hook:
    node = entry.node
    name = title(node.name) if isinstance(node, nodes.Whenever) else ""
    if isinstance(node, Amending) and node.label:
        name = node.label.text
    priority = node.priority if isinstance(node, nodes.Hook | nodes.Whenever) else 0
    hook = model.Hook(name, node.span, word, target, (priority, entry.position), entry.bearer)
    entry.scope.checker.rules.hooks.append(hook)
    if target:
        target.hooks.append(hook)
    if word != "offer":
        entry.made.append(hook)
    return hook


def conjunction(tests: list[ir.Expr]) -> ir.Expr | None:
    if not tests:
        return None
    return reduce(lambda right, left: ir.Logic(left.span, t.BOOL, "and", left, right), tests[::-1])


def _conjuncts(node: nodes.Expr) -> list[nodes.Expr]:
    if isinstance(node, nodes.Binary) and node.operator == "and":
        return _conjuncts(node.left) + _conjuncts(node.right)
    return [node]


def while_tests(scope: Scope, entry: Entry, hook: model.Hook, this: int) -> list[ir.Expr]:
    """The `while` conditions around a hook. A leading `this in ZONE` also files it by zone."""
    tests = []
    for node in (part for condition in entry.conditions for part in _conjuncts(condition)):
        test = expressions.condition(scope, node)
        scope.locals |= narrowings(scope, node, True)
        zone, is_enough = _zone_tested(test, this)
        if zone and not hook.zone:
            hook.zone = zone
            piece = ir.Local(test.span, bearer_kind(entry), this)
            tests.append(primitive(test.span, t.BOOL, "located", piece, raw(test.span, zone)))
            if is_enough:
                continue
        tests.append(test)
    return tests


def _zone_tested(test: ir.Expr, this: int) -> tuple[model.Zone | None, bool]:
    """The declared zone in `this in ...`, and whether being in any such zone settles the test."""
    match test:
        case ir.Primitive(name="in_zone" | "in_family", arguments=(ir.Local(slot=slot), zone)):
            if slot != this:
                return None, False
        case _:
            return None, False
    match zone:
        case ir.Primitive(name="entry", arguments=(ir.ZoneOf(zone=declared), _)):
            return declared, False
        case ir.ZoneOf(holder=ir.Primitive(name="present", arguments=(ir.Primitive() as owner,))):
            (piece, *_) = owner.arguments
            is_own = owner.name == ".owner" and isinstance(piece, ir.Local) and piece.slot == this
            return zone.zone, is_own
        case ir.ZoneOf():
            return zone.zone, zone.holder is None
    return None, False


def check_whenever(entry: Entry, node: nodes.Whenever) -> None:
    hook = new_hook(entry, "whenever", None)
    scope = _hook_scope(entry, 0)
    hook.guard = conjunction(while_tests(scope, entry, hook, 0))
    scope, hook.clauses = expressions.clauses(scope, node.clauses)
    hook.body = statements.block(scope, node.body)
    hook.size = scope.body.size
    if node.on_becoming_true:
        hook.fired = _record_of_firings(hook)
        scope.checker.rules.places.append(hook.fired)


def _record_of_firings(hook: model.Hook) -> model.Var:
    """It is an ordinary variable, so that it is part of the position."""
    looped = [clause.value.type for clause in hook.clauses if clause.word == "for"]
    has_pieces = hook.bearer or any(map(t.may_hold_pieces, looped))
    type = t.ListType(t.ListType(t.TARGET if has_pieces else t.VOID))
    name, empty = f"{hook.name} (fired)", ir.Const(hook.span, type, ())
    return model.Var(name, hook.span, "game", type, model.Visibility("public"), True, empty)


def check_hook(entry: Entry, node: Amending) -> None:
    seen: set[tuple[Target, tuple[str, ...]]] = set()  # an action may have two of the tags
    for written in node.targets:
        patterns = tuple(pattern.span.text for pattern in written.patterns or ())
        patterns += ("your",) if written.is_yours else ()
        for target in _targets(entry.scope, written, _word(node)):
            if (target, patterns) not in seen:
                seen.add((target, patterns))
                _check(entry, node, target, written)


def _word(node: Amending) -> model.HookWord:
    if isinstance(node, nodes.Hook):
        return node.word
    return "restrict" if isinstance(node, nodes.Restrict) else "waive"


def check_waiver(declarations: Declarations, entry: Entry, node: nodes.Waive) -> None:
    """A waiver must name a label that one of its targets has, or had until a later file."""
    label = node.label
    targets = [hook.target for hook in entry.made if isinstance(hook, model.Hook) and hook.target]
    namesakes = declarations.labelled.get(Label(Sort.HOOK, label.text), [])
    labels = {name for target in targets for name in _labels(target)}
    _note_waived(entry.scope, label, targets, namesakes)
    for other in (*namesakes, *map(declarations.of.get, targets)):
        if other and other.changed_at and other.changed_at.layer not in entry.scope.layer.visible:
            return
    if targets and label.text not in labels:
        fix = did_you_mean(label.text, sorted(labels))
        fix = fix or (f"its labels are {', '.join(sorted(labels))}" if labels else "")
        names = " or ".join(f"`{target.name.text}`" for target in node.targets)
        message = f"{names} has no requirement or cost labelled `{label.text}`"
        entry.scope.error("unknown-name", message, label.span, fix)


def _waivable_lines(target: Target) -> list[ir.Require | ir.Cost]:
    header = target.header if isinstance(target, model.Routine) else ()
    return [line for line in header if isinstance(line, ir.Require | ir.Cost)]


def _labels(target: Target) -> set[str]:
    labels = {line.label for line in _waivable_lines(target)}
    labels |= {hook.name for hook in target.hooked("restrict")}
    return {label for label in labels if label}


def _note_waived(
    scope: Scope, label: nodes.Name, targets: list[Target], namesakes: list[Entry]
) -> None:
    for target in targets:
        for line in _waivable_lines(target):
            if line.label == label.text:
                scope.note_use(line.span, label, Role.AMENDMENT)
                # A cost with no label goes by the name of its procedure.
                if isinstance(line, ir.Cost) and line.routine.name == label.text:
                    scope.note_use(line.routine, label)
        for other in namesakes:
            if any(hook in other.made for hook in target.hooked("restrict")):
                scope.note_use(other, label, Role.AMENDMENT)


def _targets(scope: Scope, written: nodes.Target, word: model.HookWord) -> list[Target]:
    name, move = written.name, scope.checker.rules.move
    meaning = scope.lookup(name.text)
    if name.text == "move" and not isinstance(meaning, model.Routine):
        if word in ("before", "after", "instead"):
            return [move]
        scope.error("wrong-sort", f"`{word}` cannot amend `move`", name.span, "use `instead of`")
        return []
    found: Target | model.Tag | None
    if word == "modify":
        if isinstance(meaning, model.Option | model.Routine):
            fix = (
                "use `set`" if isinstance(meaning, model.Option) else "use `after` or `instead of`"
            )
            message = f"`modify` amends a def, and `{name.text}` is {describe(meaning)}"
            scope.error("wrong-sort", message, name.span, fix)
            return []
        found = scope.find(name, model.Def, "def", Role.AMENDMENT)
    elif isinstance(meaning, model.Def):
        message = f"`{name.text}` is a def, which is a value and not an event"
        scope.error("wrong-sort", message, name.span, "use `modify`")
        return []
    else:
        found = scope.find(
            name, (model.Routine, model.Tag), "procedure, phase, action or tag", Role.AMENDMENT
        )
    if isinstance(found, model.Tag):
        scope.checker.used.add(found)
        # With no action to amend, the hook's lines are still checked, against a stand-in.
        me = model.Parameter("me", name.span, t.PLAYER)
        return list(found.actions) or [model.Routine(found.name, name.span, [me], word="action")]
    return [found] if found else []


def _hook_scope(entry: Entry, parameter_count: int) -> Scope:
    scope = entry.scope.fresh(entry.node.span)
    scope.body.size = parameter_count + model.HOOK_SLOTS
    scope.body.is_hook = True
    if entry.bearer:
        scope.provide("this", bearer_kind(entry), parameter_count)
    return scope


def _check(entry: Entry, node: Amending, target: Target, written: nodes.Target) -> None:
    hook = new_hook(entry, _word(node), target)
    entry.scope.checker.resolve(target)
    this_slot = len(target.parameters)
    value_slot = this_slot + 1
    scope = _hook_scope(entry, len(target.parameters))
    tests = while_tests(scope, entry, hook, this_slot)
    tests = _patterns(scope, hook, target, written) + tests
    if written.is_yours:
        tests.append(_is_owners(scope, hook, target, written))
    if hook.word == "modify":
        scope.provide("it", target.returns, value_slot)
    elif hook.word == "after" and target.returns is not t.VOID:
        scope.provide("result", target.returns, value_slot)
    if not isinstance(node, nodes.Restrict) and node.condition:
        tests.append(expressions.condition(scope, node.condition))
        scope.locals |= narrowings(scope, node.condition, True)
    hook.guard = conjunction(tests)
    match node:
        case nodes.Hook(word="modify"):
            hook.value = statements.value_of(scope, node.body, target.returns, node.span)
        case nodes.Hook():
            if node.word == "instead" and isinstance(target, model.Routine):
                scope.body.replaces = target
                scope.body.returns = target.returns
            hook.body = statements.block(scope, node.body)
        case nodes.Restrict():
            hook.value = expressions.condition(scope, node.condition)
            hook.reason = expressions.infer(scope, node.reason)
        case nodes.Waive():
            pass  # it is all guard
        case _:
            assert_never(node)
    hook.size = scope.body.size
    for pattern in written.patterns or ():
        _warn_of_unread_name(scope, pattern)


def _is_owners(scope: Scope, hook: model.Hook, target: Target, written: nodes.Target) -> ir.Expr:
    """`your`: whether the rule's first player or piece is this piece's owner, or theirs."""
    span, owner_type = written.span, t.Optional(t.PLAYER)
    if hook.bearer is None:
        message = "`your` means the owner of a piece, so it belongs in a `card` or `kind`"
        return scope.error("misplaced", message, span)
    this = ir.Local(span, scope.locals["this"].type, len(target.parameters))
    owner = primitive(span, owner_type, ".owner", this)
    for slot, parameter in enumerate(target.parameters):
        if t.fits(t.present(parameter.type), t.TARGET):
            subject = ir.Local(span, parameter.type, slot)
            if parameter.type is t.PLAYER:
                return primitive(span, t.BOOL, "==", subject, owner)
            return primitive(span, t.BOOL, "belongs_to", subject, owner)
    message = f"`{target.name}` is about no player or piece, so it cannot be anyone's"
    return scope.error("wrong-sort", message, span, "drop `your`")


def _warn_of_unread_name(scope: Scope, pattern: nodes.Pattern) -> None:
    """A name that is never read, and looks like a value, was probably meant to match it."""
    name = pattern.span.text
    binding = scope.locals.get(name)
    if binding is None or binding.slot in scope.body.read or name == "this":
        return
    known, declared, fix = t.present(binding.type), scope.lookup(name), ""
    if isinstance(known, t.EnumType) and name.casefold() != known.name.casefold():
        fix = did_you_mean(name, known.members)
    if isinstance(declared, model.Var | model.Option) and t.present(declared.type) == known:
        fix = f"to match only that, call it `x` and add `if x == {name}`; otherwise write `_`"
    if fix:
        message = f"`{name}` is a new name here, so it matches anything, and it is never used"
        scope.defer_warning("shadowed", message, pattern.span, fix)


def _patterns(
    scope: Scope, hook: model.Hook, target: Target, written: nodes.Target
) -> list[ir.Expr]:
    slots = list(enumerate(target.parameters))
    if isinstance(target, model.Routine) and target.word == "action":
        scope.provide("me", t.PLAYER, slots.pop(0)[0])
    patterns = written.patterns
    if patterns is not None and len(patterns) != len(slots):
        names = ", ".join(parameter.name for _, parameter in slots)
        has = f"{len(slots)} parameter{'' if len(slots) == 1 else 's'}"
        message = f"`{target.name}` has {has}, not {len(patterns)}"
        fix = f"write `{target.name}({names})`, or drop the brackets to use those names"
        fix = fix if slots else "drop the brackets"
        fix += "; the action's player is `me`" if "me" in scope.locals else ""
        scope.error("wrong-arguments", message, written.span, fix)
        for pattern in patterns:
            scope.locals.setdefault(pattern.value.span.text, scope.unknown_binding())
        return []
    if patterns is None:
        for slot, parameter in slots:
            if parameter.name != "this" or not hook.bearer:
                scope.enter(parameter.name, Binding(slot, parameter.type, symbol=parameter))
        return []
    return [
        test
        for (slot, parameter), pattern in zip(slots, patterns, strict=True)
        for test in _pattern(scope, hook, ir.Local(pattern.span, parameter.type, slot), pattern)
    ]


def _pattern(scope: Scope, hook: model.Hook, value: ir.Local, node: nodes.Pattern) -> list[ir.Expr]:
    span, known = node.span, t.present(value.type)
    name = node.value.text if isinstance(node.value, nodes.Name) else ""
    is_word = isinstance(known, t.EnumType) and name in known.members
    is_word |= known is t.PLAYER and name in scope.checker.rules.seat_names
    if isinstance(node.value, nodes.String) and known is not t.TEXT:
        return [operators.matches(scope, value, node.value, span)]
    if not isinstance(node.value, nodes.Name) or name == "this" or is_word:
        wanted = operators.comparable(scope, node.value, value.type)
        if name == "this" and hook.bearer_slot is None:
            hook.bearer_slot = value.slot
            return []
        return [primitive(span, t.BOOL, "==", value, wanted)]
    earlier = scope.locals.get(name)
    if earlier and name != "me" and earlier.slot < value.slot:
        fix = "give this one another name, and compare them with `if`"
        scope.error("duplicate", f"two patterns are called `{name}`", span, fix)
    if name != "_":
        scope.bind(node.value, value.type, value.slot, Sort.PARAMETER)
    if node.kind is None:
        return []
    written = nodes.Is(span, node.value, node.kind, negated=False)
    scope.locals |= narrowings(scope, written, True)
    if scope.type_named(node.kind) == known:
        scope.note_use(known, node.kind)
        is_present = primitive(span, t.BOOL, "!=", value, ir.Const(span, t.NONE, None))
        return [is_present] if isinstance(value.type, t.Optional) else []
    return [operators.matches(scope, value, node.kind, span)]
