"""Cuts a stream into records without parsing them: JSON Lines, arrays and pretty-printed objects.

A broken record must not take its neighbours with it, and no more than one record is held at a time.
"""

import codecs
import re
from collections.abc import Generator, Iterator
from typing import NamedTuple, TypeVar

import msgspec

from pincite_schemas import InvalidEventError, Limits
from pincite_schemas.limits import past_limit

Result = TypeVar("Result")
#: Work that yields None each time it is about to wait for input.
Waiting = Generator[None, None, Result]

# Besides white space: the record separator of JSON text sequences, and the DOS end-of-file mark.
_GAP = re.compile(rb"[ \t\n\x1e\x1a]*")
_GAP_IN_ARRAY = re.compile(rb"[ \t\n,]*")
_ARRAY_START = re.compile(rb'\[[ \t]*(?:[{\]"\n\d-]|null|\Z)')
_TOKEN = re.compile(rb'["\[\]{}]')
_TOKEN_OR_END_OF_ITEM = re.compile(rb'["\[\]{},\n]')
_REST_OF_STRING = re.compile(rb'[^"\\\n]*(?:\\[^\n][^"\\\n]*)*')
_LOOK_AROUND = 256
_QUOTE, _NEWLINE, _OPEN_BRACE, _OPEN_BRACKET, _CLOSE_BRACKET = b'"\n{[]'
_SYNTAX_CHECK = msgspec.json.Decoder(msgspec.Raw)


class RawRecord(NamedTuple):
    """The bytes of a record, or why they cannot be had. `number` and `line` count from 1."""

    number: int
    line: int
    data: bytes | InvalidEventError


def split_records(blocks: Iterator[bytes], limits: Limits) -> Iterator[list[RawRecord]]:
    """The records in batches. A batch ends where the next read might have to wait."""
    splitter = _Splitter(blocks, limits)
    for _ in splitter.run():
        if splitter.found:
            batch, splitter.found = splitter.found, []
            yield batch


class _Splitter:
    def __init__(self, blocks: Iterator[bytes], limits: Limits) -> None:
        self.found: list[RawRecord] = []
        self._blocks = blocks
        self._limits = limits
        self._buffer = bytearray()
        self._fault: InvalidEventError | None = None
        self._count = 0
        # Where the buffer begins in the file.
        self._line = 1
        self._column = 0
        # Set while the rest of a record that is too large is being skipped.
        self._oversized = False
        self._seen_json_line = False

    def run(self) -> Waiting[None]:
        while (yield from self._skip(_GAP)):
            if self._buffer[0] != _OPEN_BRACE:
                yield from self._find_line_end(give_up_at=_LOOK_AROUND)
            if self._buffer.startswith(codecs.BOM_UTF8):
                del self._buffer[: len(codecs.BOM_UTF8)]
            elif not self._seen_json_line and _ARRAY_START.match(self._buffer):
                yield from self._read_array()
            else:
                yield from self._read_line_or_object()
        if self._fault:
            self._add(self._line, self._fault)
        yield

    def _read_line_or_object(self) -> Waiting[None]:
        line = self._line
        while (end := (yield from self._find_line_end(self._limits.max_event_bytes))) is None:
            self._drop(len(self._buffer))
        if not self._oversized and self._continues_on_next_line(end):
            end, closed = yield from self._find_value_end()
            data = self._take_record(end)
            if closed or isinstance(data, InvalidEventError):
                self._add(line, data)
            else:
                self._add_each_line_that_opens_an_object(line, data)
        else:
            self._seen_json_line = self._seen_json_line or self._buffer.startswith(b"{")
            self._add(line, self._take_record(end))

    def _add_each_line_that_opens_an_object(self, line: int, data: bytes) -> None:
        """JSON Lines whose first line is cut short look like the start of one long object."""
        for part in re.split(rb"\n(?=\{)", data):
            self._add(line, part)
            line += part.count(_NEWLINE) + 1

    def _continues_on_next_line(self, end: int) -> bool:
        if self._seen_json_line:
            return end < _LOOK_AROUND and self._buffer[:end].strip() == b"{"
        try:
            _SYNTAX_CHECK.decode(self._buffer[: end + 1])
        except (msgspec.DecodeError, RecursionError) as error:
            return self._buffer[0] == _OPEN_BRACE and "truncated" in str(error)
        return False

    def _read_array(self) -> Waiting[None]:
        opened = self._line
        self._take(1)
        while (yield from self._skip(_GAP_IN_ARRAY)):
            if self._buffer[0] == _CLOSE_BRACKET:
                self._take(1)
                return
            line = self._line
            end, _ = yield from self._find_value_end()
            self._add(line, self._take_record(max(end, 1)))
        message = f"the array that opens on line {opened:,} is never closed; is the file cut short?"
        self._fault = self._fault or InvalidEventError("invalid_json", message)

    def _find_value_end(self) -> Waiting[tuple[int, bool]]:
        """Where the value at the start of the buffer ends, and whether its brackets were closed."""
        buffer, indent = self._buffer, self._column
        at = depth = 0
        in_string = broken = False
        while True:
            if in_string:
                at = _REST_OF_STRING.match(buffer, at).end()  # type: ignore[union-attr]
                if bytes(buffer[at : at + 2]) not in (b"", b"\\"):
                    in_string, broken = False, broken or buffer[at] != _QUOTE
                    at += 1
                    continue
            elif token := (_TOKEN if depth else _TOKEN_OR_END_OF_ITEM).search(buffer, at):
                char, at = buffer[token.start()], token.end()
                if char == _QUOTE:
                    in_string = True
                elif char in (_OPEN_BRACE, _OPEN_BRACKET):
                    if (
                        depth
                        and char == _OPEN_BRACE
                        and self._starts_next_record(at - 1, indent, depth, broken)
                    ):
                        return at - 1, False
                    depth += 1
                elif depth <= 1:
                    return (at if depth else at - 1), True
                else:
                    depth -= 1
                continue
            else:
                at = len(buffer)
            if at > self._limits.max_event_bytes + _LOOK_AROUND:
                self._drop(at - _LOOK_AROUND)
                at = _LOOK_AROUND
            if not (yield from self._fill()):
                return len(buffer), False

    def _starts_next_record(self, at: int, indent: int, depth: int, broken: bool) -> bool:
        """Whether this brace stands where a record would, and cannot belong to the open one."""
        before = self._buffer[max(0, at - _LOOK_AROUND) : at]
        _, newline, margin = before.rpartition(b"\n")
        if not newline or len(margin) > indent or margin.strip():
            return False
        previous = before.rstrip()[-1:]
        return broken or previous not in (b":" if depth == 1 else b":,[")

    def _find_line_end(self, give_up_at: int) -> Waiting[int | None]:
        searched = 0
        while (end := self._buffer.find(_NEWLINE, searched)) < 0:
            searched = len(self._buffer)
            if searched > give_up_at:
                return None
            if not (yield from self._fill()):
                return searched
        return end

    def _skip(self, gap: re.Pattern[bytes]) -> Waiting[bool]:
        """Move to the next thing, if there is one."""
        while True:
            self._take(gap.match(self._buffer).end())  # type: ignore[union-attr]
            if self._buffer:
                return True
            if not (yield from self._fill()):
                return False

    def _fill(self) -> Waiting[bool]:
        yield
        try:
            self._buffer += next(self._blocks)
        except StopIteration:
            return False
        except InvalidEventError as fault:
            self._fault = fault
            return False
        return True

    def _take(self, size: int) -> bytes:
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        last = data.rfind(_NEWLINE)
        if last < 0:
            self._column += size
        else:
            self._line += data.count(_NEWLINE)
            self._column = size - last - 1
        return data

    def _drop(self, size: int) -> None:
        self._take(size)
        self._oversized = True

    def _take_record(self, size: int) -> bytes | InvalidEventError:
        data = self._take(size)
        oversized, self._oversized = self._oversized, False
        return past_limit(self._limits, "max_event_bytes") if oversized else data

    def _add(self, line: int, data: bytes | InvalidEventError) -> None:
        self._count += 1
        self.found.append(RawRecord(self._count, line, data))
