"""Gives every declaration its name, before any body is looked at, so that order never matters."""

from __future__ import annotations

import re
from typing import assert_never

from attrs import evolve

from ruledeck import limits
from ruledeck.check.declarations import hiding, variant_uses
from ruledeck.check.declarations.entries import (
    PLAYERS_LINE,
    Declarations,
    Entry,
    label_of,
    title,
    written_label,
)
from ruledeck.check.load.layers import BROKEN, PLAY, Layer, Named, Seat, player_key
from ruledeck.check.scope import Scope, describe
from ruledeck.check.symbols import Sort, Symbol, name_span, sort_of
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.syntax import nodes

NamedNode = (
    nodes.Option | nodes.Enum | nodes.Record | nodes.Kind | nodes.Var | nodes.Zone | nodes.Def
    | nodes.Routine
)  # fmt: skip
_NAMELESS = re.compile(r"(?:before|after|instead|modify|test)\b(?!.* named )")  # declares nothing
_MAY_LIST_WORDS = re.compile(r"enum|.*\||(?:kind|record).*,")  # members, or an option's values
_HOOKS = (nodes.Hook, nodes.Restrict, nodes.Waive, nodes.Whenever)
# Several of these may share a label, so that one `waive` or `remove` reaches them all.
_SHARED_LABELS = (Sort.HOOK, Sort.REQUIRE)


def declare_layer(declarations: Declarations, layer: Layer, number: int) -> None:
    scope = Scope(declarations.checker, layer)
    for name in layer.files:
        declarations.rules.origins[name] = layer.origin
    for index, node in enumerate(layer.declarations):
        _declare(declarations, Entry(node, scope, (number, index)))


def _declare(declarations: Declarations, entry: Entry) -> None:
    node, scope = entry.node, entry.scope
    match node:
        case nodes.GameHeader() | nodes.VariantHeader():
            _header(scope, node)
        case nodes.Broken():
            _broken(scope, node)
        case nodes.Card() | nodes.Cards() | nodes.Set() | nodes.Changes():
            declarations.deferred.append(entry)
        case nodes.Extend(declaration=nodes.Routine(word="phase") as phase):
            _extend_phase(declarations, entry, phase)
        case nodes.Replace() | nodes.Extend() | nodes.Remove():
            declarations.deferred.append(entry)
        case nodes.EachPlayer():
            _each_player(declarations, entry, node)
        case nodes.WithGroup():
            _with_group(declarations, entry, node)
        case nodes.Tag():
            for name in node.names:
                _add_name(declarations, entry, name, model.Tag(name.text, node.span))
            _add_entry(declarations, entry)
        case (
            nodes.Option()
            | nodes.Enum()
            | nodes.Record()
            | nodes.Kind()
            | nodes.Var()
            | nodes.Zone()
            | nodes.Def()
            | nodes.Routine()
        ):
            is_play = isinstance(node, nodes.Routine) and node.word == "play"
            _add_name(declarations, entry, node.name, _meaning(node), PLAY if is_play else None)
            _add_entry(declarations, entry)
        case (
            nodes.Hook()
            | nodes.Restrict()
            | nodes.Waive()
            | nodes.Whenever()
            | nodes.Setup()
            | nodes.Invariant()
            | nodes.Show()
            | nodes.Measure()
            | nodes.Bot()
            | nodes.Test()
            | nodes.Players()
        ):
            if _add_label(declarations, entry):
                _add_entry(declarations, entry)
        case nodes.Field() | nodes.Printed() | nodes.ShownAs() | nodes.WhileGroup():
            scope.error("misplaced", "this line belongs in a `kind` or `card`", node.span)
        case nodes.Use() | nodes.Version():
            pass  # the loader has dealt with these
        case _:
            assert_never(node)


def _meaning(node: NamedNode) -> Named:
    name = node.name.text
    match node:
        case nodes.Option():
            return model.Option(name, node.span)
        case nodes.Enum():
            return t.EnumType(name)
        case nodes.Record():
            return t.RecordType(name)
        case nodes.Kind():
            return t.Kind(name)
        case nodes.Var() | nodes.Zone():
            return new_place(node, "game")
        case nodes.Def():
            return model.Def(name, node.span)
        case nodes.Routine():
            return model.Routine(name, node.span, word=node.word)
        case _:
            assert_never(node)


def new_place(node: nodes.Var | nodes.Zone, holder: model.Holder) -> model.Var | model.Zone:
    if isinstance(node, nodes.Var):
        return model.Var(node.name.text, node.span, holder)
    return model.Zone(node.name.text, node.span, holder)


def _add_to_rules(rules: model.Rules, meaning: Named) -> None:
    match meaning:
        case model.Option():
            rules.options[meaning.name] = meaning
        case model.Tag():
            rules.tags.append(meaning)
        case model.Var() | model.Zone():
            rules.places.append(meaning)
        case model.Def():
            rules.defs.append(meaning)
        case model.Routine():
            rules.routines.append(meaning)
        case t.EnumType():
            rules.enums.append(meaning)
        case t.RecordType():
            rules.records.append(meaning)
        case t.Kind():
            rules.kinds.append(meaning)
        case _:
            assert_never(meaning)


def _add_entry(declarations: Declarations, entry: Entry) -> None:
    declarations.entries.append(entry)
    if entry.bearer is None and not isinstance(entry.node, nodes.Test):
        declarations.note_amendment("add", entry, entry.node.span, entry.made)
    declare_resets(declarations, entry)


def declare_resets(declarations: Declarations, entry: Entry) -> None:
    """A variable's `resets after turn named x` is a hook of its own, which a variant can amend."""
    node, var = entry.node, next(iter(entry.made), None)
    if not (isinstance(node, nodes.Var) and isinstance(var, model.Var)):
        return
    for moment in node.resets:
        if moment.label and moment.zone:
            message = "only a reset after a rule can be named"
            entry.scope.error("misplaced", message, moment.label.span, "drop the name")
        elif moment.label:
            target = nodes.Target(moment.name.span, moment.name, None, is_yours=False)
            hook = nodes.Hook(node.span, "after", (target,), None, moment.label, 0, ())
            reset = Entry(hook, entry.scope, entry.position, resets=var)
            _add_label(declarations, reset)
            declarations.entries.append(reset)


def declare_inside(
    declarations: Declarations, outer: Entry, bearer: t.Kind | model.Card, node: nodes.Declaration
) -> None:
    """Declares a hook or action that is written inside a kind or card."""
    position = (*outer.position, len(declarations.entries))
    entry = Entry(node, outer.scope, position, bearer=bearer, conditions=outer.conditions)
    if isinstance(node, nodes.WhileGroup):
        entry.conditions += (node.condition,)
        for member in node.members:
            declare_inside(declarations, entry, bearer, member)
    elif isinstance(node, _HOOKS) or (isinstance(node, nodes.Routine) and node.word == "action"):
        _declare(declarations, entry)
        declarations.note_amendment("add", entry, node.span, entry.made)
    else:
        fix = "move it to the top level"
        if isinstance(node, nodes.Var | nodes.Zone | nodes.Field | nodes.ShownAs):
            fix = "declare it directly in a `kind`"
        elif isinstance(node, nodes.Printed):
            fix = f"a kind declares it with its type: `{node.name.text}: Int = ...`"
        outer.scope.error("misplaced", "this line cannot be here", node.span, fix)


def _header(scope: Scope, node: nodes.GameHeader | nodes.VariantHeader) -> None:
    layer, rules = scope.layer, scope.checker.rules
    is_game = isinstance(node, nodes.GameHeader)
    wanted = "game" if is_game else "variant"
    if layer.origin != wanted or node.span.source.name != layer.root or layer.has_header:
        message = "a game or variant has one `game` or `variant` line, in its main file"
        scope.error("misplaced", message, node.span, "remove this line")
    elif is_game:
        rules.title = title(node.title)
    else:
        rules.variants.append(title(node.title))
    layer.has_header = True


def _broken(scope: Scope, node: nodes.Broken) -> None:
    if node.name:
        scope.checker.broken_names.append(node.name)
        scope.layer.names.setdefault(node.name, BROKEN)
        scope.layer.names.setdefault(player_key(node.name), BROKEN)
    text = node.span.text
    may_be_anything = not (node.name or _NAMELESS.match(text)) or node.hides_others
    if may_be_anything or _MAY_LIST_WORDS.match(text):
        scope.checker.incomplete = True
    if may_be_anything or text.startswith(("kind", "enum", "record")):
        scope.checker.may_lack_kinds = True


def _extend_phase(declarations: Declarations, outer: Entry, phase: nodes.Routine) -> None:
    """Each `var` line declares a quiet variable of the game, which resets after the phase."""
    scope = outer.scope
    moment = nodes.Moment(phase.name.span, phase.name, None, None)
    others = []
    for line in phase.body:
        if not (isinstance(line, nodes.Let) and line.mutable):
            others.append(line)
            continue
        node = nodes.Var(
            line.span, line.name, line.type, None, True, None, None, line.value, (moment,)
        )
        entry = Entry(node, scope, outer.position)
        var = model.Var(line.name.text, line.span, "game", phase=phase.name.text)
        if _add_name(declarations, entry, line.name, var):
            _add_entry(declarations, entry)
    rest = nodes.Extend(outer.node.span, evolve(phase, body=tuple(others)))
    declarations.deferred.append(evolve(outer, node=rest))


def _with_group(declarations: Declarations, outer: Entry, group: nodes.WithGroup) -> None:
    declarations.entries.append(outer)
    if test := variant_uses.as_test(group):
        if variant_uses.holds(test, outer.scope.layer, declarations.layers):
            for index, node in enumerate(group.members):
                _declare(declarations, Entry(node, outer.scope, (*outer.position, index)))
        return
    conditions = (*outer.conditions, group.condition)
    for index, node in enumerate(group.members):
        if _can_be_conditional(node):
            position = (*outer.position, index)
            _declare(declarations, Entry(node, outer.scope, position, conditions=conditions))
        else:
            fix = "move it to the left margin; `with` holds hooks, actions and what they need"
            if isinstance(node, nodes.Replace):
                fix = "only a def or a procedure can be replaced in a `with`; amend this with hooks"
            outer.scope.error("misplaced", "this cannot depend on a condition", node.span, fix)
            declarations.checker.incomplete |= not isinstance(node, nodes.Set | nodes.Replace)


def _can_be_conditional(node: nodes.Declaration) -> bool:
    match node:
        case nodes.Extend(declaration=nodes.Card(copies=copies, members=members)):
            return not copies and not any(isinstance(each, nodes.Printed) for each in members)
        case nodes.Extend(declaration=extended):
            is_untagged = isinstance(extended, nodes.Routine) and not extended.tags
            return is_untagged or isinstance(extended, nodes.Kind)
        case nodes.Replace(declaration=nodes.Def() | nodes.Routine(word="to")):
            return True
        case nodes.Option() | nodes.Routine(word="play"):
            return False
        case nodes.WithGroup() if variant_uses.as_test(node):
            return False
    others = nodes.EachPlayer | nodes.Tag | nodes.Invariant | nodes.Setup | nodes.WithGroup
    return isinstance(node, (*_HOOKS, NamedNode, others))


def _each_player(declarations: Declarations, outer: Entry, group: nodes.EachPlayer) -> None:
    scope = outer.scope
    for node in group.members:
        if isinstance(node, nodes.Var | nodes.Zone):
            entry, place = Entry(node, scope, outer.position), new_place(node, "player")
            if _add_name(declarations, entry, node.name, place, player_key(node.name.text)):
                _add_entry(declarations, entry)
            continue
        fix = "move it to the left margin"
        if isinstance(node, nodes.Field | nodes.Printed):
            fix = f"write `var` before `{node.name.text}`"
            if node.name.text == "var":
                fix = "put the variable's name after `var`"
                scope.checker.incomplete = True
            scope.layer.names.setdefault(player_key(node.name.text), BROKEN)
        else:
            scope.checker.incomplete = True
        scope.error("misplaced", "`each player` holds only `var` and `zone` lines", node.span, fix)


def _add_name(
    declarations: Declarations,
    entry: Entry,
    name: nodes.Name,
    meaning: Named,
    key: str | None = None,
) -> bool:
    """False, once reported, if the name is taken."""
    key, layer, checker = key or name.text, entry.scope.layer, declarations.checker
    owner = next(
        (each for each in layer.stack() if each.names.get(key, BROKEN) is not BROKEN), None
    )
    if owner and not hiding.hide_name(declarations, entry, name.span, key, owner):
        first = owner.names[key]
        assert first is not BROKEN
        what = f"`{name.text}` is already {describe(first)}"
        _report_duplicate(entry, what, name.span, declarations.of.get(first))
        # A slip of the first letter's case may be what made the two collide.
        layer.names.setdefault(key[0].swapcase() + key[1:], BROKEN)
        return False
    if not owner and layer.origin == "variant" and isinstance(entry.scope.lookup(key), model.Rule):
        message = f"this `{name.text}` hides the library's, which the game goes on using"
        checker.warn("shadowed", message, name.span, "write `replace` before it to amend it")
    layer.names[key] = meaning
    declarations.of[meaning] = entry
    entry.made.append(meaning)
    _add_to_rules(declarations.rules, meaning)
    symbol = Symbol(name.text, sort_of(meaning), name.span, entry.node.span)
    if isinstance(meaning, model.Rule):
        symbol.rule = meaning
    if isinstance(meaning, model.Place) and meaning.holder == "player":
        symbol.owner = t.PLAYER
    checker.symbols.define(meaning, symbol)
    return True


def _add_label(declarations: Declarations, entry: Entry) -> bool:
    """False, once reported, if the label is taken."""
    node, label = entry.node, label_of(entry.node)
    if label is None:
        return True
    namesakes = declarations.labelled.setdefault(label, [])
    namesakes.append(entry)
    hiding.hide_label(declarations, entry, label)
    first = namesakes[0]
    is_second = first is not entry and namesakes[-1] is entry
    if is_second and label.sort not in _SHARED_LABELS and entry.bearer is first.bearer:
        namesakes.pop()
        shown = "`players`" if label == PLAYERS_LINE else f'"{label.name}"'
        _report_duplicate(entry, f"{shown} is already declared", node.span, first)
        return False
    if isinstance(node, nodes.Players):
        declare_seats(entry.scope, node)
    elif written := written_label(node):
        symbol = Symbol(label.name, label.sort, name_span(written[1]), node.span)
        declarations.checker.symbols.define(entry, symbol)
    return True


def declare_seats(scope: Scope, node: nodes.Players) -> None:
    checker, names = scope.checker, tuple(name.text for name in node.names)
    if not 1 <= node.least <= node.most <= limits.PLAYERS or len(set(names)) < len(names):
        message = f"a game has from 1 to {limits.PLAYERS} players, each with a different name"
        scope.error("bad-players", message, node.span, "write it like `players 2..4`")
        checker.incomplete = True  # the seats' names are lost
        return
    checker.rules.least = node.least
    checker.rules.most = node.most
    checker.rules.seat_names = names
    checker.players_lines.append((scope.layer, node))
    for number, name in enumerate(node.names):
        seat = Seat(name.text, number)
        scope.layer.names.setdefault(name.text, seat)
        checker.symbols.define(seat, Symbol(name.text, Sort.SEAT, name.span, node.span, t.PLAYER))


def _report_duplicate(entry: Entry, message: str, span: Span, first: Entry | None) -> None:
    fix = "give one of them another name"
    if first and first.scope.layer is not entry.scope.layer:
        verb = "replace"
        if isinstance(entry.node, nodes.Option):
            verb = "set"
        elif isinstance(entry.node, nodes.Kind | nodes.Enum):
            verb = "extend"
        fix = f"to change it, use `{verb}`; for something new, pick another name"
    where = f", at {first.node.span}" if first else ""
    entry.scope.error("duplicate", message + where, span, fix)
