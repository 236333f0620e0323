"""Helps an author find the rule to amend: the usual few, a search, and an amendment to paste."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import frozen

from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import usage
from ruledeck.source import nearest
from ruledeck.syntax import quote
from ruledeck.ui.reports.blocks import Block, Glossary, Heading, Lines, Paragraph
from ruledeck.ui.reports.rules import Name, Sort, source_text

_FEW = 3  # of each sort among the usual names
_HITS_IN_FULL = 8
_SHORTEST_STEM = 4
_SMALL_WORDS = frozenset({"a", "an", "the", "of", "to", "is", "in", "on", "for", "per"})
_REMOVED_BY_TITLE = (Sort.WHENEVER, Sort.INVARIANT, Sort.SHOW, Sort.MEASURE)


# The usual names


def usual(game: Game, names: Sequence[Name]) -> Iterator[Block]:
    """A game's numbers, its turn, its main moves and its end are what most house rules change."""

    def rules_of(*sorts: Sort) -> list[model.Rule]:
        return [name.rule for name in names if name.sort in sorts and name.rule]

    def is_own(rule: model.Rule) -> bool:
        return game.rules.origins.get(rule.span.source.name) != "library"

    options = [o for o in rules_of(Sort.OPTION) if isinstance(o, model.Option) and o.type is t.INT]
    limits = [d for d in rules_of(Sort.DEF) if isinstance(d, model.Def) and _is_allowance(d)]
    limits.sort(key=lambda d: (not is_own(d), "limit" not in d.name, not _uses_option(d)))
    phases = [rule for rule in rules_of(Sort.PHASE) if rule is not game.rules.play]
    tags = [tag for tag in rules_of(Sort.TAG) if isinstance(tag, model.Tag) and is_own(tag)]
    tags.sort(key=lambda tag: -len(tag.actions))
    endings = [rule for rule in rules_of(Sort.PHASE, Sort.PROCEDURE) if _finishes(rule)]
    chosen = [
        *options[:_FEW], *limits[:_FEW], *phases[:_FEW], *tags[:1],
        *rules_of(Sort.ACTION)[: 0 if tags else _FEW], *endings[:1],
    ]  # fmt: skip
    by_rule = {name.rule: name for name in names}
    if entries := [by_rule[rule] for rule in dict.fromkeys(chosen)]:
        yield Heading("Where most house rules start")
        yield Glossary([(_opening_words(name), name.about) for name in entries])


def _is_allowance(rule: model.Def) -> bool:
    """Whether it is a number for each player, such as a hand limit."""
    return rule.returns is t.INT and [each.type for each in rule.parameters] == [t.PLAYER]


def _uses_option(rule: model.Rule) -> bool:
    return any(isinstance(node, ir.Setting) for node in usage.own_nodes(rule))


def _finishes(rule: model.Rule) -> bool:
    return any(isinstance(node, ir.Finish) for node in usage.own_nodes(rule))


def _opening_words(name: Name) -> str:
    if name.sort is Sort.OPTION:
        return f"set {name.form}"
    verb = {Sort.DEF: "modify", Sort.TAG: "restrict", Sort.ACTION: "restrict"}.get(name.sort)
    assert isinstance(name.rule, model.Callable | model.Tag)
    return f"{verb or 'before'} {hook_target(name.rule)}"


# Searching


@frozen
class Refusal:
    """A reason that a player may be given, and the label by which a variant can waive it."""

    text: str
    label: str | None


@frozen
class Hit:
    name: Name
    refusal: Refusal | None  # if that is what matched
    amendment: str


def search(names: Sequence[Name], wanted: str) -> list[Hit]:
    """Those with all of the words: first in the name, then in a refusal, then anywhere."""
    words = [word for word in _words(wanted) if word not in _SMALL_WORDS] or _words(wanted)
    if not words:
        raise UsageError('`--find` needs a word to look for, as in `--find "hand limit"`')
    stems = [_stem(word) for word in words]

    def has_all(text: str) -> bool:
        spaced = f" {' '.join(_words(text))}"
        return all(f" {stem}" in spaced for stem in stems)

    ranked = []
    for name in names:
        refusal = next((each for each in _refusals(name.rule) if has_all(each.text)), None)
        if has_all(name.name):
            rank, refusal = (0, len(name.name)), None
        elif refusal:
            rank = 1, 0
        elif has_all(f"{name.name} {name.about}"):
            rank = 2, int(" ".join(words) not in " ".join(_words(name.about)))
        else:
            continue
        ranked.append((rank, Hit(name, refusal, amendment(name, refusal))))
    return [hit for _, hit in sorted(ranked, key=lambda pair: pair[0])]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _stem(word: str) -> str:
    """`attacks` and `attacking` both find `attack`."""
    stem = re.sub(r"(?:ing|ed|es|s)$", "", word)
    return stem if len(stem) >= _SHORTEST_STEM else word


def _refusals(rule: model.Rule | None) -> Iterator[Refusal]:
    if isinstance(rule, model.Routine):
        for line in rule.header:
            if isinstance(line, ir.Require):
                yield Refusal(line.reason.span.text, line.label)
        for hook in rule.hooked("restrict"):
            if hook.reason:
                yield Refusal(hook.reason.span.text, hook.name or None)
    elif isinstance(rule, model.Requirement):
        yield Refusal(rule.reason.span.text, None)


def results(names: Sequence[Name], wanted: str, hits: Sequence[Hit]) -> Iterator[Block]:
    if not hits:
        known = {word for name in names for word in _words(f"{name.name} {name.about}")}
        near = " ".join(nearest(word, sorted(known)) or word for word in _words(wanted))
        is_better = near != " ".join(_words(wanted)) and search(names, near)
        advice = f'Did you mean "{near}"?' if is_better else "Try fewer words, or other ones."
        yield Paragraph(f'No name, comment or refusal has "{wanted}". {advice}')
    for hit in hits[:_HITS_IN_FULL]:
        name = hit.name
        yield Heading(f"{name.sort} {name.form}" + (f", from {name.span}" if name.span else ""))
        yield Paragraph(name.about)
        if hit.refusal:
            yield Paragraph(f"It can be refused with {hit.refusal.text}.")
        yield Lines(hit.amendment, is_rules=True)
    if rest := hits[_HITS_IN_FULL:]:
        yield Heading(f"{len(rest)} more; add a word to narrow the search")
        yield Glossary([(hit.name.form, hit.amendment.partition("\n")[0]) for hit in rest])


# Amendments


def amendment(name: Name, refusal: Refusal | None = None) -> str:
    """Lines that pass the checker in a variant as they stand, for the author to edit."""
    rule = name.rule
    if name.sort in _REMOVED_BY_TITLE:
        return f"remove {name.sort} {quote(name.name)}"
    match rule:
        case model.Option():
            return f"set {rule.name} = {_other_value(rule)}"
        case model.Def():
            is_number = rule.returns in (t.INT, t.NUMBER)
            return f"modify {hook_target(rule)}: {'it + 1' if is_number else 'it'}"
        case model.Routine() if refusal and refusal.label:
            return f"waive {refusal.label} of {rule.name}"
        case model.Routine() | model.Tag():
            return f'after {hook_target(rule)}:\n    say "something more happens"'
        case model.Bot():
            return f"replace {source_text(rule.span)}"
        case model.Hook():
            return f"remove hook {rule.name}"
        case model.Requirement():
            return f"remove require {rule.name}"
        case model.Card():
            copies = rule.values["copies"]
            more = copies.value + 1 if isinstance(copies, ir.Const) else 1
            return f"extend card {quote(rule.name)}:\n    copies = {more}"
        case model.Place(holder="game"):
            return f"replace {source_text(rule.span)}"
        case model.Place(holder="player"):
            return f"replace each player:\n{textwrap.indent(source_text(rule.span), '    ')}"
    if name.sort is Sort.ENUM:
        return f"extend enum {name.name}: another"
    kind = rule.holder if isinstance(rule, model.Place) else name.name
    return f"extend kind {kind}:\n    var is_special = false"


def hook_target(rule: model.Callable | model.Tag) -> str:
    """The rule as a hook's first line names it, with a pattern for each parameter."""
    parameters = [] if isinstance(rule, model.Tag) else [each.name for each in rule.parameters]
    if isinstance(rule, model.Routine) and rule.word == "action":
        parameters = ["piece" if name == "this" else name for name in parameters[1:]]  # less `me`
    return f"{rule.name}({', '.join(parameters)})" if parameters else rule.name


def _other_value(option: model.Option) -> str:
    """Another of its listed values; failing that, its default as it is written."""
    assert option.default
    default = option.default.span.text
    listed = [str(value).lower() if type(value) is bool else str(value) for value in option.listed]
    if default.startswith("from "):  # the deck list is beside the game, so its cards are spelt out
        designs = (node for node in ir.walk(option.default) if isinstance(node, ir.CardDesign))
        copies = Counter(design.card.name for design in designs)
        return " + ".join(f"[{quote(name)}] * {count}" for name, count in copies.items())
    return next((value for value in listed if value != default), default)
