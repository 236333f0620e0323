"""A sheet of an `.xlsx` or `.ods` workbook as a `Source`: a line for each row, and tabs between.

python-calamine reads the values. It is given only the workbook's XML, and only after `survey.py`
has held that to the limits, since it sets aside memory for whatever a file claims to hold.
"""

from __future__ import annotations

import csv
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve

from ruledeck import limits
from ruledeck.errors import CheckError, RuledeckError, UsageError
from ruledeck.source import Diagnostic, Source, Span, decode_text, did_you_mean
from ruledeck.source.decoding import opened, refusal
from ruledeck.source.normalizing import CELL_BREAK, LINE_END, compose
from ruledeck.source.sheets import Sheet, cell_name, split_sheet
from ruledeck.tables.survey import Parts, Survey, TooLarge, surveyor

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

_PART_ENDINGS = (".xml", ".rels", "mimetype")  # pictures are never unpacked
_ENCRYPTED = b"\xd0\xcf\x11\xe0"  # how a protected workbook begins, and an `.xls`
_DIGITS_SHOWN = 15  # as spreadsheets do, which hides the error in 0.1 + 0.2


def read_sheet(path: Path, name: str) -> tuple[Source, list[Diagnostic]]:
    """Raises as `read_source` does. `name` may end in `#` and a sheet; if not, it is the first."""
    file, wanted = split_sheet(name)
    try:
        parts = _unpacked(path, file)
        sheet, rows, survey = _read(parts, file, wanted)
    except TooLarge as error:
        fix = "copy the cards to a workbook of their own, or save their sheet as CSV"
        raise refusal(name, "file-too-large", f"{file} has {error}", fix) from None
    except (RuledeckError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # zip, XML and calamine each have their own, and a panic is no Exception
        message = f"{file} is damaged, has a password, or is not a workbook"
        raise refusal(name, "bad-workbook", message, "open it, and save it again") from None
    source = _as_source(rows, survey, name, sheet)
    return source, [_uncalculated(source, *place) for place in survey.uncalculated[:1]]


def _unpacked(path: Path, name: str) -> Parts:
    with opened(path, name) as file:
        start = file.read(len(_ENCRYPTED))
        if not start:
            raise refusal(name, "empty-file", f"{name} is empty", "check that it was saved")
        if start == _ENCRYPTED:
            message = f"{name} has a password, or is in Excel's old format"
            raise refusal(name, "bad-workbook", message, "save it as .xlsx, with no password")
        with zipfile.ZipFile(file) as archive:
            members = [m for m in archive.infolist() if m.filename.lower().endswith(_PART_ENDINGS)]
            if sum(member.file_size for member in members) > limits.WORKBOOK_BYTES:
                raise TooLarge(f"over {limits.WORKBOOK_BYTES // 10**6} MB of cells once unpacked")
            # A member may hold more than it declares, so no more than that is asked for.
            return {m.filename: archive.open(m).read(m.file_size) for m in members}


def _read(
    parts: Parts, file: str, wanted: str | None
) -> tuple[Sheet, Sequence[Sequence[object]], Survey]:
    from python_calamine import CalamineWorkbook

    survey = surveyor(parts)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for part, data in parts.items():
            archive.writestr(part, data)
    packed.seek(0)
    with CalamineWorkbook.from_filelike(packed) as workbook:
        sheet = _chosen(workbook, file, wanted)
        surveyed = survey(sheet.name)
        rows = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
    return sheet, rows, surveyed


def _chosen(workbook: CalamineWorkbook, file: str, wanted: str | None) -> Sheet:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    if wanted is None:
        found = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible] or names
    else:
        found = [name for name in names if _folded(name) == _folded(wanted)]
    if not found:
        hint = did_you_mean(wanted or "", names) or f"its sheets are {', '.join(names)}"
        raise UsageError(f"{file} has no sheet `{wanted}`; {hint}")
    return Sheet(file, found[0], tuple(name for name in names if name != found[0]))


def _folded(name: str) -> str:
    return " ".join(compose(name).casefold().split())


def _as_source(rows: Sequence[Sequence[object]], survey: Survey, name: str, sheet: Sheet) -> Source:
    table = [[_text(value) for value in row] for row in rows]
    for (row, column), text in survey.missed.items():
        table += [[] for _ in range(row - len(table))]
        cells = table[row - 1]
        cells += [""] * (column - len(cells))
        cells[column - 1] = _text(text)
    written = io.StringIO()
    csv.writer(written, delimiter="\t", lineterminator="\n").writerows(table)
    if not any(map(any, table)):
        message = f"sheet `{sheet.name}` of {sheet.workbook} is empty"
        raise refusal(name, "empty-file", message, sheet.advice or "check that it was saved")
    try:
        return evolve(decode_text(written.getvalue(), name), sheet=sheet)
    except CheckError as error:
        [found] = error.diagnostics
        line = written.getvalue().split("\n")[found.span.line - 1]
        place = sheet.place(found.span.line, line[: found.span.column - 1])
        if found.code == "file-too-large":
            raise
        raise CheckError([evolve(found, message=f"{found.message}, in {place}")]) from None


def _text(value: object) -> str:
    """As a spreadsheet would write it in a CSV file."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.{_DIGITS_SHOWN}g}"
    return LINE_END.sub(CELL_BREAK, str(value))


def _uncalculated(source: Source, row: int, column: int) -> Diagnostic:
    message = f"the formula in cell {cell_name(row, column)} has never been worked out"
    fix = "open the workbook in a spreadsheet and save it, so that it holds every value"
    return Diagnostic("uncalculated", message, Span(source, row, 1, row, 2), fix, "warning")
