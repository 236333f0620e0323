"""A diagnostic for a line that does not parse."""

from __future__ import annotations

from ruledeck.errors import Diagnostic
from ruledeck.syntax.stuck import Stuck


def explain(stuck: Stuck) -> Diagnostic:
    wanted = ", ".join(sorted(stuck.expected))
    return stuck.report("unexpected", f"{stuck.token.text!r} cannot come here", f"try {wanted}")
