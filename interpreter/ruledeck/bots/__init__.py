"""Players that a program can seat. None of them looks at what its seat cannot see."""

from ruledeck.bots.learning.habits import Habit, habits
from ruledeck.bots.learning.training import cached_policy, policy_for
from ruledeck.bots.players import (
    DEFAULT_BUDGET,
    KINDS,
    Bot,
    Suggestion,
    check_kind,
    kinds_for,
    make_bot,
    needs_policy,
)
from ruledeck.bots.policy import Policy

__all__ = [
    "DEFAULT_BUDGET",
    "KINDS",
    "Bot",
    "Habit",
    "Policy",
    "Suggestion",
    "cached_policy",
    "check_kind",
    "habits",
    "kinds_for",
    "make_bot",
    "needs_policy",
    "policy_for",
]
