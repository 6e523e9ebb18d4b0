"""Each record of a file as an answer event, or as a problem that names its line."""

import io
import os
import re
import stat
from collections.abc import Iterator
from typing import NamedTuple, Self

from pincite_schemas import AnswerEvent, InvalidEventError, Limits
from pincite_schemas.codec import answer_from_record
from pincite_schemas.parsing import JsonObject, JsonSyntaxError, parse_record
from pincite_streams.files.decoding import text_blocks
from pincite_streams.files.rows import as_event_record
from pincite_streams.files.splitting import RawRecord, split_records

_LONGEST_ID_SHOWN = 80


class Problem(NamedTuple):
    """A record that is refused. As a string, it is the line to show to the user."""

    file_name: str
    number: int
    line: int
    error: InvalidEventError
    answer_id: str | None = None

    def __str__(self) -> str:
        known_as = [f"record {self.number}"] if self.number != self.line else []
        if self.answer_id:
            known_as.append(f"answer_id {self.answer_id[:_LONGEST_ID_SHOWN]}")
        place = f"{self.file_name}, line {self.line}" + (f" ({', '.join(known_as)})" if known_as else "")
        return f"{place}: {self.error} [{self.error.reason}]"


class Answer(NamedTuple):
    """An answer event, with the JSON that it was read from and its place in the file."""

    file_name: str
    number: int
    line: int
    event: AnswerEvent
    record: JsonObject

    def problem(self, error: InvalidEventError) -> Problem:
        """A refusal of this record by a later step."""
        return Problem(self.file_name, self.number, self.line, error, _sent_id(self.record))


class AnswerFile:
    """An open file, or standard input for `-`. `size` is None for a pipe."""

    def __init__(self, path: str | os.PathLike[str], limits: Limits) -> None:
        is_stdin = os.fspath(path) == "-"
        self.name = "standard input" if is_stdin else os.fspath(path)
        self._limits = limits
        self._file: io.BufferedReader = io.BufferedReader(
            io.FileIO(0 if is_stdin else path, closefd=not is_stdin)
        )
        self.status = os.fstat(self._file.fileno())
        self.is_terminal = self._file.isatty()
        self.size = self.status.st_size if stat.S_ISREG(self.status.st_mode) else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Closing the buffer would wait for a thread that is still reading a quiet pipe.
        self._file.raw.close()

    @property
    def bytes_read(self) -> int:
        return self._file.raw.tell() if self.size else 0

    def batches(self) -> Iterator[list[RawRecord]]:
        """The records, unparsed, in batches that end where the next read might have to wait."""
        return split_records(text_blocks(self._file), self._limits)


def read_answers(path: str | os.PathLike[str], limits: Limits) -> Iterator[Answer | Problem]:
    """Every record of a file, or of standard input for `-`, in order."""
    with AnswerFile(path, limits) as file:
        for batch in file.batches():
            for raw in batch:
                yield read_answer(raw, file.name, limits)


def read_answer(raw: RawRecord, file_name: str, limits: Limits) -> Answer | Problem:
    """Parse and check one record."""
    if isinstance(raw.data, InvalidEventError):
        return Problem(file_name, raw.number, raw.line, raw.data)
    try:
        row = parse_record(raw.data, limits)
    except InvalidEventError as error:
        line = raw.line + error.line - 1 if isinstance(error, JsonSyntaxError) else raw.line
        return Problem(file_name, raw.number, line, error)
    record, columns = as_event_record(row, raw.number)
    try:
        return Answer(file_name, raw.number, raw.line, answer_from_record(record, limits), row)
    except InvalidEventError as error:
        path = error.field_path and re.sub(r"^\w+", lambda f: columns.get(f[0], f[0]), error.field_path)
        as_sent = InvalidEventError(error.reason, error.message, path)
        return Problem(file_name, raw.number, raw.line, as_sent, _sent_id(row))


def _sent_id(row: JsonObject) -> str | None:
    sent = row.get("answer_id")
    return str(sent) if isinstance(sent, str | int) else None
