"""The one model of records and tables: a value has a key and belongs to a record.

A table's header cells are keys and its rows are records. Each reader turns its format into lines of fields.
"""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from pincite.core.base.indexes import NONE

# What a field is. Readers say KEY or TEXT; the finer kinds of a value are settled once it has tokens.
KEY: Final = 0
TEXT: Final = 1
WORDY: Final = 2  # running text, to which the rules for prose apply
TRUE: Final = 3
FALSE: Final = 4
NULL: Final = 5


@final
@mypyc_attr(acyclic=True)
class SourceRecord:
    """A row or an object. What its parent says holds for it too."""

    def __init__(self, parent: "SourceRecord | None") -> None:
        self.parent = parent
        self.number: i64 = NONE  # within its text
        self.first: i64 = 0  # its fields, with those of its children, are first:end
        self.end: i64 = 0
        self.label: i64 = NONE  # the number of its first value
        self.currency: i64 = 0  # the term of a currency that a field of its own names


@final
@mypyc_attr(acyclic=True)
class RecordField:
    """A key or a value. `key` is a value's key, or the key above a key. Values of one `column` are alike."""

    def __init__(
        self, kind: i64, start: i64, end: i64, key: "RecordField | None", record: SourceRecord
    ) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.key = key
        self.record = record
        self.column: i64 = NONE if key is None else key.column
        self.first: i64 = 0  # its tokens are first:last
        self.last: i64 = 0
        self.sentence: i64 = NONE
        self.number: i64 = NONE  # within its text
        # What its figures are given in, by its key, its row's label or a caption. Terms, or 0.
        self.unit: i64 = 0
        self.currency: i64 = 0
        self.power: i64 = 0  # of ten
        self.is_surely_scaled = False  # a price per share, for one, is not


@final
@mypyc_attr(acyclic=True)
class Line:
    """Fields that are cited together. `lead` is the earlier line that they depend on, such as a header."""

    def __init__(self, start: i64, end: i64, fields: list[RecordField], lead: "Line | None") -> None:
        self.start = start
        self.end = end
        self.fields = fields
        self.lead = lead
        self.is_escaped = False  # it is written with JSON's backslashes
        self.sentence: i64 = NONE


@final
class Columns:
    """Numbers the keys of one text, so that the same path has the same number in every record."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, str], int] = {}

    def key(
        self, text: str, start: i64, end: i64, above: RecordField | None, record: SourceRecord
    ) -> RecordField:
        field = RecordField(KEY, start, end, above, record)
        field.column = self._numbers.setdefault((field.column, text[start:end]), len(self._numbers))
        return field

    def unnamed(self) -> i64:
        return self._numbers.setdefault((len(self._numbers), "\n"), len(self._numbers))
