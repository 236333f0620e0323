"""What `ruledeck test --mutate` found, for a person and for a script."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from ruledeck.mutation import Outcome, Report
from ruledeck.source import Span
from ruledeck.source.text import counted


def listing(report: Report, verbose: bool = False) -> Iterator[str]:
    """Each line with a change that was missed; with `verbose`, with any change."""
    shown = report.having("missed", "unreached", "noticed") if verbose else report.missed
    for name, in_file in groupby(shown, lambda outcome: outcome.mutant.shown.source.name):
        ordered = sorted(in_file, key=lambda o: (o.mutant.shown.line, o.mutant.shown.column))
        for line, on_line in groupby(ordered, lambda outcome: outcome.mutant.shown.line):
            yield "\n".join([f"{name}:{line}", *_marked(list(on_line))])


def _marked(outcomes: list[Outcome]) -> Iterator[str]:
    """The line, with a mark under it for each change. Of those that never ran, one is enough."""
    first = outcomes[0].mutant.shown
    text = first.source.line(first.line).replace("\t", " ")  # a sheet's tabs would shift the marks
    indent = len(text) - len(text.lstrip())
    yield f"  {text.strip()}"
    unreached = [o for o in outcomes if o.status == "unreached" and not o.mutant.column]
    for outcome in outcomes:
        if outcome in unreached[1:]:
            continue
        span = outcome.mutant.shown
        yield f"  {' ' * (span.column - 1 - indent)}{'^' * _width(span)} {_verdict(outcome)}"


def _width(span: Span) -> int:
    return max(1, len(span.text.partition("\n")[0].rstrip()))


def _verdict(outcome: Outcome) -> str:
    column = outcome.mutant.column
    if outcome.status == "unreached":
        return f"no test reads this `{column}`" if column else "no test runs this"
    noticed = f", noticed by {outcome.by}" if outcome.by else ""
    return (f"`{column}` " if column else "") + outcome.mutant.change + noticed


def summary(title: str, report: Report) -> str:
    noticed, unreached = len(report.having("noticed")), len(report.having("unreached"))
    missed = len(report.missed)
    if not report.possible:
        return f"{title}: there is nothing here to change"
    text = f"{title}: {counted(noticed + missed, 'change')}, {noticed} noticed, {missed} missed"
    if unreached:
        text += f" ({unreached} that no test reaches)"
    if len(report.outcomes) < report.possible:
        text += f"\nThese come from {len(report.outcomes)} of the {report.possible} possible."
    return text


def fields(report: Report) -> dict[str, object]:
    return {"possible": report.possible, "mutants": list(map(_fields, report.outcomes))}


def _fields(outcome: Outcome) -> dict[str, object]:
    mutant = outcome.mutant
    return {
        "file": mutant.shown.source.name,
        "line": mutant.shown.line,
        "column": mutant.shown.column,
        "kind": mutant.kind,
        "text": mutant.shown.text,
        "change": mutant.change,
        "status": outcome.status,
        "noticed_by": outcome.by,
    }
