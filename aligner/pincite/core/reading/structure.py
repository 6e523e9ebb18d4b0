"""Finds the records and tables in a text. All between them is prose."""

from typing import Final

from mypy_extensions import i64

from pincite.core.reading import text_lines
from pincite.core.reading.delimited import delimited_rows, rows_on_one_line
from pincite.core.reading.fields import KEY, Columns, Line
from pincite.core.reading.flattened import flattened_lines
from pincite.core.reading.grids import table_lines
from pincite.core.reading.html_tables import html_rows, opens_html_row
from pincite.core.reading.json_records import JsonReader, opens_json
from pincite.core.reading.keyed_lines import is_data, keyed_lines, keyed_run
from pincite.core.reading.markup import unescape
from pincite.core.reading.text_lines import TextLines

_OF_RECORDS: Final = text_lines.DELIMITER | text_lines.COLON
_BRACKETS: Final = ["{", "[", "<"]
_MIN_EMBEDDED: Final = 24  # characters of a JSON string that may itself hold a record or a table


def find_lines(text: str, narrow: bytes) -> list[Line]:
    """The lines of all records and tables, in order and apart."""
    return _find_lines(text, narrow, Columns(), True)


def _find_lines(text: str, narrow: bytes, columns: Columns, opens_strings: bool) -> list[Line]:
    lines: list[Line] = []
    done: i64 = 0
    for at in _brackets(text):
        if at < done:
            continue
        if text[at] == "<":
            found = table_lines(text, html_rows(text, at), columns) if opens_html_row(text, at) else []
        else:
            found = JsonReader(text, narrow, columns).read(at) if opens_json(text, at) else []
            if found and opens_strings:
                found = [part for line in found for part in _with_embedded(text, line, columns)]
        if found:
            lines += _between_brackets(text, narrow, done, found[0].start, columns)
            lines += found
            done = found[-1].end
    return lines + _between_brackets(text, narrow, done, len(text), columns)


def _brackets(text: str) -> list[int]:
    places: list[int] = []
    for bracket in _BRACKETS:
        at = text.find(bracket)
        while at >= 0:
            places.append(at)
            at = text.find(bracket, at + 1)
    places.sort()
    return places


def _with_embedded(text: str, line: Line, columns: Columns) -> list[Line]:
    """A tool's result often comes as one JSON string that holds more JSON, or a table."""
    value = line.fields[-1] if line.fields else None
    if value is None or value.kind == KEY or value.end - value.start < _MIN_EMBEDDED:
        return [line]
    if text.find("\\", value.start, value.end) < 0:
        return [line]
    plain = unescape(text, value.start, value.end)
    inner = _find_lines(plain.text, plain.text.encode("ascii", "replace"), columns, False)
    if not inner:
        return [line]
    for part in inner:
        part.start, part.end = plain.range_of(part.start, part.end)
        part.is_escaped = True
        for field in part.fields:
            field.start, field.end = plain.range_of(field.start, field.end)
    line.fields.pop()
    line.end = value.start
    closing = Line(value.end, value.end, [], None)
    closing.is_escaped = True
    return [line, *inner, closing]


def _between_brackets(text: str, narrow: bytes, start: i64, end: i64, columns: Columns) -> list[Line]:
    written = TextLines(text, narrow, start, end)
    lines: list[Line] = []
    at: i64 = 0
    unkeyed: i64 = 0  # the lines before this one were found to be no `key: value` run
    while at < written.count():
        if not written.has(at, _OF_RECORDS):
            at += 1
            continue
        rows, after = delimited_rows(text, written, at)
        if not rows:
            rows, after = rows_on_one_line(text, written, at), at + 1
        found = table_lines(text, rows, columns) if rows else []
        if not found and at >= unkeyed and _has_two_keys(written, at):
            keys = keyed_run(text, written, at)
            unkeyed = at + len(keys)
            if keys and is_data(text, keys):
                found, after = keyed_lines(text, keys, columns), unkeyed
        if found:
            lines += flattened_lines(text, narrow, start, found[0].start, columns)
            lines += found
            start = found[-1].end
        at = after
    return lines + flattened_lines(text, narrow, start, end, columns)


def _has_two_keys(lines: TextLines, first: i64) -> bool:
    return (
        first + 1 < lines.count()
        and lines.has(first, text_lines.COLON)
        and lines.has(first + 1, text_lines.COLON)
    )
