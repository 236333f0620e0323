"""What `validate` says. `report` lays it out, and `fields` gives the same as JSON."""

from ruledeck.ui.reports.validation.fields import as_json
from ruledeck.ui.reports.validation.report import blocks, headline, title, warnings
from ruledeck.ui.reports.validation.shifts import counts_rounds

__all__ = ["as_json", "blocks", "counts_rounds", "headline", "title", "warnings"]
