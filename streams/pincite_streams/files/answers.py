"""Each record of a file as an answer event, or as a problem that names its line."""

import io
import os
import re
import stat
from collections.abc import Callable, Iterator
from hashlib import blake2b
from typing import NamedTuple, Self

from pincite_schemas import AnswerEvent, InvalidEventError, Limits
from pincite_schemas.codec import answer_from_record
from pincite_schemas.parsing import JsonObject, JsonSyntaxError, parse_record
from pincite_streams.files.formats import read_records
from pincite_streams.files.records import RawRecord
from pincite_streams.files.rows import as_event_record, sent_id
from pincite_streams.files.splitting import split_lines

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
        return Problem(self.file_name, self.number, self.line, error, sent_id(self.record))


class AnswerFile:
    """An open file, or standard input for `-`. `size` is None for a pipe."""

    def __init__(self, path: str | os.PathLike[str], limits: Limits) -> None:
        is_stdin = os.fspath(path) == "-"
        self.name = "standard input" if is_stdin else os.fspath(path)
        self._real_path = b"" if is_stdin else os.fsencode(os.path.realpath(path))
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
        return read_records(self._file, self._limits)

    def lines(self) -> Iterator[list[RawRecord]]:
        """Each line as a record and a batch of its own, whatever it holds."""
        return ([record] for record in split_lines(self._file, self._limits))

    def unique_id(self, raw: RawRecord) -> str:
        """An id that no record of another file gets, and that this one gets again if it is read again."""
        digest = blake2b(self._real_path + str(raw.data).encode(errors="replace"), digest_size=8)
        return f"{digest.hexdigest()}-{raw.number}"


def read_answers(path: str | os.PathLike[str], limits: Limits) -> Iterator[Answer | Problem]:
    """Every record of a file, or of standard input for `-`, in order."""
    with AnswerFile(path, limits) as file:
        for batch in file.batches():
            for raw in batch:
                yield read_answer(raw, file.name, limits)


def read_answer(
    raw: RawRecord,
    file_name: str,
    limits: Limits,
    make_id: Callable[[RawRecord], str] = lambda raw: str(raw.number),
) -> Answer | Problem:
    """Parse and check one record. `make_id` names it if it has no id of its own."""
    where = f"{file_name}, sheet {raw.sheet}" if raw.sheet else file_name
    if isinstance(raw.data, InvalidEventError):
        return Problem(where, raw.number, raw.line, raw.data)
    try:
        row = parse_record(raw.data, limits)
    except InvalidEventError as error:
        line = raw.line + error.line - 1 if isinstance(error, JsonSyntaxError) else raw.line
        return Problem(where, raw.number, line, error)
    columns: dict[str, str] = {}
    try:
        record, columns = as_event_record(row, limits)
        if "answer_id" not in columns:
            record["answer_id"] = make_id(raw)
        return Answer(where, raw.number, raw.line, answer_from_record(record, limits), row)
    except InvalidEventError as error:
        path = error.field_path and re.sub(r"^\w+", lambda f: columns.get(f[0], f[0]), error.field_path)
        as_sent = InvalidEventError(error.reason, error.message, path)
        return Problem(where, raw.number, raw.line, as_sent, sent_id(row))
