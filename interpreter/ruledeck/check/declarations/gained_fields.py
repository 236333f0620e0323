"""Lets a field that a bundled game has gained give way to a released variant's column or action.

In the release, a column called `effect` was skipped, and a card's `action effect` was an ordinary
action. Today either fills the field of that name. The text seldom tells which is meant, so a
variant that has errors is checked again with the field withheld, and the better reading stands.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from attrs import evolve

from ruledeck.check.checker import GainedField
from ruledeck.check.scope import Scope
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic
from ruledeck.syntax import nodes
from ruledeck.tables import column_key

_Table = Sequence[tuple[nodes.Cell, ...]]  # from its header on

# What steps have and prose has not: `draw(me, 2)`, `this.target`, or an opening `(victim in ...):`.
_STEPS = re.compile(r"\w\((?:me|this)\s*[,)]|\b(?:me|this)\.[a-z_]|^\(\s*\w+\s+in\b.*\)\s*:")


def withheld_columns(scope: Scope, kinds: Iterable[t.Kind], read: Callable[[], _Table]) -> set[str]:
    """The gained fields that a table of these kinds is not to fill."""
    gained = {
        name
        for kind in kinds
        for name, field in scope.printed_fields(kind).items()
        if scope.is_newer_field(kind, field)
    }
    table = read() if gained else ()
    return {name for name in gained if _may_be_prose(table, name) and _is_withheld(scope, name)}


def _may_be_prose(table: _Table, name: str) -> bool:
    """Whether there is such a column, and no cell of it is plainly meant as steps."""
    header, *rows = table or [()]
    indexes = [at for at, cell in enumerate(header) if column_key(cell.text) == column_key(name)]
    cells = (row[at] for row in rows for at in indexes if at < len(row))
    return bool(indexes) and not any(_STEPS.search(cell.text) for cell in cells)


def explained(diagnostics: list[Diagnostic], withheld: set[str]) -> list[Diagnostic]:
    """The table's messages, with the true reason for skipping each withheld column."""
    keys = set(map(column_key, withheld))

    def reworded(found: Diagnostic) -> Diagnostic:
        heading = found.span.text.strip('" ')
        if found.code != "unknown-column" or column_key(heading) not in keys:
            return found
        message = f"the `{heading}` column does not read as rules, so it is skipped"
        fix = "to use it, write steps like `draw(me, 2)` in each cell; put words under `text`"
        return evolve(found, message=message, fix=fix)

    return list(map(reworded, diagnostics))


def withholds_action(scope: Scope, name: nodes.Name) -> bool:
    """Whether a card's action is one of its own, although a gained field has its name."""
    if not _is_withheld(scope, name.text):
        return False
    message = f"this is an action of its own, so it does not fill the card's `{name.text}`"
    fix = "pick another name; or, to fill that field, give it no tag and do not offer it"
    scope.checker.warn("shadowed", message, name.span, fix)
    return True


def _is_withheld(scope: Scope, name: str) -> bool:
    """Also notes the use, so that withholding it can be tried."""
    use = GainedField(scope.layer.root, name)
    scope.checker.gained_fields.add(use)
    return use in scope.checker.withheld_fields
