"""What each card and action is worth, by experiment.

Wins among those who used a card prove nothing, since whoever is ahead gets to use more. So every
figure here rests on a lot: the game's own, for a card that is dealt (`draws`), or ours, for a card
or action that is chosen (`restrictions`). `trials` plays the games, and `study` judges them.
"""

from ruledeck.stats.balance.study import Balance, Worth, balance

__all__ = ["Balance", "Worth", "balance"]
