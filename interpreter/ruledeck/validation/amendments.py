"""Lists a variant's amendments to play, each with the sign by which a game shows that it applied.

New defs, procedures, variables, options and the like are left out: they change nothing until an
amendment uses them. So are invariants, panels and advice, which only tools read.
"""

from __future__ import annotations

from collections.abc import Iterator

from attrs import frozen

from ruledeck.engine.game import Game
from ruledeck.engine.text import Reader
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.source import Span
from ruledeck.stats.watching import Spot, spot


@frozen
class Sign:
    """An amendment applied if any of these ran or were on the table, with it or without it."""

    always: bool = False
    spots: frozenset[Spot] = frozenset()
    base_spots: frozenset[Spot] = frozenset()
    cards: frozenset[str] = frozenset()


@frozen
class Amendment:
    """`is_void` is for an option that is set to the value it had, or that play never reads."""

    text: str
    span: Span | None
    sign: Sign
    is_void: bool = False


def amendments(base: Game, variant: Game) -> list[Amendment]:
    rules, found = variant.rules, []
    played, for_tools = usage.in_play(rules, tools=False), usage.in_play(rules)
    unplayed = usage.only_in_tests(rules) | (for_tools - played)
    given = {name for name, value in variant.options.items() if base.options.get(name) != value}
    for amendment in rules.amendments:
        first, span = next(iter(amendment.rules), None), amendment.span
        text = " ".join(span.source.line(span.line).split("  # ")[0].split()).rstrip(":")
        if amendment.verb == "set" and isinstance(first, model.Option):
            if first.name not in variant.options:
                found.append(_setting(text, span, first, base, variant, played))
        elif (first is None or not unplayed.issuperset(amendment.rules)) and (
            sign := _sign(amendment, base.rules)
        ):
            found.append(Amendment(_title(amendment) or text, span, sign))
    for option in (option for option in rules.options.values() if option.name in given):
        text = f"--set {option.name}={variant.options[option.name]}"
        found.append(_setting(text, None, option, base, variant, played))
    return found


def _title(amendment: model.Amendment) -> str:
    """A short name, where the first line would be a long one."""
    first, verb = next(iter(amendment.rules), None), amendment.verb
    lead = "" if verb == "add" else f"{verb} "
    if isinstance(first, model.Hook) and verb != "remove":
        others = [
            hook.target.name
            for hook in amendment.rules[1:]
            if isinstance(hook, model.Hook) and hook.target
        ]
        return lead + ", ".join([first.title, *others[:2], *["..."] * (len(others) > 2)])
    if isinstance(first, model.Routine):
        return lead + (f"to {first.name}" if first.word == "to" else first.title)
    return f"{lead}def {first.name}" if isinstance(first, model.Def) else ""


def _sign(amendment: model.Amendment, base: model.Rules) -> Sign | None:
    first, verb = next(iter(amendment.rules), None), amendment.verb
    words = amendment.span.text.replace('"', " ").split()
    if isinstance(first, model.Card):
        return Sign(cards=frozenset(card.name for card in amendment.rules))
    if verb == "remove" and words[1] in ("hook", "whenever"):
        named = amendment.span.text.split(None, 2)[2].strip().strip('"')
        gone = frozenset(spot(hook.span) for hook in base.hooks if hook.name == named)
        return Sign(always=not gone, base_spots=gone)
    is_action = isinstance(first, model.Routine) and first.word == "action"
    if isinstance(first, model.Hook) or (verb == "add" and is_action):
        return Sign(spots=frozenset(spot(rule.span) for rule in amendment.rules))
    if verb != "add" and isinstance(first, model.Callable):
        # An action that was amended out of reach shows itself by being played without the variant.
        old = frozenset(spot(r.span) for r in base.routines if is_action and r.name == first.name)
        return Sign(verb == "remove" and not old, frozenset([spot(first.span)]), old)
    if verb == "replace" and (isinstance(first, model.Place) or words[1] == "players"):
        return Sign(always=True)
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
        return Amendment(text, span, Sign(), is_void=True)
    return Amendment(text, span, Sign(None in readers, frozenset(filter(None, readers))))


def _value(game: Game, option: model.Option) -> str:
    program = game.program
    return Reader(program, program.first_heap[:], None).text(program.options[option])


def _readers(rule: model.Rule, option: model.Option) -> Iterator[Spot | None]:
    """Where this rule reads the option; None for what cannot be watched, such as a guard."""
    body = getattr(rule, "body", ())
    within: dict[ir.Node, Spot] = {}
    for statement in (node for node in ir.walk(*body) if isinstance(node, ir.Statement)):
        within |= dict.fromkeys(ir.walk(statement), spot(statement.span))
    if isinstance(rule, model.Def | model.Hook):
        within |= dict.fromkeys(ir.walk(rule.value), spot(rule.span))
    for node in usage.own_nodes(rule):
        if isinstance(node, ir.Setting) and node.option is option:
            yield within.get(node)
