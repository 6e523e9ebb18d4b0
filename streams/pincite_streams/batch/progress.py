"""A line of progress on standard error."""

import sys
import time

from pincite_streams.files import AnswerFile

_QUIET_SECONDS = 0.5


class Progress:
    """Appears only on a terminal, and only once a run has lasted a while."""

    def __init__(self, file: AnswerFile, wanted: bool) -> None:
        self._file = file
        self._wanted = wanted and sys.stderr.isatty()
        self._started = time.monotonic()
        self._records = 0
        self._width = 0

    def advance(self, records: int) -> None:
        self._records += records
        elapsed = time.monotonic() - self._started
        if not self._wanted or elapsed < _QUIET_SECONDS:
            return
        line = f"{self._records:,} records, {self._records / elapsed:,.0f} a second"
        if self._file.size:
            line = f"{min(1, self._file.bytes_read / self._file.size):4.0%}  {line}"
        print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        self._width = max(self._width, len(line))

    def clear(self) -> None:
        """Make room for other output."""
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
