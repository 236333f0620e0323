"""Lets a variant declare a name that its bundled game has gained since the release.

Each side's lines go on meaning its own declaration. For defs, routines, tags and types, the layers
see to that. What the engine and the tools file by name (options, variables, zones, fields and
labels) is also given an alias on the game's side: Hard Drive's `effect` becomes `harddrive_effect`.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import PurePosixPath

from attrs import evolve

from ruledeck.check.checker import HiddenMember
from ruledeck.check.declarations.entries import Declarations, Entry, Label
from ruledeck.check.load import released
from ruledeck.check.load.layers import Layer
from ruledeck.check.symbols import Sort
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.syntax import nodes

_KindMember = nodes.Field | nodes.Var | nodes.Zone
_HIDEABLE_LABELS = (Sort.HOOK, Sort.REQUIRE, Sort.WHENEVER, Sort.INVARIANT, Sort.SHOW, Sort.TEST)


def hide_name(declarations: Declarations, entry: Entry, span: Span, key: str, owner: Layer) -> bool:
    """False if the name is not newer, so that it cannot be declared again."""
    if not released.is_newer(released.NAME, key, owner, entry.scope.layer):
        return False
    hidden = owner.names[key]
    if isinstance(hidden, model.Option | model.Place):
        name, hidden.name = hidden.name, _alias(owner, hidden.name)
        owner.names[key.removesuffix(name) + hidden.name] = hidden
        if isinstance(hidden, model.Option):
            declarations.rules.options[hidden.name] = declarations.rules.options.pop(name)
    is_type = isinstance(hidden, t.Type)
    verb = "extend" if is_type else "set" if isinstance(hidden, model.Option) else "replace"
    _warn(entry, f"`{span.text}`", span, owner, f"to change that one, use `{verb}`")
    return True


def hide_members(declarations: Declarations, parts: Iterable[tuple[t.Type, Entry]]) -> None:
    """Gives an alias to each newer member of a kind that a related kind of the user's also has.

    `parts` are the lines that declare or extend each type.
    """
    kinds = [(kind, entry) for kind, entry in parts if isinstance(kind, t.Kind)]
    claims: dict[str, list[tuple[t.Kind, Entry, Span]]] = {}
    for kind, entry in kinds:
        if not released.is_bundled(entry.scope.layer):
            for line in _members(entry):
                claims.setdefault(line.name.text, []).append((kind, entry, line.name.span))
    for kind, entry in kinds:
        owner = entry.scope.layer
        for line in _members(entry) if released.is_bundled(owner) else ():
            name = line.name.text
            for other, rival, span in claims.get(name, ()):
                user = rival.scope.layer
                is_related = kind in other.lineage() or other in kind.lineage()
                if is_related and released.is_newer(released.MEMBER, f"{kind}.{name}", owner, user):
                    alias = _alias(owner, name)
                    _rename_member(entry, line, alias)
                    declarations.checker.hidden_members.setdefault(alias, HiddenMember(name, user))
                    _warn(rival, f"`{name}`", span, owner, "to use that one, remove this line")


def _members(entry: Entry) -> list[_KindMember]:
    lines = entry.node.members if isinstance(entry.node, nodes.Kind) else ()
    return [line for line in lines if isinstance(line, _KindMember)]


def _rename_member(entry: Entry, line: _KindMember, alias: str) -> None:
    assert isinstance(entry.node, nodes.Kind)
    renamed = evolve(line, name=evolve(line.name, text=alias))
    members = tuple(renamed if each is line else each for each in entry.node.members)
    entry.node = evolve(entry.node, members=members)


def hide_label(declarations: Declarations, entry: Entry, label: Label) -> None:
    """Once the entry is filed under its label, moves any newer namesakes to an alias."""
    namesakes = declarations.labelled[label]
    first = namesakes[0]
    if first.scope.layer is entry.scope.layer or label.sort not in _HIDEABLE_LABELS:
        return
    # The game's entry comes second if it is written in a kind or card.
    theirs, ours = (entry, first) if released.is_bundled(entry.scope.layer) else (first, entry)
    owner = theirs.scope.layer
    if not released.is_newer(label.sort, label.name, owner, ours.scope.layer):
        return
    is_title = label.sort not in (Sort.HOOK, Sort.REQUIRE)
    alias = f"{label.name} ({_word(owner)})" if is_title else _alias(owner, label.name)
    for each in [each for each in namesakes if each.scope.layer is owner]:
        namesakes.remove(each)
        each.node = _relabelled(each.node, alias)
        declarations.labelled.setdefault(Label(label.sort, alias), []).append(each)
    if is_title:
        _warn(ours, f'"{label.name}"', ours.node.span, owner, "to change that one, use `replace`")


def redirect_waivers(declarations: Declarations) -> None:
    """A game's `waive` follows its own restriction to the alias."""
    for entry in declarations.entries:
        if isinstance(entry.node, nodes.Waive) and released.is_bundled(entry.scope.layer):
            alias = _alias(entry.scope.layer, entry.node.label.text)
            if Label(Sort.HOOK, alias) in declarations.labelled:
                entry.node = _relabelled(entry.node, alias)


def _relabelled(node: nodes.Declaration, alias: str) -> nodes.Declaration:
    match node:
        case nodes.Hook() | nodes.Restrict() | nodes.Waive() if node.label:
            return evolve(node, label=evolve(node.label, text=alias))
        case nodes.Setup(requirement=line):
            label = line.label and evolve(line.label, text=alias)
            return evolve(node, requirement=evolve(line, label=label))
        case nodes.Show():
            return evolve(node, title=evolve(node.title, parts=(alias,)))
    assert isinstance(node, nodes.Whenever | nodes.Invariant | nodes.Test)
    return evolve(node, name=evolve(node.name, parts=(alias,)))


def _word(layer: Layer) -> str:
    return PurePosixPath(layer.root).stem


def _alias(owner: Layer, name: str) -> str:
    return f"{_word(owner).replace('-', '_')}_{name}"


def _warn(entry: Entry, shown: str, span: Span, owner: Layer, fix: str) -> None:
    message = f"this {shown} hides one that {_word(owner)} has gained, and goes on using"
    entry.scope.checker.warn("shadowed", message, span, f"{fix}; or pick another name")
