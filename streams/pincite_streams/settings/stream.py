"""The `[stream]` section."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from pincite_streams.errors import SettingsError


class StreamSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How the services consume, commit and send."""

    session_timeout: Annotated[
        float,
        Meta(ge=1, le=1800, description="Seconds of silence after which a process loses its partitions."),
    ] = 20.0
    commit_interval: Annotated[float, Meta(ge=0.05, le=60, description="Seconds between commits.")] = 1.0
    stall_timeout: Annotated[
        float, Meta(ge=1, le=86_400, description="Seconds of lag without progress before /healthz fails.")
    ] = 60.0
    drain_timeout: Annotated[
        float, Meta(gt=0, le=3600, description="Seconds that SIGTERM waits for the broker's confirmations.")
    ] = 25.0
    buffer_bytes: Annotated[
        int, Meta(ge=64 * 1024, le=2**30, description="Bytes of fetched records that may await the agent.")
    ] = 8 * 1024 * 1024
    fetch_wait: Annotated[
        float, Meta(ge=0.01, le=5, description="Seconds for which a broker may hold an empty fetch.")
    ] = 0.1
    forward_headers: Annotated[
        tuple[str, ...],
        Meta(description="Headers to copy from a record to its outputs, beside those of trace context."),
    ] = ()
    dead_letter_payload: Annotated[
        bool,
        Meta(description="Put the refused record in its dead letter. Without it, replay reads the original."),
    ] = True
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], Meta(description="The least severe level to log.")
    ] = "info"

    def forwarded(self) -> set[str]:
        """The headers that follow an answer, in lower case."""
        return {"traceparent", "tracestate", "baggage", *map(str.lower, self.forward_headers)}

    def __post_init__(self) -> None:
        if self.stall_timeout < 2 * self.commit_interval:
            raise SettingsError("stall_timeout must be at least twice commit_interval")
