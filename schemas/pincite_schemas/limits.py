"""The sizes past which an event is refused."""

from msgspec import Struct


class Limits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Past one of these, a record is refused at once with the limit's name."""

    max_event_bytes: int = 8 * 1024 * 1024
    max_answer_chars: int = 200_000
    max_sources: int = 1_000
    max_nesting: int = 32
