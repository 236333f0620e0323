"""Searches for broken rules, and reports each as a short failing test.

`run` drives the whole: `focus` says where to look, `search` plays games, `shrinking` simplifies
those that fail, `suspects` names the lines to blame, `findings` and `report` describe them, and
`reachability` says what the coverage is measured against.
"""

from ruledeck.fuzz.common.causes import Failure
from ruledeck.fuzz.findings import Finding
from ruledeck.fuzz.reachability.summary import Coverage
from ruledeck.fuzz.report import Report
from ruledeck.fuzz.run import fuzz

__all__ = ["Coverage", "Failure", "Finding", "Report", "fuzz"]
