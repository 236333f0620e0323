"""Players that a program can seat. None of them looks at what its seat cannot see."""

from ruledeck.bots.players import DEFAULT_BUDGET, KINDS, Bot, check_kind, make_bot

__all__ = ["DEFAULT_BUDGET", "KINDS", "Bot", "check_kind", "make_bot"]
