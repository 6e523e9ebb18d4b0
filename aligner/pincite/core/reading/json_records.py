"""Reads JSON, and Python's way of printing the same. A chunk may break off anywhere, so nothing need be closed."""

import re
from typing import Final, final

from mypy_extensions import i64

from pincite.core.reading.fields import KEY, TEXT, Columns, Line, RecordField, SourceRecord
from pincite.core.text.chars import code_at, skip_blanks, trim_blanks

_OPENING: Final = re.compile(
    r"""(?:\[\s{0,80})?\{\s{0,80}(["'])[^"'\n]{1,80}\1\s?:|\[\s{0,80}[\[(]\s{0,80}(?:["']|-?[\d.]{1,20}, ?["'\d])"""
)
_HEADER_KEYS: Final = ("columns", "cols", "column_names", "columnnames", "headers", "header", "fields")
_MAX_DEPTH: Final = 32
_MAX_BARE: Final = 80
_LONG_VALUE: Final = 120  # characters; a longer string is cited on its own
_SOFT_FIELDS: Final = 40  # past this many, a line ends at the next nested object
_MAX_FIELDS: Final = 64
_BACKSLASH: Final = 92


def opens_json(text: str, at: i64) -> bool:
    return _OPENING.match(text, at) is not None


@final
class _Container:
    def __init__(
        self, is_object: bool, key: RecordField | None, record: SourceRecord, lead: Line | None
    ) -> None:
        self.is_object = is_object
        self.key = key  # under which it stands
        self.record = record
        self.lead = lead
        self.is_record = False
        self.pending: RecordField | None = None  # the key whose value comes next
        self.values: list[RecordField] = []  # of an array


@final
class JsonReader:
    """Each element of an array is a record; a nested object only lengthens the key path."""

    def __init__(self, text: str, narrow: bytes, columns: Columns) -> None:
        self._text = text
        self._narrow = narrow
        self._columns = columns
        self._lines: list[Line] = []
        self._line: Line | None = None
        self._open: list[_Container] = []
        self._header: list[RecordField] = []  # names the places of rows that are arrays

    def read(self, start: i64) -> list[Line]:
        """The lines of the value that opens here, as far as it is well formed."""
        self._lines, self._line, self._open, self._header = [], None, [], []
        at = start
        while at < len(self._narrow):
            after = self._step(at)
            if after == at or not self._open:
                break
            at = skip_blanks(self._text, after, len(self._narrow))
        return self._lines

    def _step(self, at: i64) -> i64:
        code: i64 = self._narrow[at]
        if code == 123 or code == 91 or code == 40:
            if len(self._open) == _MAX_DEPTH:
                return at
            self._enter(code == 123, at)
        elif code == 125 or code == 93 or code == 41:
            self._leave(at)
        elif code == 34 or code == 39:
            end = _string_end(self._narrow, at)
            after = end + 1 if code_at(self._text, end) == code else end
            self._scalar(at + 1, end, at, after)
            return after
        elif code != 44 and code != 58:
            end = _bare_end(self._narrow, at)
            if end > at:
                stop = trim_blanks(self._text, at, end)
                self._scalar(at, stop, at, stop)
            return end
        return at + 1

    def _enter(self, is_object: bool, at: i64) -> None:
        if not self._open:
            inner = _Container(is_object, None, SourceRecord(None), None)
        else:
            outer = self._open[-1]
            if outer.is_object:
                inner = _Container(is_object, outer.pending, outer.record, self._line or outer.lead)
                outer.pending = None
            else:
                inner = _Container(is_object, outer.key, SourceRecord(outer.record), outer.lead)
                inner.is_record = True
                self._line = None
        self._open.append(inner)
        if inner.is_record or len(self._open) == 1:
            inner.lead = self._extend(at, at + 1)

    def _leave(self, at: i64) -> None:
        closed = self._open.pop()
        line = self._line
        if line is not None:
            line.end = at + 1
        if closed.is_record and closed.values:
            self._name_places(closed.values)
        if closed.is_record or (line is not None and len(line.fields) > _SOFT_FIELDS):
            self._line = None

    def _name_places(self, row: list[RecordField]) -> None:
        if not self._header:
            is_header = all(code_at(self._text, field.end) in (34, 39) for field in row)
            self._header = [self._place(field, is_header) for field in row]
        if len(row) == len(self._header):
            for place, field in enumerate(row):
                key = self._header[place]
                if key is not field:
                    field.key, field.column = (key if key.kind == KEY else field.key), key.column

    def _place(self, field: RecordField, is_key: bool) -> RecordField:
        field.column = self._columns.unnamed()
        if is_key:
            field.kind, field.key = KEY, None
        return field

    def _scalar(self, start: i64, end: i64, opening: i64, after: i64) -> None:
        inner = self._open[-1]
        if inner.is_object and inner.pending is None:
            if self._line is not None and len(self._line.fields) >= _MAX_FIELDS:
                self._line = None
            key = inner.pending = self._columns.key(self._text, start, end, inner.key, inner.record)
            self._extend(opening, after).fields.append(key)
            return
        field = RecordField(TEXT, start, end, inner.pending or inner.key, inner.record)
        line = self._extend(opening, after)
        line.fields.append(field)
        if self._names_a_column(inner):
            self._header.append(self._place(field, True))
        elif not inner.is_object:
            inner.values.append(field)
        inner.pending = None
        if end - start > _LONG_VALUE or len(line.fields) > _MAX_FIELDS:
            self._line = None

    def _names_a_column(self, inner: _Container) -> bool:
        above, own = inner.key, inner.pending
        if above is None or above.end - above.start > 12:
            return False
        if self._text[above.start : above.end].lower() not in _HEADER_KEYS:
            return False
        return own is None or (inner.is_record and self._text[own.start : own.end] == "name")

    def _extend(self, start: i64, end: i64) -> Line:
        line = self._line
        if line is None:
            line = self._line = Line(start, end, [], self._open[-1].lead)
            line.is_escaped = True
            self._lines.append(line)
        line.end = end
        return line


def _string_end(narrow: bytes, opening: i64) -> i64:
    """The closing quote, or the end of the line if there is none."""
    quote: i64 = narrow[opening]
    at = opening + 1
    while at < len(narrow):
        code: i64 = narrow[at]
        if code == quote or code == 10:
            return at
        at += 2 if code == _BACKSLASH else 1
    return len(narrow)


def _bare_end(narrow: bytes, start: i64) -> i64:
    """The end of a number, a word such as null, or a call such as Decimal('1.5'); `start` if prose stands here."""
    depth: i64 = 0
    for at in range(start, min(len(narrow), start + _MAX_BARE)):
        code: i64 = narrow[at]
        if code == 40:
            depth += 1
        elif depth:
            depth -= i64(code == 41)
        elif code == 44 or code == 125 or code == 93 or code == 41 or code == 58 or code == 10:
            return at
        elif code == 32 and at + 1 < len(narrow) and 97 <= i64(narrow[at + 1]) | 32 <= 122:
            return start
    return len(narrow) if len(narrow) <= start + _MAX_BARE else start
