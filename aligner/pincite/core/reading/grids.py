"""Turns rows of cells, however they were written, into keys and records."""

import re
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from pincite.core.reading.fields import KEY, TEXT, Columns, Line, RecordField, SourceRecord
from pincite.core.text.chars import skip_blanks, trim_blanks

MAX_COLUMNS: Final = 200
_MAX_HEADER_ROWS: Final = 3
_AMOUNT: Final = re.compile(r"(?!(?:19|20)\d\d\Z)[-−+(<>~]?[$€£¥₹]? ?\(?\d[\d,. ]*+\)?(?: ?[%a-zA-Z€]{1,8})?")
_YEAR: Final = re.compile(r"(?:FY ?|Q[1-4] )?(?:19|20)\d\d")


@final
@mypyc_attr(acyclic=True)
class Cell:
    """A range of the text, without the blanks around it, over `width` columns."""

    def __init__(self, text: str, start: i64, end: i64) -> None:
        self.start = skip_blanks(text, start, end)
        self.end = trim_blanks(text, self.start, end)
        self.width: i64 = 1
        self.is_repeat = False  # it reaches down from the row above

    def is_empty(self) -> bool:
        return self.start == self.end


@final
@mypyc_attr(acyclic=True)
class Row:
    def __init__(self, start: i64, end: i64, cells: list[Cell]) -> None:
        self.start = start
        self.end = end
        self.cells = cells
        self.is_header = False  # the format says so


def is_amount(text: str, cell: Cell) -> bool:
    return _AMOUNT.fullmatch(text, cell.start, cell.end) is not None


def table_lines(text: str, rows: list[Row], columns: Columns) -> list[Line]:
    """A row with only its first cell filled heads a section, and so is the parent of the rows below it."""
    table = SourceRecord(None)
    lines: list[Line] = []
    keys: list[RecordField | None] = []
    count = _header_rows(text, rows)
    header: Line | None = None
    for row in rows[:count]:
        header = Line(row.start, row.end, _add_keys(row, keys, table, columns), header)
        lines.append(header)
    numbers: list[int] = []
    section, lead = table, header
    group, group_lead = section, lead
    for at in range(count, len(rows)):
        row = rows[at]
        if _heads_section(row):
            section, lead = SourceRecord(table), Line(row.start, row.end, [], header)
            line, record = lead, section
        elif _repeats_label(row):
            line, record = Line(row.start, row.end, [], group_lead), SourceRecord(group)
        else:
            line, record = Line(row.start, row.end, [], lead), SourceRecord(section)
        _add_values(row, line, record, keys, numbers, columns)
        if at + 1 < len(rows) and _repeats_label(rows[at + 1]) and not _repeats_label(row) and line.fields:
            group, group_lead = (
                SourceRecord(record.parent),
                line,
            )  # a label beside several rows is their parent
            line.fields[0].record = record.parent = group
        lines.append(line)
    return lines


def _add_values(
    row: Row,
    line: Line,
    record: SourceRecord,
    keys: list[RecordField | None],
    numbers: list[int],
    columns: Columns,
) -> None:
    place: i64 = 0
    for cell in row.cells:
        while len(numbers) <= place:
            numbers.append(columns.unnamed())
        if not cell.is_empty():
            field = RecordField(
                TEXT, cell.start, cell.end, keys[place] if place < len(keys) else None, record
            )
            field.column = numbers[place]
            line.fields.append(field)
        place = min(place + cell.width, MAX_COLUMNS)


def _repeats_label(row: Row) -> bool:
    return len(row.cells) > 0 and row.cells[0].is_repeat


def _heads_section(row: Row) -> bool:
    if not row.cells or row.cells[0].is_empty() or (len(row.cells) == 1 and row.cells[0].width == 1):
        return False
    return all(cell.is_empty() for cell in row.cells[1:])


def _header_rows(text: str, rows: list[Row]) -> i64:
    """A chunk cut from a table's middle has no header: its first row has amounts like the others."""
    count: i64 = 0
    while count < min(len(rows) - 1, _MAX_HEADER_ROWS) and rows[count].is_header:
        count += 1
    if count == 0 and len(rows) > 1 and not any(is_amount(text, cell) for cell in rows[0].cells):
        count = 1
    if 0 < count < min(len(rows) - 1, _MAX_HEADER_ROWS) and _names_periods(text, rows[count]):
        count += 1
    return count


def _names_periods(text: str, row: Row) -> bool:
    """Converters often leave the years in a second header row, below the rule."""
    filled = [cell for cell in row.cells[1:] if not cell.is_empty()]
    return (
        len(filled) > 1
        and row.cells[0].is_empty()
        and all(_YEAR.fullmatch(text, cell.start, cell.end) is not None for cell in filled)
    )


def _add_keys(
    row: Row, keys: list[RecordField | None], table: SourceRecord, columns: Columns
) -> list[RecordField]:
    """Put a header row's cells below the keys so far."""
    fields: list[RecordField] = []
    place: i64 = 0
    for cell in row.cells:
        end = min(place + cell.width, MAX_COLUMNS)
        while len(keys) < end:
            keys.append(None)
        if not cell.is_empty():
            field = RecordField(KEY, cell.start, cell.end, keys[place] if place < end else None, table)
            fields.append(field)
            for spanned in range(place, end):
                keys[spanned] = field
        place = end
    return fields
