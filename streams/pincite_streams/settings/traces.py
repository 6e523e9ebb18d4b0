"""The `[traces]` and `[scores]` sections."""

from typing import Annotated

from msgspec import Meta, Struct

from pincite_schemas.answers import about
from pincite_streams.settings.fields import Host, MetricsHost, MetricsPort, OwnToken, Port, TokenFile

_Url = Annotated[str, Meta(pattern=r"^https?://[^\s/@?#]+(/[^\s?#]*)?$")]


class TracesSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings of `pincite traces`."""

    host: Host = "127.0.0.1"
    port: Annotated[Port, about("The port of /v1/traces and the status routes.")] = 4318
    token: OwnToken = None
    token_file: TokenFile = None
    collector_topic: Annotated[
        Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,249}$")] | None,
        about("Also read this topic of a Collector's Kafka exporter, such as otlp_spans."),
    ] = None
    span_wait: Annotated[
        float, Meta(ge=0.1, le=600, description="Seconds for which a whole trace waits for late spans.")
    ] = 10.0
    max_body_bytes: Annotated[int, Meta(ge=1, description="The largest request, once unpacked.")] = (
        32 * 1024 * 1024
    )
    join_bytes: Annotated[
        int, Meta(ge=64 * 1024, description="Bytes of open traces, past which the oldest are closed early.")
    ] = 128 * 1024 * 1024


class ScoreSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings of `pincite export-scores`."""

    phoenix_url: Annotated[_Url | None, about("Send annotations to the Phoenix at this address.")] = None
    langfuse_url: Annotated[_Url | None, about("Send scores to the Langfuse at this address.")] = None
    otlp_url: Annotated[_Url | None, about("Send evaluation events to this OTLP/HTTP endpoint.")] = None
    with_text: Annotated[
        bool, about("Also send the worst claim's words and evidence, which quote the documents.")
    ] = False
    span_patience: Annotated[
        float,
        Meta(ge=0, le=86_400, description="Seconds for which a verdict waits for Phoenix to get its span."),
    ] = 60.0
    metrics_port: MetricsPort = 9467
    metrics_host: MetricsHost = "127.0.0.1"
