"""The `[local_broker]` section, for `pincite broker`."""

from typing import Annotated

from msgspec import Meta, Struct

from pincite_streams.settings.fields import Port


class LocalBrokerSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Where the local broker listens and keeps its topics."""

    port: Annotated[Port, Meta(description="The port on 127.0.0.1.")] = 9092
    data_dir: Annotated[
        str | None, Meta(description="Keeps the topics between runs; without it they end with the broker.")
    ] = None
