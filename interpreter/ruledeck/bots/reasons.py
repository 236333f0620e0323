"""Why a bot made its move, in a short clause that follows "because"."""

from __future__ import annotations

from collections import Counter

from ruledeck.bots.policy import Policy, chances
from ruledeck.bots.scoring import SCALE, prior
from ruledeck.bots.search import Node, Search
from ruledeck.engine import ALWAYS, Inspector, Observation, State, Traits, listed_facts
from ruledeck.ir import model

_LEAST_TELLING = SCALE // 5  # a feature that adds less to a move's log odds explains nothing
_ADVICE = "the game's own advice favours it"


def of_preference(preference: model.Preference) -> str:
    return f"its plan says `{' '.join(preference.span.text.split())}`"


def of_policy(policy: Policy, state: State, index: int) -> str:
    """Names the feature that most sets the move above the others."""
    if state.move_count == 1:
        return "it is the only move"
    seen = Inspector(state).observation()
    share = chances(policy.scores(seen))[index]
    opening = f"practice has taught it to pick this {share:.0%} of the time here"
    others = [_parts(policy, seen, other) for other in range(state.move_count) if other != index]
    edges = {
        feature: weight - sum(other[feature] for other in others) / len(others)
        for feature, weight in _parts(policy, seen, index).items()
        if feature != ALWAYS and weight > 0
    }
    best = max(edges, key=edges.__getitem__, default=None)
    return f"{opening}, above all as {best}" if best and edges[best] >= _LEAST_TELLING else opening


def _parts(policy: Policy, seen: Observation[Traits], index: int) -> Counter[str]:
    """What each feature adds to one answer's score."""
    parts = Counter({_ADVICE: sum(prior(trait.interest) for trait in seen.traits[index])})
    facts = listed_facts(seen)
    weighed = [(trait.subject, trait) for trait in seen.traits[index]]
    weighed += [(subject, fact) for subject in seen.subjects[index] for fact in facts]
    for subject, trait in weighed:
        row = policy.table.get(subject, {})
        for feature in trait.features:
            parts[_ADVICE if "its interest" in feature else feature] += row.get(feature, 0)
    return parts


def of_search(search: Search, index: int) -> str:
    """Compares the move with the runner-up, which is the other move that was tried most."""
    if not search.first_moves:
        return "it was picked by lot, as no deal could be imagined"
    best = search.first_moves[index]
    rival = max(
        (other for other in search.first_moves if other != index),
        key=lambda other: search.first_moves[other].visits,
    )
    other, text = search.first_moves[rival], Inspector(search.state).answer_text(rival)
    if best.endings == best.visits == best.wins:
        return f"it won every time that it was tried, out of {best.visits}"
    for average, outcome in (
        (_wins, "won more often"),
        (_scores, "scored more"),
        (_gains, "left a better position"),
    ):
        if average(best) > average(other):
            return f"in playing ahead it {outcome} than `{text}`, the next best"
    return f"in playing ahead it did about as well as `{text}`, and nothing did better"


def _wins(node: Node) -> float:
    return node.wins / node.visits


def _scores(node: Node) -> float:
    return node.scores / node.visits


def _gains(node: Node) -> float:
    return node.gains / node.visits
