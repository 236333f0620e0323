"""Checks hooks, restrictions, waivers and `whenever` rules.

A hook on a tag or on several rules is checked once for each, so every hook has one target. Its
patterns, its `while` conditions and its `if` become one guard.
"""

from __future__ import annotations

from functools import reduce

from ruledeck.check.bodies import expressions, operators, statements
from ruledeck.check.bodies.convert import primitive, raw
from ruledeck.check.bodies.narrowing import proven
from ruledeck.check.declarations.entries import Declarations, Entry, title
from ruledeck.check.scope import Scope, describe
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import did_you_mean
from ruledeck.syntax import nodes

Target = model.Def | model.Routine


def bearer_kind(entry: Entry) -> t.Type:
    bearer = entry.bearer
    return bearer.kind if isinstance(bearer, model.Card) else bearer or t.ERROR


def new_hook(entry: Entry, word: model.HookWord, target: Target | None) -> model.Hook:
    node = entry.node
    label = getattr(node, "label", None)
    name = title(node.name) if isinstance(node, nodes.Whenever) else label.text if label else ""
    order = getattr(node, "priority", 0), entry.position
    hook = model.Hook(name, node.span, word, target, order, entry.bearer)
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
        scope.locals |= proven(scope, node, True)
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


def check_whenever(entry: Entry) -> None:
    node, hook = entry.node, new_hook(entry, "whenever", None)
    scope = _scope(entry, [])
    hook.guard = conjunction(while_tests(scope, entry, hook, 0))
    scope, hook.clauses = expressions.clauses(scope, node.clauses)
    hook.body = statements.block(scope, node.body)
    hook.size = scope.body.size


def check_hook(entry: Entry) -> None:
    node = entry.node
    words: dict[type, model.HookWord] = {nodes.Restrict: "restrict", nodes.Waive: "waive"}
    word = words.get(type(node)) or node.word
    seen: set[tuple[Target, tuple[str, ...]]] = set()  # an action may have two of the tags
    for written in node.targets:
        patterns = tuple(pattern.span.text for pattern in written.patterns or ())
        for target in _targets(entry.scope, written, word):
            if (target, patterns) not in seen:
                seen.add((target, patterns))
                _check(entry, new_hook(entry, word, target), target, written)


def check_waiver(declarations: Declarations, entry: Entry) -> None:
    """A waiver must name a label that one of its targets has, or had until a later file."""
    namesakes = declarations.labelled.get(("hook", entry.node.label.text), [])
    for other in (*namesakes, *(declarations.of.get(hook.target) for hook in entry.made)):
        if other and other.changed_at and other.changed_at[0] not in entry.scope.layer.visible():
            return
    labels = set()
    for hook in entry.made:
        lines = [line for line in hook.target.header if isinstance(line, ir.Require | ir.Cost)]
        labels |= {line.label or "" for line in lines}
        labels |= {other.name for other in hook.target.hooked("restrict")}
    label = entry.node.label
    if entry.made and label.text not in labels:
        labels.discard("")
        fix = did_you_mean(label.text, sorted(labels))
        fix = fix or (f"its labels are {', '.join(sorted(labels))}" if labels else "")
        names = " or ".join(f"`{target.name.text}`" for target in entry.node.targets)
        message = f"{names} has no requirement or cost labelled `{label.text}`"
        entry.scope.error("unknown-name", message, label.span, fix)


def _targets(scope: Scope, written: nodes.Target, word: model.HookWord) -> list[Target]:
    name, move = written.name, scope.checker.rules.move
    meaning = scope.lookup(name.text)
    if name.text == "move" and not isinstance(meaning, model.Routine):
        if word in ("before", "after", "instead"):
            return [move]
        scope.error("wrong-sort", f"`{word}` cannot amend `move`", name.span, "use `instead of`")
        return []
    if word == "modify":
        if isinstance(meaning, model.Option | model.Routine):
            fix = (
                "use `set`" if isinstance(meaning, model.Option) else "use `after` or `instead of`"
            )
            message = f"`modify` amends a def, and `{name.text}` is {describe(meaning)}"
            scope.error("wrong-sort", message, name.span, fix)
            return []
        found = scope.find(name, model.Def, "def")
    elif isinstance(meaning, model.Def):
        message = f"`{name.text}` is a def, which is a value and not an event"
        scope.error("wrong-sort", message, name.span, "use `modify`")
        return []
    else:
        found = scope.find(name, (model.Routine, model.Tag), "procedure, phase, action or tag")
    if isinstance(found, model.Tag):
        scope.checker.used.add(found)
        # With no action to amend, the hook's lines are still checked, against a stand-in.
        me = model.Parameter("me", name.span, t.PLAYER)
        return list(found.actions) or [model.Routine(found.name, name.span, [me], word="action")]
    return [found] if found else []


def _scope(entry: Entry, parameters: list[model.Parameter]) -> Scope:
    scope = entry.scope.fresh()
    scope.body.size, scope.body.is_hook = len(parameters) + 2, True
    if entry.bearer:
        scope.name("this", len(parameters), bearer_kind(entry))
    return scope


def _check(entry: Entry, hook: model.Hook, target: Target, written: nodes.Target) -> None:
    node, count = entry.node, len(target.parameters)
    entry.scope.checker.resolve(target)
    scope = _scope(entry, target.parameters)
    tests = while_tests(scope, entry, hook, count)
    tests = _patterns(scope, hook, target, written) + tests
    if hook.word == "modify":
        scope.name("it", count + 1, target.returns)
    elif hook.word == "after" and target.returns is not t.VOID:
        scope.name("result", count + 1, target.returns)
    if hook.word != "restrict" and node.condition:
        tests.append(expressions.condition(scope, node.condition))
        scope.locals |= proven(scope, node.condition, True)
    hook.guard = conjunction(tests)
    if hook.word == "modify":
        hook.value = statements.value_of(scope, node.body, target.returns, node.span)
    elif hook.word == "restrict":
        hook.value = expressions.condition(scope, node.condition)
        hook.reason = expressions.infer(scope, node.reason)
    elif hook.word != "waive":
        if hook.word == "instead" and isinstance(target, model.Routine):
            scope.body.replaces, scope.body.returns = target, target.returns
        hook.body = statements.block(scope, node.body)
    hook.size = scope.body.size
    for pattern in written.patterns or ():
        _doubt_name(scope, pattern)


def _doubt_name(scope: Scope, pattern: nodes.Pattern) -> None:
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
        scope.doubt("shadowed", message, pattern.span, fix)


def _patterns(
    scope: Scope, hook: model.Hook, target: Target, written: nodes.Target
) -> list[ir.Expr]:
    slots = list(enumerate(target.parameters))
    if isinstance(target, model.Routine) and target.word == "action":
        scope.name("me", slots.pop(0)[0], t.PLAYER)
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
                scope.name(parameter.name, slot, parameter.type)
        return []
    return [
        test
        for (slot, parameter), pattern in zip(slots, patterns, strict=True)
        for test in _pattern(scope, hook, ir.Local(pattern.span, parameter.type, slot), pattern)
    ]


def _pattern(scope: Scope, hook: model.Hook, value: ir.Local, node: nodes.Pattern) -> list[ir.Expr]:
    span, known = node.span, t.present(value.type)
    name = node.value.text if isinstance(node.value, nodes.Name) else None
    is_word = name in getattr(known, "members", ()) if isinstance(known, t.EnumType) else False
    is_word |= known is t.PLAYER and name in scope.checker.rules.seat_names
    if isinstance(node.value, nodes.String) and known is not t.TEXT:
        return [operators.matches(scope, value, node.value, span)]
    if name is None or name == "this" or is_word:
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
        scope.name(name, value.slot, value.type)
    if node.kind is None:
        return []
    written = nodes.Is(span, node.value, node.kind, negated=False)
    scope.locals |= proven(scope, written, True)
    if scope.type_named(node.kind) == known:
        is_present = primitive(span, t.BOOL, "!=", value, ir.Const(span, t.NONE, None))
        return [is_present] if isinstance(value.type, t.Optional) else []
    return [operators.matches(scope, value, node.kind, span)]
