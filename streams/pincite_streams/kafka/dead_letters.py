"""Dead letters for the records that cannot be processed."""

import base64
import logging
from collections.abc import Iterator

import msgspec

from pincite_schemas import REASON_CODES, DeadLetter, InvalidEventError, Origin, encode

CRASH_LOOP = "crash_loop"
OUTPUT_TOO_LARGE = "output_too_large"
INTERNAL_ERROR = "internal_error"
REASONS = (*REASON_CODES, CRASH_LOOP, OUTPUT_TOO_LARGE, INTERNAL_ERROR)

log = logging.getLogger(__name__)


def internal_error(error: Exception) -> InvalidEventError:
    """Our own fault. Only the type is passed on, because the text may quote a document."""
    log.error("a record could not be processed", exc_info=error)
    return InvalidEventError(INTERNAL_ERROR, f"{type(error).__name__} was raised; the log has the traceback")


def dead_letter(error: InvalidEventError, origin: Origin, payload: bytes | None) -> DeadLetter:
    letter = DeadLetter(
        reason=error.reason, message=error.message, field_path=error.field_path, origin=origin
    )
    if payload is not None:
        try:
            letter.payload = payload.decode()
        except UnicodeDecodeError:
            letter.payload, letter.payload_encoding = base64.b64encode(payload).decode(), "base64"
    return letter


def encodings(letter: DeadLetter) -> Iterator[bytes]:
    """The letter in full, then without its payload for a topic that it does not fit."""
    yield encode(letter)
    yield encode(msgspec.structs.replace(letter, payload=None, payload_encoding="utf8"))
