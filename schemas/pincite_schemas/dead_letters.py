"""The dead letter: a record that could not be processed, and why."""

from typing import Annotated, Literal

from msgspec import Struct

from pincite_schemas.answers import about
from pincite_schemas.version import SCHEMA_VERSION


class Origin(Struct, frozen=True):
    """Where the record lies in Kafka."""

    topic: str
    partition: int
    offset: int


class DeadLetter(Struct, kw_only=True):
    """A record that could not be processed."""

    schema_version: int = SCHEMA_VERSION
    reason: Annotated[str, about("The reason code.")]
    message: Annotated[str, about("The cause in words.")]
    field_path: Annotated[str | None, about("The field at fault.")] = None
    origin: Annotated[Origin, about("Where the record lies.")]
    payload: Annotated[str | None, about("The record's value, unless it is left out.")] = None
    payload_encoding: Annotated[Literal["utf8", "base64"], about("`base64` if it was not UTF-8.")] = "utf8"
