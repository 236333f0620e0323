"""A game's goal, outline and terms, from its comments and its `goal_text` and `glossary`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from attrs import frozen

from ruledeck.engine import Inspector, State, folded, usage
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis.usage import in_play, own_nodes
from ruledeck.ir.operations import Value
from ruledeck.session.words.notes import description

_FIRST_GAME = "first game"  # the glossary's entry of advice for a newcomer


@frozen
class Term:
    """`sort` says what it names: a `term` of the glossary, an `action`, a `zone` and so on."""

    name: str
    sort: str
    meaning: str

    @property
    def key(self) -> str:
        """What it is looked up by: its name, less an action's parameters or an option's value."""
        return folded(self.name.split()[0] if self.sort in ("action", "option") else self.name)


@frozen
class Rulebook:
    """`outline` is the comment above `play`. `terms` has the glossary first."""

    goal: str
    outline: str
    first_game: str
    terms: tuple[Term, ...]

    def of_sort(self, sort: str) -> list[Term]:
        return [term for term in self.terms if term.sort == sort]

    @property
    def names(self) -> list[str]:
        return sorted({term.key for term in self.terms})

    def look_up(self, typed: str) -> list[Term]:
        """The terms of this name, singular or plural; failing that, those whose names hold it."""
        wanted = _singular(folded(typed))
        exact = [term for term in self.terms if _singular(term.key) == wanted]
        return exact or [term for term in self.terms if f" {wanted}" in f" {term.key}"]


def rulebook(state: State, seat: int | None) -> Rulebook:
    inspector = Inspector(state)
    rules = state.game.rules
    entries = (inspector.text(each, seat) for each in _asked(inspector, "glossary", seat) or ())
    parts = (entry.partition(":") for entry in entries)
    glossary = {name.strip(): meaning.strip() for name, _, meaning in parts}
    first_game = glossary.pop(_FIRST_GAME, "")
    goal = inspector.text(_asked(inspector, "goal_text", seat) or "", seat)
    terms = [Term(name, "term", meaning) for name, meaning in glossary.items()]
    return Rulebook(
        goal or _endings(rules),
        description(rules.play) if rules.play else "",
        first_game,
        (*terms, *_declared_terms(inspector)),
    )


def _asked(inspector: Inspector, name: str, seat: int | None) -> Value:
    with suppress(RuleError):
        return inspector.prelude_value(name, seat)
    return None


def _endings(rules: model.Rules) -> str:
    """For a game that states no goal, the names of the ways in which it can end."""
    used = in_play(rules, tools=False)
    names = dict.fromkeys(
        f'"{node.ending.value}"'
        for rule in (rules.play, *rules.routines, *rules.hooks)
        if rule and rule in used
        for node in own_nodes(rule)
        if isinstance(node, ir.Finish) and isinstance(node.ending, ir.Const)
    )
    return f"Be ahead when the game ends, with {' or '.join(names)}." if names else ""


def _declared_terms(inspector: Inspector) -> Iterator[Term]:
    rules = inspector.state.game.rules
    used = in_play(rules, tools=False)
    for routine in rules.routines:
        if routine in used and not routine.removed:
            if routine.word == "action" and not routine.is_ability:  # that is told on its card
                yield Term(usage(routine), "action", description(routine))
            elif routine.word == "phase":
                yield _term(routine, "phase")
    for option in rules.options.values():
        setting = f"{option.name} = {inspector.text(inspector.option(option))}"
        yield Term(setting, "option", description(option))
    fields = [each for kind in rules.kinds for each in kind.own.values()]
    described: dict[str, list[model.Rule]] = {
        "zone": [place for place in rules.places if isinstance(place, model.Zone)],
        "counter": [place for place in rules.places if isinstance(place, model.Var)],
        "field": [each for each in fields if isinstance(each, model.Field)],
        "value": [each for each in rules.defs if each in used and _is_games_own(rules, each)],
    }
    for sort, found in described.items():
        yield from (_term(rule, sort) for rule in found if rule.description)


def _is_games_own(rules: model.Rules, rule: model.Rule) -> bool:
    return rules.origins.get(rule.span.source.name) != "library"


def _term(rule: model.Rule, sort: str) -> Term:
    return Term(rule.name.replace("_", " "), sort, description(rule))


def _singular(name: str) -> str:
    return name.removesuffix("s")
