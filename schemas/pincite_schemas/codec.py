"""Events to and from JSON."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from pincite_schemas.analytics import FeedbackEvent
from pincite_schemas.answers import AnswerEvent
from pincite_schemas.errors import InvalidEventError
from pincite_schemas.limits import Limits

Event = TypeVar("Event", bound=msgspec.Struct)

_DEFAULT_LIMITS = Limits()
_ENCODER = msgspec.json.Encoder()


def encode(event: msgspec.Struct) -> bytes:
    """The event as one line of JSON."""
    return _ENCODER.encode(event)


def decode(data: bytes | str, kind: type[Event]) -> Event:
    """Read an event of the given kind, or raise `InvalidEventError`."""
    try:
        return msgspec.json.decode(data, type=kind)
    except msgspec.DecodeError as error:
        raise InvalidEventError("invalid_json", str(error)) from None


def decode_answer(data: bytes | str, limits: Limits = _DEFAULT_LIMITS) -> AnswerEvent:
    """Read an answer event, or raise `InvalidEventError`."""
    return decode(data, AnswerEvent)


def decode_feedback(data: bytes | str, limits: Limits = _DEFAULT_LIMITS) -> FeedbackEvent:
    """Read a feedback event, or raise `InvalidEventError`."""
    return decode(data, FeedbackEvent)


def convert_answer(record: Mapping[str, Any], limits: Limits = _DEFAULT_LIMITS) -> AnswerEvent:
    """Make an answer event from parsed JSON, or raise `InvalidEventError`."""
    return decode_answer(msgspec.json.encode(record), limits)
