"""Players that a program can seat. None of them looks at what its seat cannot see."""

from ruledeck.bots.learning.training import cached_policy, policy_for
from ruledeck.bots.players import DEFAULT_BUDGET, KINDS, Bot, check_kind, make_bot
from ruledeck.bots.policy import Policy

__all__ = [
    "DEFAULT_BUDGET",
    "KINDS",
    "Bot",
    "Policy",
    "cached_policy",
    "check_kind",
    "make_bot",
    "policy_for",
]
