"""Quick fixes, from the advice that a message gives.

Advice is prose, so each way to read it as an edit is tried, and an edit is offered only if the
checker then finds the mistake gone. A new message gets its quick fix by saying "write `x`".
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from ruledeck.source import Diagnostic, Span
from ruledeck.ui.colour import words
from ruledeck.ui.editor.edits import Edit, applied
from ruledeck.ui.editor.workspace import Check, Workspace, is_bundled, path_of

_SUGGESTION = re.compile(r"did you mean `([^`]+)`")
_WRITE = re.compile(r"(?:\bwrite|\buse|\bwith|`,? or) `([^`]+)`(?! before)")
_WRITE_BEFORE = re.compile(r"write `([^`]+)` before")
_ADD_AT_END = re.compile(r"add (?:its )?`([:)\]}])`")
_ADD_USE = re.compile(r"add `(use \w+)`")
_DELETE = re.compile(r"^(?:delete|drop) it\b")
_QUOTED = re.compile(r'`([^`]+)`|"([^"]+)"')
_HEADER_LINE = re.compile(r"(?:game|variant|use) ")
_CODE = re.compile(r'(?:"[^"]*"|[^#])*')  # a line, short of its comment
_MOST_TRIALS = 8  # for one message, as each is a check of the whole game


class Fix(NamedTuple):
    title: str
    edits: list[Edit]


def fixes(workspace: Workspace, check: Check, found: Diagnostic) -> list[Fix]:
    working: dict[str, Fix] = {}
    for fix in list(_candidates(found))[:_MOST_TRIALS]:
        if fix.title not in working:
            after = workspace.check(check.root, applied(workspace, fix.edits))
            if _is_mended(found, check, after, fix):
                working[fix.title] = fix
    return list(working.values())


def _is_mended(found: Diagnostic, before: Check, after: Check, fix: Fix) -> bool:
    """The mistake's line has a message fewer. Mending a line may bring others to light."""

    def on_line(check: Check, line: int) -> int:
        spans = (
            each.span for each in check.analysis.diagnostics if each.severity == found.severity
        )
        return sum(span.line == line and path_of(span) == path_of(found.span) for span in spans)

    if after.errors and not before.errors:
        return False
    added = sum(text.count("\n") for span, text in fix.edits if span.line <= found.span.line)
    return on_line(after, found.span.line + added) < on_line(before, found.span.line)


def _candidates(found: Diagnostic) -> Iterator[Fix]:
    span, advice = found.span, f"{found.fix} {found.message}"
    if module := _ADD_USE.search(advice):
        yield Fix(f"Add `{module[1]}`", [Edit(_below_header(span), f"{module[1]}\n")])
    if suggestion := _SUGGESTION.search(advice):
        yield from _respellings(found, suggestion[1])
    for text in _WRITE.findall(found.fix):
        if "..." not in text:
            for place in _places_to_rewrite(found, text):
                yield Fix(f"Write `{text}`", [Edit(place, text)])
    for text in _WRITE_BEFORE.findall(found.fix):
        yield Fix(f"Add `{text}`", [Edit(_between(span, span.column, span.column), f"{text} ")])
    if mark := _ADD_AT_END.search(found.fix):
        code = _code_of(span)
        ends = [code.end_column - 1] if code.text.endswith(":") else []
        for end in [*ends, code.end_column]:
            yield Fix(f"Add `{mark[1]}`", [Edit(_between(span, end, end), mark[1])])
    if _DELETE.search(found.fix):
        yield Fix(f"Delete `{span.text}`", [Edit(span, "")])


def _respellings(found: Diagnostic, right: str) -> Iterator[Fix]:
    """The misspelt word is one that the message quotes; it is mended wherever it shows."""
    quoted = [code or text for code, text in _QUOTED.findall(found.message)]
    suspects = [word for word in quoted if word in found.span.text] or [found.span.text.strip('"')]
    places = [span for span in (found.span, *found.related) if not is_bundled(span)]
    for wrong in reversed(suspects):
        edits = [Edit(part, right) for span in places if (part := _find(span, wrong))]
        yield Fix(f"Change to `{right}`", edits)


def _places_to_rewrite(found: Diagnostic, text: str) -> Iterator[Span]:
    """The marked part; or it and what leads up to it, if the advice repeats that."""
    span, code = found.span, _code_of(found.span)
    if span.line != span.end_line:
        return
    before = span.source.line(span.line)[: span.column - 1]
    for start in re.finditer(r"(?<![\w.])[\w.]+", before):
        if re.search(rf"(?<![\w.]){re.escape(start[0].rstrip('.'))}(?!\w)", text):
            yield _between(span, start.start() + 1, span.end_column)
    yield span
    # Advice such as "write `replace phase`" or "use `modify`" is for the line's opening words.
    opening = re.match(rf"\w+(?: \w+){{{text.count(' ')}}}", code.text)
    if opening and text.split()[0] in words.DECLARATIONS:
        yield _between(span, code.column, code.column + opening.end())


def _between(span: Span, start: int, end: int) -> Span:
    """These columns of the span's first line."""
    return evolve(span, column=start, end_line=span.line, end_column=end)


def _code_of(span: Span) -> Span:
    """The span's first line, without its indent and comment."""
    found = _CODE.match(span.source.line(span.line))
    code = found[0].rstrip() if found else ""
    return _between(span, len(code) - len(code.lstrip()) + 1, len(code) + 1)


def _find(span: Span, word: str) -> Span | None:
    found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", span.text.partition("\n")[0])
    return _between(span, span.column + found.start(), span.column + found.end()) if found else None


def _below_header(span: Span) -> Span:
    """Where a `use` line goes: below the last of the file's opening lines."""
    above = enumerate(span.source.lines[: span.line - 1], 1)
    line = 1 + max((number for number, text in above if _HEADER_LINE.match(text)), default=0)
    return Span(span.source, line, 1, line, 1)
