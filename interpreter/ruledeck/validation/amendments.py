"""Lists a variant's amendments to play, each with the evidence that shows it applied in a game.

New defs, procedures, variables, options and the like are left out: they change nothing until an
amendment uses them. So are invariants, measures, panels and advice, which only tools read.
"""

from __future__ import annotations

from collections.abc import Iterator

from attrs import frozen

from ruledeck.check import identity
from ruledeck.engine import (
    Game,
    Inspector,
)
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.source import Span
from ruledeck.testing.coverage import Location, location_of

_TARGETS_NAMED = 2  # of a hook, besides its first


@frozen
class Evidence:
    """An amendment applied if any of these ran or were on the table, with it or without it."""

    always: bool = False
    locations: frozenset[Location] = frozenset()
    base_locations: frozenset[Location] = frozenset()
    cards: frozenset[str] = frozenset()


@frozen
class Amendment:
    """`is_no_op` is for an option that is set to the value it had, or that play never reads."""

    text: str
    span: Span | None
    evidence: Evidence
    is_no_op: bool = False
    is_move: bool = False  # a new action, which applies only if a player chooses it


def own_files(base: Game, variant: Game) -> set[str]:
    """The variant files that the game it is compared with lacks."""
    shared = set(map(identity, base.rules.sources.texts))
    origins = variant.rules.origins
    return {name for name in origins if origins[name] == "variant" and identity(name) not in shared}


def amendments(base: Game, variant: Game) -> list[Amendment]:
    rules = variant.rules
    found = []
    played = usage.in_play(rules, tools=False)
    for_tools = usage.in_play(rules)
    unplayed = usage.only_in_tests(rules) | (for_tools - played)
    given = {name for name, value in variant.options.items() if base.options.get(name) != value}
    own = own_files(base, variant)
    for amendment in rules.amendments:
        if amendment.span.source.name not in own:
            continue
        first = next(iter(amendment.rules), None)
        span = amendment.span
        text = " ".join(span.source.line(span.line).split("  # ")[0].split()).rstrip(":")
        if amendment.verb == "set" and isinstance(first, model.Option):
            if first.name not in variant.options:
                found.append(_setting(text, span, first, base, variant, played))
        elif (first is None or not unplayed.issuperset(amendment.rules)) and (
            evidence := _evidence(amendment, base.rules)
        ):
            is_move = amendment.verb == "add" and _is_action(first)
            found.append(Amendment(_title(amendment) or text, span, evidence, is_move=is_move))
    for option in (option for option in rules.options.values() if option.name in given):
        text = f"--set {option.name}={variant.options[option.name]}"
        found.append(_setting(text, None, option, base, variant, played))
    return found


def _is_action(rule: model.Rule | None) -> bool:
    return isinstance(rule, model.Routine) and rule.word == "action"


def _title(amendment: model.Amendment) -> str:
    """A short name, where the first line would be a long one."""
    first = next(iter(amendment.rules), None)
    verb = amendment.verb
    lead = "" if verb == "add" else f"{verb} "
    if isinstance(first, model.Hook) and verb != "remove":
        others = [
            hook.target.name
            for hook in amendment.rules[1:]
            if isinstance(hook, model.Hook) and hook.target
        ]
        if len(others) > _TARGETS_NAMED:
            others[_TARGETS_NAMED:] = ["..."]
        return lead + ", ".join([first.title, *others])
    if isinstance(first, model.Routine):
        return lead + (f"to {first.name}" if first.word == "to" else first.title)
    return f"{lead}def {first.name}" if isinstance(first, model.Def) else ""


def _evidence(amendment: model.Amendment, base: model.Rules) -> Evidence | None:
    first = next(iter(amendment.rules), None)
    verb = amendment.verb
    words = amendment.span.text.replace('"', " ").split()
    if isinstance(first, model.Card):
        return Evidence(cards=frozenset(card.name for card in amendment.rules))
    if verb == "remove" and words[1] in ("hook", "whenever"):
        named = amendment.span.text.split(None, 2)[2].strip().strip('"')
        gone = frozenset(location_of(hook.span) for hook in base.hooks if hook.name == named)
        return Evidence(always=not gone, base_locations=gone)
    is_action = _is_action(first)
    if isinstance(first, model.Hook) or (verb == "add" and is_action):
        return Evidence(locations=frozenset(location_of(rule.span) for rule in amendment.rules))
    if verb != "add" and isinstance(first, model.Callable):
        # An action that was amended out of reach shows itself by being played without the variant.
        old = frozenset(
            location_of(r.span) for r in base.routines if is_action and r.name == first.name
        )
        return Evidence(verb == "remove" and not old, frozenset([location_of(first.span)]), old)
    if verb == "replace" and (isinstance(first, model.Place) or words[1] == "players"):
        return Evidence(always=True)
    return None


def _setting(
    text: str,
    span: Span | None,
    option: model.Option,
    base: Game,
    variant: Game,
    played: set[model.Rule],
) -> Amendment:
    before = base.rules.options.get(option.name)
    readers = [here for rule in played for here in _readers(rule, option)]
    if not readers or (before and _value(base, before) == _value(variant, option)):
        return Amendment(text, span, Evidence(), is_no_op=True)
    return Amendment(text, span, Evidence(None in readers, frozenset(filter(None, readers))))


def _value(game: Game, option: model.Option) -> str:
    inspector = Inspector.of_setup(game)
    return inspector.text(inspector.option(option))


def _readers(rule: model.Rule, option: model.Option) -> Iterator[Location | None]:
    """Where this rule reads the option; None for what cannot be watched, such as a guard."""
    body = rule.body if isinstance(rule, model.Routine | model.Hook) else ()
    within: dict[ir.Node, Location] = {}
    for statement in (node for node in ir.walk(*body) if isinstance(node, ir.Statement)):
        within |= dict.fromkeys(ir.walk(statement), location_of(statement.span))
    if isinstance(rule, model.Def | model.Hook):
        within |= dict.fromkeys(ir.walk(rule.value), location_of(rule.span))
    for node in usage.own_nodes(rule):
        if isinstance(node, ir.Setting) and node.option is option:
            yield within.get(node)
