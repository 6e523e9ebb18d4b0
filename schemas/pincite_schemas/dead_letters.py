"""The dead letter: a record that could not be processed, and why."""

from typing import Literal

from msgspec import Struct

from pincite_schemas.version import SCHEMA_VERSION


class Origin(Struct, frozen=True):
    """Where the record lies in Kafka."""

    topic: str
    partition: int
    offset: int


class DeadLetter(Struct, kw_only=True):
    """A refused record. `payload` is null when it does not fit; `origin` still finds it."""

    schema_version: int = SCHEMA_VERSION
    reason: str
    message: str
    field_path: str | None = None
    origin: Origin
    payload: str | None = None
    payload_encoding: Literal["utf8", "base64"] = "utf8"
