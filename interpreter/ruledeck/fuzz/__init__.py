"""Hunts for broken rules, and hands each back as a short failing test.

`hunt` runs the whole. `planner` and `corpus` decide what to play, `batches` and `policy` play it,
`causes` groups the failures, `shrinker` and `chance_lines` simplify, and `findings` tells them.
"""

from ruledeck.fuzz.coverage import Coverage
from ruledeck.fuzz.findings import Finding
from ruledeck.fuzz.hunt import fuzz
from ruledeck.fuzz.report import Report

__all__ = ["Coverage", "Finding", "Report", "fuzz"]
