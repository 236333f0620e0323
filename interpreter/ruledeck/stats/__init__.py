"""Plays many games between bots, and says what happened with how sure that is."""

from ruledeck.stats.intervals import Estimate
from ruledeck.stats.playing import Lineup
from ruledeck.stats.simulation import Simulation, simulate
from ruledeck.stats.tally import Tally

__all__ = ["Estimate", "Lineup", "Simulation", "Tally", "simulate"]
