"""What every reader of a format gives."""

from typing import NamedTuple

from pincite_schemas import InvalidEventError


class RawRecord(NamedTuple):
    """A record as JSON text, or why it cannot be had. `number` and `line` count from 1."""

    number: int
    line: int
    data: str | InvalidEventError
    sheet: str | None = None


def unreadable(cause: str) -> InvalidEventError:
    """The refusal of a file, or of a row whose cells cannot be told apart."""
    return InvalidEventError("invalid_json", cause)
