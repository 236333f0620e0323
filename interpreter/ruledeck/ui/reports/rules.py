"""What `rules` says: every name that a variant can amend, or one of them in full."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from enum import StrEnum

from attrs import frozen

from ruledeck.engine import Game, Inspector
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import usage
from ruledeck.ir.options import permitted
from ruledeck.source import Span, did_you_mean
from ruledeck.ui.reports import figures
from ruledeck.ui.reports.blocks import Block, Glossary, Heading, Lines, Paragraph


class Sort(StrEnum):
    """The sorts of name, in the order they are listed."""

    OPTION = "option"
    ACTION = "action"
    TAG = "tag"
    PHASE = "phase"
    PROCEDURE = "procedure"
    DEF = "def"
    HOOK = "hook"
    WHENEVER = "whenever"
    VARIABLE = "variable"
    ZONE = "zone"
    KIND = "kind"
    ENUM = "enum"
    CARD = "card"
    REQUIRE = "require"
    INVARIANT = "invariant"
    SHOW = "show"
    MEASURE = "measure"
    BOT = "bot"


# Each sort's heading, and how a variant amends it.
_SECTIONS = {
    Sort.OPTION: ("Options", "set NAME = VALUE"),
    Sort.ACTION: ("Actions", "restrict, waive, before, after, instead of, extend, replace, remove"),
    Sort.TAG: ("Tags", "a hook on a tag amends each of its actions"),
    Sort.PHASE: ("Phases", "before, after, instead of, replace"),
    Sort.PROCEDURE: ("Procedures", "before, after, instead of, restrict, waive, replace"),
    Sort.DEF: ("Defs", "modify, replace"),
    Sort.HOOK: ("Named hooks", "replace, remove hook; waive, for a restriction"),
    Sort.WHENEVER: ("State triggers", "replace, remove whenever"),
    Sort.VARIABLE: ("Variables", "replace"),
    Sort.ZONE: ("Zones", "replace"),
    Sort.KIND: ("Kinds", "extend kind"),
    Sort.ENUM: ("Enums", "extend enum"),
    Sort.CARD: ("Cards", "extend card, replace, remove card"),
    Sort.REQUIRE: ("Checks of the set-up", "remove require"),
    Sort.INVARIANT: ("Invariants", "replace, remove invariant"),
    Sort.SHOW: ("Panels", "replace, remove show"),
    Sort.MEASURE: ("Measures", "replace, remove measure"),
    Sort.BOT: ("Bots", "replace, extend, remove bot"),
}
_ROUTINE_SORTS = {
    "action": Sort.ACTION,
    "phase": Sort.PHASE,
    "play": Sort.PHASE,
    "to": Sort.PROCEDURE,
}
_LONGEST_VALUE = 24
_LONGEST_OPENING = 60
_MOST_ITEMS = 5  # in a list that is shown, and not just counted
_RUNNING_ORDER = ("restrict", "waive", "instead", "before", "after", "modify")
_MOVE = "Built in: each piece that goes from one zone to another."


@frozen
class Name:
    sort: Sort
    name: str
    form: str  # as the list shows it, with its parameters or value
    about: str
    rule: model.Rule | None = None
    is_built_in: bool = False

    @property
    def span(self) -> Span | None:
        return None if self.rule is None or self.is_built_in else self.rule.span


def names(game: Game) -> list[Name]:
    """All but what only tests use, and the library's rules that this game does not."""
    rules = game.rules
    played, in_tests = usage.in_play(rules), usage.only_in_tests(rules)

    def is_shown(rule: model.Rule) -> bool:
        is_library = rules.origins.get(rule.span.source.name) == "library"
        if isinstance(rule, model.Routine) and rule.is_ability:
            return False  # it is shown, and amended, as a field of its card
        if isinstance(rule, model.Tag):
            return not is_library or rule in played or bool(played.intersection(rule.actions))
        return not getattr(rule, "removed", False) and (
            rule in played or not (is_library or rule in in_tests)
        )

    hooks = {
        hook.span: hook for hook in reversed(rules.hooks) if hook.name and hook.word != "waive"
    }
    everything: list[model.Rule] = [
        *rules.options.values(), *rules.routines, *rules.tags, *rules.defs,
        *reversed(hooks.values()), *rules.places, *rules.cards.values(),
        *(rule for rule in rules.requirements if rule.name), *rules.invariants, *rules.panels,
        *rules.measures, *rules.bots.values(),
    ]  # fmt: skip
    everything.sort(key=lambda rule: rules.origins.get(rule.span.source.name) == "library")
    found = [_name(game, rule) for rule in everything if is_shown(rule)]
    found.append(Name(Sort.PROCEDURE, "move", _signature(rules.move), _MOVE, rules.move, True))
    for kind in rules.kinds:
        lineage = " is ".join(
            each.name for each in kind.lineage()[::-1][:2] if each is not rules.piece
        )
        found.append(Name(Sort.KIND, kind.name, lineage, ", ".join(kind.own)))
    found += [
        Name(Sort.ENUM, enum.name, enum.name, ", ".join(enum.members)) for enum in rules.enums
    ]
    return sorted(found, key=lambda name: list(Sort).index(name.sort))


def _name(game: Game, rule: model.Rule) -> Name:
    form = rule.name
    about = rule.description
    match rule:
        case model.Option():
            sort = Sort.OPTION
            form = f"{rule.name} = {figures.clipped(_value(game, rule), _LONGEST_VALUE)}"
            if rule.listed:
                about += f" ({permitted(rule)})"
        case model.Routine():
            sort = _ROUTINE_SORTS[rule.word]
            form = _signature(rule)
            about = about or _opening(rule.span)
            if labels := _own_labels(rule):
                about += f" (can be waived: {', '.join(labels)})"
        case model.Def():
            sort = Sort.DEF
            form = _signature(rule)
            about = about or _opening(rule.span)
        case model.Tag():
            sort = Sort.TAG
            if rule.actions:
                about += f" ({', '.join(action.name for action in rule.actions)})"
        case model.Hook():
            sort = Sort.HOOK if rule.target else Sort.WHENEVER
            form = form if rule.target else f'"{form}"'
            about = about or _opening(rule.span, skipped=0)
        case model.Place():
            sort = Sort.VARIABLE if isinstance(rule, model.Var) else Sort.ZONE
            form = form if rule.holder == "game" else f"{rule.holder}.{form}"
            about = about or _opening(rule.span, skipped=0)
        case model.Card():
            sort = Sort.CARD
            form = f'"{form}"'
            about = f"{rule.kind}. {Inspector.of_setup(game).design(rule).text}"
        case model.Requirement():
            sort = Sort.REQUIRE
            about = about or rule.reason.span.text.strip('"')
        case model.Bot():
            sort = Sort.BOT
        case model.Measure():
            sort = Sort.MEASURE
            form = f'"{form}"'
        case _:
            sort = Sort.INVARIANT if isinstance(rule, model.Invariant) else Sort.SHOW
            form = f'"{form}"'
    return Name(sort, rule.name, form, " ".join(about.split()), rule)


def _value(game: Game, option: model.Option) -> str:
    setup = Inspector.of_setup(game)
    value = setup.option(option)
    if isinstance(option.type, t.ListType) and len(value) > _MOST_ITEMS:
        return f"[{len(value)} items]"
    return value.name if isinstance(value, t.Member) else setup.text(value)


def _signature(rule: model.Callable) -> str:
    is_action = isinstance(rule, model.Routine) and rule.word == "action"
    written = rule.parameters[1:] if is_action else rule.parameters  # an action's first is `me`
    parameters = ", ".join(parameter.name for parameter in written)
    return f"{rule.name}({parameters})" if parameters else rule.name


def _opening(span: Span, skipped: int = 1) -> str:
    """For a rule with no comment, the start of what it does."""
    lines = [line.strip() for line in span.text.strip().split("\n")]
    one_line = lines[0].partition(" = ")[2] if skipped else ""
    opening = one_line or lines[min(skipped, len(lines) - 1)]
    return f"`{figures.clipped(opening, _LONGEST_OPENING)}`"


def _own_labels(routine: model.Routine) -> list[str]:
    lines = (line for line in routine.header if isinstance(line, ir.Require | ir.Cost))
    return list(dict.fromkeys(line.label for line in lines if line.label))


def waivable_labels(routine: model.Routine) -> list[str]:
    restrictions = (hook.name for hook in routine.hooked("restrict") if hook.name)
    return list(dict.fromkeys([*_own_labels(routine), *restrictions]))


def _has_label(name: Name, label: str) -> bool:
    return isinstance(name.rule, model.Routine) and label in waivable_labels(name.rule)


def listing(found: list[Name]) -> Iterator[Block]:
    for sort, (heading, amended_by) in _SECTIONS.items():
        if entries := [(name.form, name.about) for name in found if name.sort == sort]:
            yield Heading(f"{heading} ({amended_by})")
            yield Glossary(entries)


def matching(game: Game, wanted: str) -> list[Name]:
    everything, wanted = names(game), wanted.strip().strip('"')
    if found := [name for name in everything if wanted in (name.name, name.form)]:
        return found
    for amendment in game.rules.amendments:
        words = amendment.span.text.replace('"', "").strip().split(None, 2)
        if amendment.verb == "remove" and words[-1] == wanted:
            raise UsageError(f"`{wanted}` is removed at {amendment.span}")
    found = [name for name in everything if wanted.casefold() == name.name.casefold()]
    if found := found or [name for name in everything if _has_label(name, wanted)]:
        return found
    hint = (
        did_you_mean(wanted, [name.name for name in everything])
        or "leave out --name to list them all"
    )
    raise UsageError(f"{game.title} has no rule called `{wanted}`; {hint}")


def hooks_in_order(rule: model.Callable) -> list[model.Hook]:
    found = [hook for hook in rule.hooks if hook.word != "offer"]
    return sorted(found, key=lambda hook: (_RUNNING_ORDER.index(hook.word), hook.order))


def _hooks(game: Game, name: Name) -> list[model.Hook]:
    """Those on a rule in the order they run, or those that a card or kind bears."""
    rule, hooks = name.rule, game.rules.hooks
    if isinstance(rule, model.Callable):
        return hooks_in_order(rule)
    if name.sort is Sort.KIND:
        hooks = [h for h in hooks if isinstance(h.bearer, t.Kind) and h.bearer.name == name.name]
    elif isinstance(rule, model.Card):
        outer = rule.span
        hooks = [h for h in hooks if h.bearer is rule and not _holds(outer, h.span)]
    else:
        return []
    return list({hook.span: hook for hook in hooks}.values())


def _holds(outer: Span, inner: Span) -> bool:
    return outer.source.name == inner.source.name and outer.line <= inner.line <= outer.end_line


def _amendments(game: Game, name: Name) -> list[model.Amendment]:
    return [a for a in game.rules.amendments if a.verb != "add" and name.rule in a.rules]


def source_text(span: Span) -> str:
    return textwrap.dedent(" " * (span.column - 1) + span.text).rstrip()


def _source(span: Span) -> Lines:
    return Lines(source_text(span), is_rules=True)


def _starts(line: Span, rule: Span | None) -> bool:
    """Whether the rule is written on this line. One that is replaced in a `with` is not."""
    return rule is not None and (line.source.name, line.line) == (rule.source.name, rule.line)


def in_full(game: Game, name: Name) -> Iterator[Block]:
    rule, span, amended = name.rule, name.span, _amendments(game, name)
    is_replaced = any(each.verb == "replace" and _starts(each.span, span) for each in amended)
    where = f", {'as replaced at' if is_replaced else 'from'} {span}" if span else ""
    yield Heading(f"{name.sort} {name.form}{where}")
    if about := (rule.description if rule and span and name.sort is not Sort.TAG else name.about):
        yield Paragraph(about)
    if isinstance(rule, model.Card):
        setup = Inspector.of_setup(game)
        printed = setup.printed(setup.design(rule))
        fields = [f"{field.name} = {setup.text(value)}" for field, value in printed]
        yield Paragraph(", ".join([str(rule.kind), *fields]))
    if span:
        yield _source(span)
    for amendment in (amendment for amendment in amended if amendment.verb != "replace"):
        yield Paragraph(f"Amended at {amendment.span}:")
        yield _source(amendment.span)
    for written, conditions in rule.alternatives if isinstance(rule, model.Callable) else ():
        condition = " and ".join(each.text for each in conditions)
        yield Paragraph(f"With {condition}, it is changed at {written}:")
        yield _source(written)
    if isinstance(rule, model.Routine) and waivable_labels(rule):
        yield Paragraph(f"Can be waived: {', '.join(waivable_labels(rule))}.")
    hooks = _hooks(game, name)
    if hooks:
        yield Heading(
            "Its hooks, in the order they run" if isinstance(rule, model.Callable) else "Its hooks"
        )
    for number, hook in enumerate(hooks, 1):
        priority = f", priority {hook.order[0]}" if hook.order[0] else ""
        yield Paragraph(f"{number}. {hook.title}{priority}, from {hook.span}")
        yield _source(hook.span)
    yield Paragraph(f"To amend it: {_SECTIONS[name.sort][1]}.", "aside")


def as_json(game: Game, name: Name) -> dict[str, object]:
    def place(span: Span | None) -> dict[str, object]:
        return {"file": span and span.source.name, "line": span and span.line}

    found = {"name": name.name, "sort": name.sort, "description": name.about, **place(name.span)}
    if isinstance(name.rule, model.Option):
        found |= {"value": _value(game, name.rule), "values": permitted(name.rule)}
    found["source"] = name.span and source_text(name.span)
    found["hooks"] = [
        {
            "title": hook.title,
            "name": hook.name or None,
            "priority": hook.order[0],
            **place(hook.span),
        }
        for hook in _hooks(game, name)
    ]
    return found
