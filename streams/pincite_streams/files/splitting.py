"""Cuts text into JSON records: JSON Lines, arrays and pretty-printed objects.

The standard parser says where a record ends. No streaming parser goes on after a broken record or names
its line, so that much is done here.
"""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from pincite_schemas import InvalidEventError, Limits
from pincite_schemas.limits import past_limit
from pincite_streams.files.records import RawRecord, unreadable

# Besides white space: the marks of joined files, of JSON text sequences, and of a DOS file's end.
_GAP = re.compile(r"[ \t\n\ufeff\x1e\x1a]*")
_GAP_IN_ARRAY = re.compile(r"[ \t\n,]*")
_ARRAY_START = re.compile(r'\[[ \t]*(?:[{\]"\n\d-]|null)')
_LONE_BRACE = re.compile(r"\{[ \t]*(?:\n|\Z)")
_FIRST_KEY = re.compile(r'\{\s*"(\w{1,40})"')
_LINE_END = re.compile("\n")
# What may be the beginning of a number, a word or an escape that the next block completes.
_UNFINISHED = re.compile(r"[^\n]{0,12}\Z")
_LOOK_BACK = 256
_PARSER = json.JSONDecoder(parse_int=str)


def split_lines(file: BinaryIO, limits: Limits) -> Iterator[RawRecord]:
    """One record for every line of UTF-8, as soon as the line ends."""
    lines = iter(lambda: file.readline(limits.max_event_bytes + len(b"\r\n")), b"")
    for number, line in enumerate(lines, 1):
        data = line.rstrip(b"\r\n")
        while not line.endswith(b"\n") and (line := next(lines, b"")):
            pass  # The rest of a line that is too long.
        if len(data) > limits.max_event_bytes:
            yield RawRecord(number, number, past_limit(limits, "max_event_bytes"))
        else:
            yield RawRecord(number, number, data.decode(errors="surrogateescape"))


def split_records(blocks: Iterable[str], limits: Limits) -> Iterator[list[RawRecord]]:
    """The records in batches. A batch ends where the next read might have to wait."""
    splitter, fault = _Splitter(limits), None
    try:
        yield from filter(None, map(splitter.feed, blocks))
    except InvalidEventError as error:
        fault = error
    if last := splitter.finish(fault):
        yield last


class _Splitter:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        self._text, self._unread = "", ""
        self._at = self._column = self._count = 0
        self._line = 1
        self._array_line: int | None = None
        self._is_json_lines = self._finished = False
        # While a record that is too large is being skipped: its line, and what ends it.
        self._skipping: tuple[int, re.Pattern[str]] | None = None

    def feed(self, block: str) -> list[RawRecord]:
        self._unread += self._line_ends.decode(block)
        # A long record is parsed again only when it may be whole or has doubled, which keeps the cost linear.
        if len(self._unread) < len(self._text) - self._at and not block.endswith(("\n", "}", "]", ",")):
            return []
        return list(self._records())

    def finish(self, fault: InvalidEventError | None) -> list[RawRecord]:
        self._finished = True
        self._unread += self._line_ends.decode("", final=True)
        records = list(self._records())
        if self._array_line and not fault:
            message = (
                f"the array that opens on line {self._array_line:,} is never closed; is the file cut short?"
            )
            fault = unreadable(message)
        return [*records, self._record(self._line, fault)] if fault else records

    def _records(self) -> Iterator[RawRecord]:
        self._text, self._unread, self._at = self._text[self._at :] + self._unread, "", 0
        while self._skipping or self._reach_record():
            line, ending = self._skipping or (self._line, self._ending())
            end = self._find(ending) if isinstance(ending, re.Pattern) else ending
            if end is None:
                if self._skipping or len(self._text) - self._at > self._limits.max_event_bytes + _LOOK_BACK:
                    self._skipping = line, ending if isinstance(ending, re.Pattern) else self._next_record()
                    self._take(max(self._at, len(self._text) - _LOOK_BACK))
                return
            text = self._take(end)
            yield self._record(line, past_limit(self._limits, "max_event_bytes") if self._skipping else text)
            self._skipping = None

    def _reach_record(self) -> bool:
        """Move past gaps and the brackets of arrays. False when the text runs out."""
        while True:
            gap = (_GAP_IN_ARRAY if self._array_line else _GAP).match(self._text, self._at)
            self._take(gap.end() if gap else self._at)
            if self._array_line and self._text.startswith("]", self._at):
                self._array_line = None
            elif not (self._array_line or self._is_json_lines) and _ARRAY_START.match(self._text, self._at):
                self._array_line = self._line
            else:
                return self._at < len(self._text)
            self._take(self._at + 1)

    def _ending(self) -> int | re.Pattern[str] | None:
        """Where the record ends, or what to look for to know; None if more must be read to tell."""
        text, at = self._text, self._at
        may_span_lines = _LONE_BRACE.match(text, at) if self._is_json_lines else text[at] == "{"
        if not self._array_line and not may_span_lines:
            return _LINE_END
        try:
            stop, broken, cut = _PARSER.raw_decode(text, at)[1], False, False
        except json.JSONDecodeError as error:
            stop, broken, cut = error.pos, True, error.msg.startswith("Unterminated")
        except RecursionError:
            stop, broken, cut = at, True, False
        may_go_on = cut or ((broken or text[at] != "{") and _UNFINISHED.match(text, stop))
        if may_go_on and not self._finished:
            return None
        if not self._array_line and text.find("\n", at, stop) < 0:
            self._is_json_lines = True
            return _LINE_END
        return self._next_record() if broken else stop

    def _next_record(self) -> re.Pattern[str]:
        """A bad record reaches to the next one that is indented no deeper, or that opens as it does."""
        starts = [rf"\n[ \t]{{0,{min(self._column, _LOOK_BACK // 2)}}}\{{"]
        if self._array_line:
            first_key = _FIRST_KEY.match(self._text, self._at)
            starts += [r"\n\]", rf', ?\{{"(?:answer|{first_key[1] if first_key else ""})']
        return re.compile("|".join(starts))

    def _find(self, ending: re.Pattern[str]) -> int | None:
        if found := ending.search(self._text, self._at):
            return found.start()
        if not self._finished:
            return None
        return len(self._text.rstrip().removesuffix("]") if self._array_line else self._text)

    def _take(self, end: int) -> str:
        text, self._at = self._text[self._at : end], end
        last_line_end = text.rfind("\n")
        self._line += text.count("\n")
        self._column = self._column + len(text) if last_line_end < 0 else len(text) - last_line_end - 1
        return text

    def _record(self, line: int, data: str | InvalidEventError) -> RawRecord:
        self._count += 1
        return RawRecord(self._count, line, data)
