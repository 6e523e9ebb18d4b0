"""The `[local_broker]` section, for `pincite broker`."""

from typing import Annotated

from msgspec import Struct

from pincite_schemas.answers import about
from pincite_streams.settings.fields import Port


class LocalBrokerSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Where the local broker listens and keeps its topics."""

    port: Annotated[Port, about("The port on 127.0.0.1.")] = 9092
    data_dir: Annotated[
        str | None, about("Keeps the topics between runs; without it they end with the broker.")
    ] = None
