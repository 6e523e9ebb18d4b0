"""Finds tables with one row to a line: Markdown, SQL results, CSV, tabs and columns aligned with spaces."""

import re
from typing import Final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from pincite.core.reading import text_lines
from pincite.core.reading.grids import Cell, Row, is_amount
from pincite.core.reading.text_lines import TextLines
from pincite.core.text.chars import code_at, skip_blanks

_DELIMITERS: Final[list[tuple[str, int]]] = [
    ("|", text_lines.BAR),
    ("│", text_lines.BAR),
    ("\t", text_lines.TAB),
    (",", text_lines.COMMA),
    (";", text_lines.SEMICOLON),
    ("  ", text_lines.TWO_SPACES),
]
_BARS: Final = ("|", "│")
_RULE: Final = re.compile(r"[ \t:|+│┌┬┐├┼┤└┴┘]*+[-=─━]++[-=─━ \t:|+│┌┬┐├┼┤└┴┘]*+")
_INLINE_RULE: Final = re.compile(r"\|(?: ?:?-{3,80}+:? ?\|){2,200}+")
_WIDE_GAP: Final = re.compile(r" (?<![$€£ ] ) +")
_SAMPLE_ROWS: Final = 3
_MAX_HEADER_CELL: Final = 30  # characters, on average, where the delimiter occurs in prose too
_MAX_HEADER: Final = 2000


def delimited_rows(text: str, lines: TextLines, first: i64) -> tuple[list[Row], i64]:
    """The rows of a table that starts at this line, and the line after it."""
    start, end = lines.starts[first], lines.ends[first]
    if (
        first + 1 < lines.count()
        and end - start <= _MAX_HEADER
        and _may_go_on(lines, first, text_lines.DELIMITER)
    ):
        for delimiter, sign in _DELIMITERS:
            if _may_go_on(lines, first, sign) and _may_be_header(text, start, end, delimiter):
                sample = _read_rows(text, lines, first, delimiter, _SAMPLE_ROWS)[0]
                if _is_table(text, sample, delimiter):
                    return _read_rows(text, lines, first, delimiter, lines.count())
    return [], first


def _may_go_on(lines: TextLines, first: i64, sign: i64) -> bool:
    """Whether a line has the sign, and the next one has it too or may be a rule."""
    is_empty = lines.starts[first + 1] == lines.ends[first + 1]
    may_be_rule = not is_empty and not lines.has(first + 1, text_lines.LETTER)
    return lines.has(first, sign) and (lines.has(first + 1, sign) or may_be_rule)


def rows_on_one_line(text: str, lines: TextLines, line: i64) -> list[Row]:
    """A Markdown table that has lost its line breaks. Its rule says how many bars make a row."""
    start, end = lines.starts[line], lines.ends[line]
    rule = _INLINE_RULE.search(text, start, end) if lines.has(line, text_lines.TWO_DASHES) else None
    if rule is None:
        return []
    width = rule[0].count("|")
    above = _bars(text, start, rule.start())[-width:]
    bars = extend(above[:], _bars(text, rule.end(), end))
    if len(above) < width or len(bars) < 2 * width:
        return []
    rows = [
        _row(text, bars[at], bars[at + width - 1] + 1, "|") for at in range(0, len(bars) - width + 1, width)
    ]
    rows[0].is_header = True
    return rows


def _bars(text: str, start: i64, end: i64) -> vec[i64]:
    """Those that are not escaped."""
    bars = vec[i64](capacity=16)
    for at in range(start, end):
        code: i64 = ord(text[at])
        if (code == ord("|") or code == ord("│")) and code_at(text, at - 1) != ord("\\"):
            bars = append(bars, at)
    return bars


def _may_be_header(text: str, start: i64, end: i64, delimiter: str) -> bool:
    if delimiter in _BARS or delimiter == "\t":
        return text.find(delimiter, start, end) >= 0
    if code_at(text, end - 1) in (44, 46, 58, 59):
        return False
    cells: i64 = text.count(delimiter, start, end) + 1
    return cells > 1 and end - start <= _MAX_HEADER_CELL * cells


def _read_rows(text: str, lines: TextLines, first: i64, delimiter: str, most: i64) -> tuple[list[Row], i64]:
    rows: list[Row] = []
    line = first
    while line < lines.count() and len(rows) < most:
        start, end = lines.starts[line], lines.ends[line]
        if not lines.has(line, text_lines.LETTER) and _RULE.fullmatch(text, start, end) is not None:
            if not rows or (line > first + 2 * len(rows)):
                break
            if len(rows) == 1:
                rows[0].is_header = True
        elif text.find(delimiter, start, end) < 0:
            break
        else:
            row = _row(text, start, end, delimiter)
            if rows and not _fits(text, rows, row, delimiter):
                break
            rows.append(row)
        line += 1
    return rows, line


def _fits(text: str, rows: list[Row], row: Row, delimiter: str) -> bool:
    header = rows[0]
    if len(rows) == 1 and len(row.cells) == len(header.cells) + 1 and delimiter in ("\t", "  "):
        header.cells.insert(0, Cell(text, header.start, header.start))  # the corner is blank
    is_ragged = header.is_header and delimiter in _BARS
    return is_ragged or len(row.cells) == len(header.cells)


def _row(text: str, start: i64, end: i64, delimiter: str) -> Row:
    cells: list[Cell] = []
    at = start
    if delimiter in _BARS or delimiter == "  ":
        gaps = _gaps(text, start, end, delimiter)
        for gap in range(0, len(gaps), 2):
            if gaps[gap] > start:
                cells.append(Cell(text, at, gaps[gap]))
            at = gaps[gap + 1]
        if at < end:
            cells.append(Cell(text, at, end))
        return Row(start, end, cells)
    while at <= end:
        stop = _cell_end(text, at, end, delimiter)
        cell = Cell(text, at, stop)
        if cell.end - cell.start > 1 and code_at(text, cell.start) == 34 == code_at(text, cell.end - 1):
            cell = Cell(text, cell.start + 1, cell.end - 1)
        cells.append(cell)
        at = stop + 1
    return Row(start, end, cells)


def _gaps(text: str, start: i64, end: i64, delimiter: str) -> vec[i64]:
    """The start and end of each, in turn."""
    if delimiter == "  ":
        return vec[i64]([edge for found in _WIDE_GAP.finditer(text, start, end) for edge in found.span()])
    gaps = vec[i64](capacity=32)
    for bar in _bars(text, start, end):
        gaps = append(append(gaps, bar), bar + 1)
    return gaps


def _cell_end(text: str, start: i64, end: i64, delimiter: str) -> i64:
    at = start if delimiter == "\t" else skip_blanks(text, start, end)
    while at < end and code_at(text, at) == 34:  # a doubled quote opens the quoted part again
        closing: i64 = text.find('"', at + 1, end)
        at = at + 1 if closing < 0 else closing + 1
    stop: i64 = text.find(delimiter, at, end)
    return end if stop < 0 else stop


def _is_table(text: str, rows: list[Row], delimiter: str) -> bool:
    if len(rows) < 2 or len(rows[0].cells) < 2:
        return False
    if rows[0].is_header:
        return True
    width = len(rows[0].cells)
    has_amounts = all(any(is_amount(text, cell) for cell in row.cells[1:]) for row in rows[1:])
    if delimiter in _BARS:
        return has_amounts or len(rows) > 2 or code_at(text, rows[0].start) == 124
    if delimiter == "\t":  # but not "1.<tab>The tenant shall"
        return has_amounts or (width > 2 and len(rows) > 2)
    if any(code_at(text, row.end - 1) in (46, 59) for row in rows):
        return False
    if delimiter != "  " and text.find(delimiter + " ", rows[0].start, rows[0].end) < 0:
        return (has_amounts or width > 2) and not any(is_amount(text, cell) for cell in rows[0].cells)
    return len(rows) > 2 and has_amounts
