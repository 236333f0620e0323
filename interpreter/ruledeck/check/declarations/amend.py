"""Applies `set`, `replace`, `extend`, `remove` and `changes`, layer by layer, and declares cards.

Every amendment must hit something, and two variants may not both claim one rule unless the later is
written over the earlier.
"""

from __future__ import annotations

import re

from ruledeck.check.declarations import cards
from ruledeck.check.declarations.entries import Declarations, Entry, label_of, title
from ruledeck.check.load.modules import Layer
from ruledeck.check.scope import PLAY, Scope, describe, sort_of
from ruledeck.ir import model
from ruledeck.source import Span, did_you_mean
from ruledeck.syntax import nodes

_REMOVABLE = ("action", "card", "hook", "require", "whenever", "invariant", "show", "test")
_SORTS: dict[type, tuple[type, str]] = {
    nodes.Def: (model.Def, "def"),
    nodes.Var: (model.Var, "variable"),
    nodes.Zone: (model.Zone, "zone"),
    nodes.Routine: (model.Routine, "procedure, phase or action"),
}


def amend(declarations: Declarations) -> None:
    def adds_first(entry: Entry) -> tuple[int, bool]:
        return entry.position[0], not isinstance(entry.node, nodes.Card | nodes.Cards)

    for entry in sorted(declarations.deferred, key=adds_first):
        match node := entry.node:
            case nodes.Card() | nodes.Cards():
                cards.declare(declarations, entry)
            case nodes.Set():
                _set(declarations, entry, node)
            case nodes.Replace():
                _replace(declarations, entry, node.declaration)
            case nodes.Extend():
                _extend(declarations, entry, node.declaration)
            case nodes.Remove():
                _remove(declarations, entry, node)


def _claim(target: Entry, scope: Scope, span: Span, name: str) -> bool:
    """Takes the rule for this layer, unless another variant has changed it."""
    if target.changed_at:
        layer, first = target.changed_at
        if layer is scope.layer or (layer.origin == "variant" and not _over(scope.layer, layer)):
            fix = "keep one of the two, or amend it with hooks, which stack"
            _clash(scope, name, span, first, fix)
            return False
    target.changed_at = scope.layer, span
    return True


def _clash(scope: Scope, name: str, span: Span, first: Span, fix: str) -> None:
    message = f"{name} is changed both here, in {span.source.name}, and at {first}"
    scope.error("clash", message, span, fix)


def _over(layer: Layer, other: Layer) -> bool:
    return other.root in layer.needs


def _set(declarations: Declarations, entry: Entry, node: nodes.Set) -> None:
    option = entry.scope.find(node.name, model.Option, "option")
    if option is None:
        return
    target = declarations.of[option]
    same = target.extensions and target.extensions[-1][0].value.span.text == node.value.span.text
    if same or _claim(target, entry.scope, node.span, f"`{option.name}`"):
        target.extensions.append((node, entry.scope))
        declarations.note("set", entry, node.span, [option])


def _replace(declarations: Declarations, entry: Entry, node: nodes.Declaration) -> None:
    scope = entry.scope
    if isinstance(node, nodes.EachPlayer):
        for member in node.members:
            _swap(declarations, entry, member, _named(declarations, scope, member, "."))
    elif isinstance(node, nodes.Card):
        card = scope.card(title(node.name), node.name.span)
        if card and _claim(declarations.of[card], scope, entry.node.span, f'"{card.name}"'):
            cards.replace(declarations, entry, card, node)
    elif label := label_of(node):
        _swap(declarations, entry, node, _labelled(declarations, scope, label, node.span))
    else:
        _swap(declarations, entry, node, _named(declarations, scope, node, ""))


def _named(
    declarations: Declarations, scope: Scope, node: nodes.Declaration, prefix: str
) -> list[Entry]:
    if not isinstance(node, nodes.Def | nodes.Var | nodes.Zone | nodes.Routine):
        fixes = {nodes.Option: "change its default with `set`", nodes.Hook: "name it with `named`"}
        fix = fixes.get(type(node), "add to it with `extend`, or amend it with hooks")
        scope.error("misplaced", "this cannot be replaced", node.span, fix)
        return []
    is_play = isinstance(node, nodes.Routine) and node.word == "play"
    key = PLAY if is_play else prefix + node.name.text
    if scope.lookup(key) is None and not prefix and scope.lookup(f".{key}"):
        fix = "put the line under `replace each player:`"
        scope.error("unknown-name", f"`{key}` belongs to each player", node.name.span, fix)
        return []
    found = scope.find(nodes.Name(node.name.span, key), *_SORTS[type(node)])
    if isinstance(node, nodes.Routine) and found and found.word != node.word:
        message = f"`{found.name}` is {describe(found)}"
        scope.error("wrong-sort", message, node.name.span, f"write `replace {found.word}`")
        return []
    return [declarations.of[found]] if found else []


def _labelled(
    declarations: Declarations, scope: Scope, label: tuple[str, str], span: Span
) -> list[Entry]:
    sort, name = label
    visible = scope.layer.visible()
    found = [e for e in declarations.labelled.get(label, []) if e.scope.layer in visible]
    if not found:
        names = [other for kind, other in declarations.labelled if kind == sort]
        fix = did_you_mean(name, names) or "`ruledeck rules` lists what can be amended"
        scope.error("unknown-name", f'there is no {sort} called "{name}"', span, fix)
    return found


def _swap(
    declarations: Declarations, entry: Entry, node: nodes.Declaration, targets: list[Entry]
) -> None:
    if not targets or not _claim(targets[0], entry.scope, entry.node.span, _name(targets[0])):
        return
    target, *namesakes = targets
    for other in namesakes:
        other.removed = True
    target.earlier.append((target.node, target.scope))
    target.node, target.scope, target.removed = node, entry.scope, False
    for rule in target.made:
        rule.span = node.span
        if isinstance(rule, model.Routine):
            rule.removed = False
    if isinstance(node, nodes.Players):
        declarations.seat(node, entry.scope)
    if not isinstance(node, nodes.Test):
        declarations.note("replace", entry, entry.node.span, target.made)


def _name(target: Entry) -> str:
    if target.made:
        return f"the {sort_of(target.made[0])} `{target.made[0].name}`"
    sort, name = label_of(target.node) or ("rule", "")
    return f'the {sort} "{name}"'


def _claim_fields(target: Entry, scope: Scope, node: nodes.Card) -> None:
    """Takes each printed field for this variant, unless another has given it a different value."""
    layer = scope.layer
    if layer.origin != "variant":
        return
    values = [("copies", node.copies)] if node.copies else []
    values += [(m.name.text, m.value) for m in node.members if isinstance(m, nodes.Printed)]
    for field, value in values:
        rivals = [
            (other, span)
            for other, span in target.reprinted.get(field, ())
            if other is not layer and not _over(layer, other)
        ]
        if first := next((span for _, span in rivals if span.text != value.span.text), None):
            name = f'`{field}` of "{title(node.name)}"'
            fix = "keep one of the two, or write this variant `of` the other to overrule it"
            _clash(scope, name, value.span, first, fix)
        else:
            target.reprinted[field] = [*rivals, (layer, value.span)]


def _extend(declarations: Declarations, entry: Entry, node: nodes.Declaration) -> None:
    scope = entry.scope
    if isinstance(node, nodes.Card):
        if card := scope.card(title(node.name), node.name.span):
            _claim_fields(declarations.of[card], scope, node)
            cards.extend(declarations, entry, card, node)
    elif isinstance(node, nodes.Routine):
        for target in _named(declarations, scope, node, ""):
            target.extensions.append((node, scope))
            declarations.note("extend", entry, entry.node.span, target.made)


def _remove(declarations: Declarations, entry: Entry, node: nodes.Remove) -> None:
    scope, sort, written = entry.scope, node.what.text, node.name
    name = written.text if isinstance(written, nodes.Name) else title(written)
    targets: list[Entry] = []
    if sort not in _REMOVABLE:
        fix = did_you_mean(sort, _REMOVABLE) or "`replace` it instead"
        message = f"`remove` works on {', '.join(_REMOVABLE)}; not on `{sort}`"
        scope.error("misplaced", message, node.what.span, fix)
    elif sort == "card":
        card = scope.card(name, written.span)
        targets = [declarations.of[card]] if card else []
    elif sort == "action":
        action = scope.find(nodes.Name(written.span, name), model.Routine, "action")
        if action and action.word != "action":
            fix = f"skip it with `instead of {name}: nothing`"
            scope.error("wrong-sort", f"`{name}` is {describe(action)}", written.span, fix)
        elif action:
            targets = [declarations.of[action]]
    else:
        targets = _labelled(declarations, scope, (sort, name), written.span)
    for target in targets:
        if target.removed or _claim(target, scope, node.span, _name(target)):
            target.removed = True
            for rule in target.made:
                rule.removed = True
    if targets and sort != "test":
        declarations.note("remove", entry, node.span, list(targets[0].made))


def acknowledge(declarations: Declarations) -> None:
    """Marks the tests that `changes test` lines name. "CPU-1" does not name "CPU-10"."""
    tests = declarations.rules.tests
    for entry in declarations.deferred:
        for written in entry.node.tests if isinstance(entry.node, nodes.Changes) else ():
            words = title(written)
            pattern = re.compile(rf"(?<!\w){re.escape(words)}(?!\w)")
            named = [test for test in tests if words and pattern.search(test.name)]
            for test in named:
                test.acknowledged = True
            if not named:
                fix = did_you_mean(words, [test.name for test in tests])
                entry.scope.error(
                    "unknown-name", f'no test\'s name holds "{words}"', written.span, fix
                )
