"""Finds the rows and cells of an HTML table. End tags are optional, and a chunk may start at any row."""

import re
from typing import Final, final

from mypy_extensions import i64

from pincite.core.reading.grids import MAX_COLUMNS, Cell, Row

_OPENING: Final = re.compile(r"<tr\b[^<>]{0,400}+>", re.I)
_TAG: Final = re.compile(r"<(/?)(table|tr|td|th|thead|tbody)\b([^<>]{0,400}+)>", re.I)
_SPAN: Final = re.compile(r"(col|row)span\s?=\s?[\"']?([0-9]{1,3})", re.I)
_MAX_SPAN: Final = 20


def opens_html_row(text: str, at: i64) -> bool:
    return _OPENING.match(text, at) is not None


@final
class _RowReader:
    def __init__(self, text: str) -> None:
        self.rows: list[Row] = []
        self._text = text
        self._opening: i64 = -1  # of the open cell's text
        self._attributes = ""
        self._place: i64 = 0
        self._reaching: dict[int, int] = {}  # by column: the last row that a cell above fills

    def open_row(self, start: i64, end: i64) -> None:
        self.rows.append(Row(start, end, []))
        self.rows[-1].is_header = True
        self._place = 0

    def open_cell(self, end: i64, is_header: bool, attributes: str) -> None:
        row = self.rows[-1]
        row.is_header = row.is_header and is_header
        while self._reaching.get(self._place, -1) >= len(self.rows) and self._place < _MAX_SPAN:
            repeat = Cell(self._text, end, end)
            repeat.is_repeat = True
            row.cells.append(repeat)
            self._place += 1
        self._opening, self._attributes = end, attributes

    def close_cell(self, end: i64) -> None:
        if self._opening < 0:
            return
        cell = Cell(self._text, self._opening, end)
        if self._attributes:
            for found in _SPAN.finditer(self._attributes):
                span = max(1, min(int(found[2]), _MAX_SPAN))
                if found[1].lower() == "col":
                    cell.width = span
                else:
                    self._reaching[self._place] = len(self.rows) + span - 1
        self._place = min(self._place + cell.width, MAX_COLUMNS)
        self.rows[-1].cells.append(cell)
        self.rows[-1].end = end
        self._opening = -1


def html_rows(text: str, start: i64) -> list[Row]:
    """The rows from the one that opens here to the table's end. Text between rows ends it too."""
    reader = _RowReader(text)
    done = start
    in_cell = False
    for tag in _TAG.finditer(text, start):
        name, closes = tag[2].lower(), tag[1] == "/"
        if not in_cell and text[done : tag.start()].strip():
            return reader.rows
        reader.close_cell(tag.start())
        done, in_cell = tag.end(), False
        if name == "table":
            return reader.rows
        if name == "tr" and not closes:
            reader.open_row(tag.start(), done)
        elif closes and name in ("tr", "td", "th"):
            reader.rows[-1].end = done
        elif name in ("td", "th"):
            reader.open_cell(done, name == "th", tag[3])
            in_cell = True
    reader.close_cell(len(text))
    return reader.rows
