"""The rows of CSV and its kin."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from pincite_schemas import Limits
from pincite_streams.files.records import unreadable
from pincite_streams.files.tables import ROWS_BEFORE_HEADER, TableRow, read_header

_SEPARATORS = ",;\t|"
# A row this much past the limit is refused alone. A longer one is not held, so its end cannot be found.
_LEEWAY_CHARS = 16 * 1024 * 1024


class Dialect(NamedTuple):
    """How the header row is written, which the other rows follow."""

    separator: str
    spaced: bool
    header_line: int


def find_dialect(head: str) -> Dialect | None:
    """None unless some separator makes a header of one of the first lines."""
    for number, line in enumerate(islice(io.StringIO(head, newline=None), ROWS_BEFORE_HEADER), 1):
        for separator in _SEPARATORS:
            if read_header(line.split(separator)):
                return Dialect(separator, f"{separator} " in line, number)
    return None


def looks_delimited(head: str) -> bool:
    lines = [line for line in head.splitlines() if line.strip()]
    is_json = head.lstrip().startswith(("{", "["))
    return not is_json and any(sum(separator in line for line in lines) > 1 for separator in _SEPARATORS)


def delimited_rows(blocks: Iterable[str], dialect: Dialect, limits: Limits) -> Iterator[TableRow]:
    longest = limits.max_event_bytes + _LEEWAY_CHARS
    csv.field_size_limit(max(csv.field_size_limit(), longest))
    lines = _RowLines(blocks, longest)
    above = dialect.header_line - 1
    reader = csv.reader(
        islice(lines, above, None), delimiter=dialect.separator, skipinitialspace=dialect.spaced, strict=True
    )
    while True:
        line, lines.held = above + reader.line_num + 1, 0
        try:
            yield TableRow(line, next(reader))
        except StopIteration:
            return
        except csv.Error:
            yield TableRow(line, unreadable("a cell's quotes do not pair up; is the row cut short?"))


class _RowLines:
    """Lines with their own line ends, which a quoted cell keeps. `held` counts the row being read."""

    def __init__(self, blocks: Iterable[str], longest: int) -> None:
        self.held = 0
        self._blocks = blocks
        self._longest = longest

    def __iter__(self) -> Iterator[str]:
        unfinished = ""
        for block in self._blocks:
            *whole, unfinished = io.StringIO(unfinished + block, newline="").readlines() or [""]
            for line in whole:
                self.held += len(line)
                yield line
            if self.held + len(unfinished) > self._longest:
                raise unreadable("a row is far past the limit max_event_bytes, so the rest is not read")
        yield unfinished.rstrip("\x1a")
