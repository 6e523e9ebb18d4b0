"""What every Kafka client here starts from."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient

from pincite_streams.errors import BrokerError, BrokerRefusedError, BrokerUnreachableError
from pincite_streams.kafka.credentials import security_options
from pincite_streams.kafka.preflight import check_connection
from pincite_streams.settings import KafkaSettings

__all__ = ["admin_client", "broker_errors", "check_connection", "connection_options"]

_NOT_AUTHORIZED = (
    errors.TopicAuthorizationFailedError,
    errors.GroupAuthorizationFailedError,
    errors.ClusterAuthorizationFailedError,
)


def connection_options(kafka: KafkaSettings) -> dict[str, Any]:
    """The arguments that every aiokafka client needs to reach this cluster."""
    return {"bootstrap_servers": kafka.servers, **security_options(kafka)}


@asynccontextmanager
async def admin_client(kafka: KafkaSettings) -> AsyncIterator[Any]:
    """A started admin client."""
    await check_connection(kafka)
    admin = AIOKafkaAdminClient(**connection_options(kafka))
    try:
        with broker_errors(kafka):
            await admin.start()
            yield admin
    finally:
        await admin.close()


@contextmanager
def broker_errors(kafka: KafkaSettings) -> Iterator[None]:
    """Turns aiokafka's errors into ours."""
    try:
        yield
    except _NOT_AUTHORIZED as error:
        raise BrokerRefusedError(
            f"this user is not authorized; check the cluster's ACLs ({error})"
        ) from error
    except errors.KafkaError as error:
        kind = BrokerUnreachableError if error.retriable else BrokerError
        raise kind(f"Kafka at {kafka.broker} failed: {error}") from error
