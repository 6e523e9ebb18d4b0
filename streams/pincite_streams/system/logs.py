"""Logging that holds no document text, and that an outage cannot flood."""

import logging
import re
import traceback
from typing import Any

from aiokafka.errors import KafkaError

from pincite_streams.errors import StreamsError

# Faust logs under the name of the module that subclasses it.
_LIBRARIES = ("faust", "mode", "aiokafka", "aiohttp", "asyncio", "pincite_streams.runtime.faust_overrides")
_REPEAT_SECONDS = 10.0
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s [%(process)d] %(name)s: %(message)s"))
    handler.addFilter(_RepeatFilter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    own = logging.getLogger("pincite_streams")
    own.setLevel(level.upper())
    # At their debug level the libraries print whole records.
    for library in _LIBRARIES:
        logging.getLogger(library).setLevel(
            logging.INFO if own.level == logging.DEBUG else max(own.level, logging.WARNING)
        )


def describe(error: BaseException) -> str:
    """Only our own, Kafka's and the system's errors are quoted: others may hold document text."""
    name = type(error).__name__
    if not isinstance(error, KafkaError | OSError | StreamsError):
        return name
    return str(error) if name in str(error) or isinstance(error, StreamsError) else f"{name}: {error}"


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return _CONTROL.sub(lambda found: repr(found[0])[1:-1], super().formatMessage(record))

    def formatException(self, exc_info: Any) -> str:
        _, error, frames = exc_info
        return "".join(traceback.format_tb(frames)) + describe(error) if error else ""


class _RepeatFilter(logging.Filter):
    """While a broker is down, each of a few lines in the libraries logs ten times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._last_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith("aiokafka"):
            return True
        place = (record.pathname, record.lineno)
        if record.created - self._last_at.get(place, 0.0) < _REPEAT_SECONDS:
            return False
        self._last_at[place] = record.created
        return True
