"""Visits every position of a game, or of part of one, to prove it sound and to give exact odds."""

from ruledeck.explore.report import Exploration
from ruledeck.explore.run import explore

__all__ = ["Exploration", "explore"]
