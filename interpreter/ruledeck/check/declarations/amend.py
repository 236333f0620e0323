"""Applies `set`, `replace`, `extend`, `remove` and `changes`, layer by layer, and declares cards.

Every amendment must hit something, and two variants may not both claim one rule unless the later is
written over the earlier.
"""

from __future__ import annotations

import re

from attrs import evolve

from ruledeck.check.declarations import cards
from ruledeck.check.declarations.entries import (
    Change,
    Declarations,
    Entry,
    Label,
    Version,
    label_of,
    title,
    written_label,
)
from ruledeck.check.declarations.names import declare_resets, declare_seats
from ruledeck.check.load.layers import PLAY, Layer, Named, player_key
from ruledeck.check.scope import Scope, describe
from ruledeck.check.symbols import Role, Sort, sort_of
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import Span, did_you_mean
from ruledeck.syntax import nodes

_REMOVABLE = (
    Sort.ACTION, Sort.CARD, Sort.HOOK, Sort.REQUIRE, Sort.WHENEVER, Sort.INVARIANT, Sort.SHOW,
    Sort.MEASURE, Sort.BOT, Sort.TEST,
)  # fmt: skip
_REPLACEABLE: dict[type[nodes.Declaration], tuple[type[Named], str]] = {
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
                cards.declare(declarations, entry, node)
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
        if layer is scope.layer or (
            layer.origin == "variant" and not _is_written_over(scope.layer, layer)
        ):
            fix = "keep one of the two, or amend it with hooks, which stack"
            _report_clash(scope, name, span, first, fix)
            return False
    target.changed_at = Change(scope.layer, span)
    return True


def _report_clash(scope: Scope, name: str, span: Span, first: Span, fix: str) -> None:
    message = f"{name} is changed both here, in {span.source.name}, and at {first}"
    scope.error("clash", message, span, fix)


def _is_written_over(layer: Layer, other: Layer) -> bool:
    return other.root in layer.needs


def _set(declarations: Declarations, entry: Entry, node: nodes.Set) -> None:
    option = entry.scope.find(node.name, model.Option, "option", Role.AMENDMENT)
    if option is None:
        return
    target = declarations.of[option]
    last = target.extensions[-1].node if target.extensions else None
    is_same = isinstance(last, nodes.Set) and last.value.span.text == node.value.span.text
    if is_same or _claim(target, entry.scope, node.span, f"`{option.name}`"):
        target.extensions.append(Version(node, entry.scope))
        declarations.note_amendment("set", entry, node.span, [option])


def _replace(declarations: Declarations, entry: Entry, node: nodes.Declaration) -> None:
    scope = entry.scope
    if entry.conditions:
        for target in _named(declarations, scope, node):
            _add_alternative(declarations, entry, node, target)
    elif isinstance(node, nodes.EachPlayer):
        for member in node.members:
            _swap(declarations, entry, member, _named(declarations, scope, member, is_players=True))
    elif isinstance(node, nodes.Kind) and _has_only_variables(node):
        _replace_variables(declarations, entry, node)
    elif isinstance(node, nodes.Card):
        card = scope.card(title(node.name), node.name, Role.AMENDMENT)
        if card and _claim(declarations.of[card], scope, entry.node.span, f'"{card.name}"'):
            cards.replace(declarations, entry, card, node)
    elif label := label_of(node):
        targets = _labelled(declarations, scope, label, node.span)
        if written := written_label(node):
            for target in targets:
                scope.note_use(target, written[1], Role.AMENDMENT)
        _swap(declarations, entry, node, targets)
    else:
        _swap(declarations, entry, node, _named(declarations, scope, node))
        if isinstance(node, nodes.Routine) and node.word == "action":
            _drop_effect_texts(declarations, entry, node.name.text)


def _has_only_variables(node: nodes.Kind) -> bool:
    members = node.members
    return bool(members) and not node.parent and all(isinstance(m, nodes.Var) for m in members)


def _replace_variables(declarations: Declarations, entry: Entry, node: nodes.Kind) -> None:
    scope = entry.scope
    kind = scope.find(node.name, t.Kind, "kind", Role.AMENDMENT)
    if kind is None:
        return
    members = scope.kind_members(kind).items()
    own = {name: var for name, var in members if isinstance(var, model.Var) and var.holder is kind}
    for member in node.members:
        assert isinstance(member, nodes.Var)
        name = member.name
        if var := own.get(name.text):
            scope.note_use(var, name, Role.AMENDMENT)
            _swap(declarations, entry, member, [declarations.of[var]])
        else:
            message = f"{kind} declares no variable `{name.text}`"
            scope.error("unknown-name", message, name.span, did_you_mean(name.text, own))


def _add_alternative(
    declarations: Declarations, entry: Entry, node: nodes.Declaration, target: Entry
) -> None:
    """One layer may give a rule several, each under its own condition."""
    scope, span = entry.scope, entry.node.span
    is_claimed = target.changed_at is not None and target.changed_at.layer is scope.layer
    if is_claimed or _claim(target, scope, span, _described(target)):
        target.alternatives.append(_unwrapped(entry, node))
        declarations.note_amendment("replace", entry, span, target.made)


def _unwrapped(amendment: Entry, node: nodes.Declaration) -> Entry:
    """What follows its `replace` or `extend`, though the span keeps that word."""
    return evolve(amendment, node=evolve(node, span=amendment.node.span))


def _drop_effect_texts(declarations: Declarations, replacement: Entry, action: str) -> None:
    """Earlier layers' words for its moves describe the old action, and read its parameters."""
    for entry in declarations.entries:
        match entry.node:
            case nodes.Hook(targets=[target], condition=nodes.Is(what=nodes.Name(text=tested))):
                is_earlier = entry.position[0] < replacement.position[0]
                if is_earlier and (target.name.text, tested) == ("effect_text", action):
                    entry.removed = True


def _named(
    declarations: Declarations, scope: Scope, node: nodes.Declaration, is_players: bool = False
) -> list[Entry]:
    """The entry that has this declaration's name; none, once reported, if there is no such."""
    if not isinstance(node, nodes.Def | nodes.Var | nodes.Zone | nodes.Routine):
        fixes = {nodes.Option: "change its default with `set`", nodes.Hook: "name it with `named`"}
        fix = fixes.get(type(node), "add to it with `extend`, or amend it with hooks")
        scope.error("misplaced", "this cannot be replaced", node.span, fix)
        scope.checker.incomplete = True  # what it declares is lost
        return []
    is_play = isinstance(node, nodes.Routine) and node.word == "play"
    key = player_key(node.name.text) if is_players else node.name.text
    if is_play:
        key = PLAY
    if scope.lookup(key) is None and not is_players and scope.lookup(player_key(key)):
        fix = "put the line under `replace each player:`"
        scope.error("unknown-name", f"`{key}` belongs to each player", node.name.span, fix)
        return []
    found = scope.find(nodes.Name(node.name.span, key), *_REPLACEABLE[type(node)], Role.AMENDMENT)
    if (
        isinstance(node, nodes.Routine)
        and isinstance(found, model.Routine)
        and found.word != node.word
    ):
        message = f"`{found.name}` is {describe(found)}"
        scope.error("wrong-sort", message, node.name.span, f"write `replace {found.word}`")
        return []
    return [declarations.of[found]] if found else []


def _labelled(declarations: Declarations, scope: Scope, label: Label, span: Span) -> list[Entry]:
    sort, name = label
    visible = scope.layer.visible
    found = [e for e in declarations.labelled.get(label, []) if e.scope.layer in visible]
    if not found:
        names = [other.name for other in declarations.labelled if other.sort is sort]
        fix = did_you_mean(name, names) or "`ruledeck rules` lists what can be amended"
        scope.error("unknown-name", f'there is no {sort} called "{name}"', span, fix)
    return found


def _swap(
    declarations: Declarations, entry: Entry, node: nodes.Declaration, targets: list[Entry]
) -> None:
    if not targets or not _claim(targets[0], entry.scope, entry.node.span, _described(targets[0])):
        return
    target, *namesakes = targets
    for other in namesakes:
        other.removed = True
    target.earlier.append(Version(target.node, target.scope))
    target.node = node
    target.scope = entry.scope
    target.removed = False
    target.alternatives.clear()
    target.option_lines.clear()
    if target.bearer is None:  # a card's hook stays in its `while` group
        target.conditions = ()
    target.resets = None
    declare_resets(declarations, target)
    for rule in target.made:
        if isinstance(rule, model.Rule):
            rule.span = node.span
        if isinstance(rule, model.Routine):
            rule.removed = False
    if isinstance(node, nodes.Players):
        declare_seats(entry.scope, node)
    if not isinstance(node, nodes.Test):
        declarations.note_amendment("replace", entry, entry.node.span, target.made)


def _described(target: Entry) -> str:
    if target.made:
        return f"the {sort_of(target.made[0])} `{target.made[0].name}`"
    sort, name = label_of(target.node) or ("rule", "")
    return f'the {sort} "{name}"'


def _claim_fields(target: Entry, scope: Scope, card: model.Card, node: nodes.Card) -> None:
    """Takes each printed field for this variant, unless another has given it a different value."""
    layer = scope.layer
    if layer.origin != "variant":
        return
    values: list[tuple[str, nodes.Node]] = [("copies", node.copies)] if node.copies else []
    printed = (cards.printed_by(scope, card, member) for member in node.members)
    values += [(name.text, value) for name, value in filter(None, printed)]
    for field, value in values:
        rivals = [
            change
            for change in target.reprinted.get(field, ())
            if change.layer is not layer and not _is_written_over(layer, change.layer)
        ]
        if first := next((span for _, span in rivals if span.text != value.span.text), None):
            name = f'`{field}` of "{title(node.name)}"'
            fix = "keep one of the two, or write this variant `of` the other to overrule it"
            _report_clash(scope, name, value.span, first, fix)
        else:
            target.reprinted[field] = [*rivals, Change(layer, value.span)]


def _extend(declarations: Declarations, entry: Entry, node: nodes.Declaration) -> None:
    scope = entry.scope
    if isinstance(node, nodes.Card):
        if card := scope.card(title(node.name), node.name, Role.AMENDMENT):
            _claim_fields(declarations.of[card], scope, card, node)
            cards.extend(declarations, entry, card, node)
    elif isinstance(node, nodes.Bot):
        for target in _labelled(declarations, scope, Label(Sort.BOT, node.name.text), node.span):
            scope.note_use(target, node.name, Role.AMENDMENT)
            target.extensions.append(Version(node, scope))
            declarations.note_amendment("extend", entry, entry.node.span, target.made)
    elif isinstance(node, nodes.Routine):
        for target in _named(declarations, scope, node):
            if entry.conditions:
                target.option_lines.append(_unwrapped(entry, node))
            else:
                target.extensions.append(Version(node, scope))
            declarations.note_amendment("extend", entry, entry.node.span, target.made)


def _remove(declarations: Declarations, entry: Entry, node: nodes.Remove) -> None:
    scope, sort, written = entry.scope, node.what.text, node.name
    name = title(written)
    targets: list[Entry] = []
    if sort not in _REMOVABLE:
        fix = did_you_mean(sort, _REMOVABLE) or "`replace` it instead"
        message = f"`remove` works on {', '.join(_REMOVABLE)}; not on `{sort}`"
        scope.error("misplaced", message, node.what.span, fix)
    elif sort == Sort.CARD:
        card = scope.card(name, written, Role.AMENDMENT)
        targets = [declarations.of[card]] if card else []
    elif sort == Sort.ACTION:
        action = scope.find(nodes.Name(written.span, name), model.Routine, "action", Role.AMENDMENT)
        if action and action.word != "action":
            fix = f"skip it with `instead of {name}: nothing`"
            scope.error("wrong-sort", f"`{name}` is {describe(action)}", written.span, fix)
        elif action:
            targets = [declarations.of[action]]
    else:
        targets = _labelled(declarations, scope, Label(Sort(sort), name), written.span)
        for target in targets:
            scope.note_use(target, written, Role.AMENDMENT)
    for target in targets:
        if target.removed or _claim(target, scope, node.span, _described(target)):
            target.removed = True
            for rule in target.made:
                if isinstance(rule, model.Routine | model.Card):
                    rule.removed = True
    if targets and sort != Sort.TEST:
        declarations.note_amendment("remove", entry, node.span, list(targets[0].made))


def mark_changed_tests(declarations: Declarations) -> None:
    """Marks the tests that `changes test` lines name. "CPU-1" does not name "CPU-10"."""
    tests = declarations.rules.tests
    for entry in declarations.deferred:
        for written in entry.node.tests if isinstance(entry.node, nodes.Changes) else ():
            words = title(written)
            pattern = re.compile(rf"(?<!\w){re.escape(words)}(?!\w)")
            named = [test for test in tests if words and pattern.search(test.name)]
            for test in named:
                test.acknowledged = True
                for target in declarations.labelled.get(Label(Sort.TEST, test.name), ()):
                    role = Role.AMENDMENT if words == test.name else Role.MENTION
                    entry.scope.note_use(target, written, role)
            if not named:
                fix = did_you_mean(words, [test.name for test in tests])
                entry.scope.error(
                    "unknown-name", f'no test\'s name holds "{words}"', written.span, fix
                )
