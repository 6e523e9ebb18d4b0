"""What every Kafka client here starts from."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, TypeVar

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient

from pincite_streams.errors import BrokerError, BrokerRefusedError, BrokerUnreachableError
from pincite_streams.kafka.credentials import security_options
from pincite_streams.kafka.preflight import check_connection
from pincite_streams.settings import KafkaSettings

__all__ = ["admin_client", "broker_errors", "check_connection", "connection_options", "wait_for_broker"]

Result = TypeVar("Result")

_RETRY_SECONDS = 2.0
_NOT_AUTHORIZED = (
    errors.TopicAuthorizationFailedError,
    errors.GroupAuthorizationFailedError,
    errors.ClusterAuthorizationFailedError,
)

log = logging.getLogger(__name__)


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
        # aiokafka does not mark these two as passing, but raises them when no broker answers.
        silent = type(error) in (errors.KafkaError, errors.KafkaTimeoutError)
        kind = BrokerUnreachableError if error.retriable or silent else BrokerError
        raise kind(f"Kafka at {kafka.broker} failed: {error}") from error


async def wait_for_broker(kafka: KafkaSettings, attempt: Callable[[], Awaitable[Result]]) -> Result:
    """Repeat `attempt` for as long as the cluster is out of reach. A refusal is raised."""
    while True:
        try:
            with broker_errors(kafka):
                return await attempt()
        except (BrokerUnreachableError, TimeoutError) as error:
            log.warning("%s; trying again", str(error) or "Kafka did not answer")
        await asyncio.sleep(_RETRY_SECONDS)
        with suppress(BrokerUnreachableError):
            await check_connection(kafka)
