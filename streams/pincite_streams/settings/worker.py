"""The `[worker]` section."""

from typing import Annotated

from msgspec import Meta, Struct

from pincite_streams.settings.fields import Port


class WorkerSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings of `pincite worker`."""

    metrics_port: Annotated[Port, Meta(description="The port of /metrics, /healthz and /readyz.")] = 9464
    metrics_host: Annotated[str, Meta(description="The address on which those routes listen.")] = "127.0.0.1"
    processes: Annotated[
        int, Meta(ge=1, le=1024, description="Processes to run; more than the partitions stay idle.")
    ] = 1
    cache_bytes: Annotated[
        int, Meta(ge=0, description="Bytes of prepared sources that each process keeps; 0 keeps none.")
    ] = 64 * 1024 * 1024
    max_label_pairs: Annotated[
        int,
        Meta(ge=1, le=10_000, description="Combinations of app, model and variant with their own series."),
    ] = 50
