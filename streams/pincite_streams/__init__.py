"""Kafka apps, the client and the command line. The names below are the public ones."""

from typing import TYPE_CHECKING, Any

from pincite_streams.errors import BrokerError, BrokerRefusedError, BrokerUnreachableError, SettingsError
from pincite_streams.settings import KafkaSettings

if TYPE_CHECKING:
    from pincite_streams.client import Client

__all__ = [
    "BrokerError",
    "BrokerRefusedError",
    "BrokerUnreachableError",
    "Client",
    "KafkaSettings",
    "SettingsError",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the commands that need no broker start without aiokafka.
    if name == "Client":
        from pincite_streams.client import Client

        return Client
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
