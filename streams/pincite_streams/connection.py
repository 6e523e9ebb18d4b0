"""Connects to Kafka, and says why when it cannot."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import create_conn, get_ip_port_afi
from aiokafka.errors import KafkaError

from pincite_streams.errors import BrokerError, BrokerUnreachableError
from pincite_streams.settings import KafkaSettings, read_secret


def connection_options(kafka: KafkaSettings) -> dict[str, Any]:
    """The arguments that every aiokafka client needs to reach this cluster."""
    return {"bootstrap_servers": kafka.servers, **_security_options(kafka)}


async def check_connection(kafka: KafkaSettings) -> None:
    """Return once a broker has answered, or raise the `BrokerError` that names the cause."""
    host, port, _ = get_ip_port_afi(kafka.servers[0])
    try:
        connection = await asyncio.wait_for(
            create_conn(host, port, **_security_options(kafka)), kafka.connect_timeout
        )
    except (OSError, KafkaError) as error:
        raise BrokerUnreachableError(f"cannot reach Kafka at {kafka.broker}: {error}") from None
    connection.close()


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
    except KafkaError as error:
        raise BrokerError(f"Kafka at {kafka.broker} failed: {error}") from error


def _security_options(kafka: KafkaSettings) -> dict[str, Any]:
    return {
        "security_protocol": kafka.security_protocol,
        "ssl_context": _ssl_context(kafka) if kafka.uses_tls else None,
        "sasl_mechanism": kafka.sasl_mechanism,
        "sasl_plain_username": kafka.sasl_username,
        "sasl_plain_password": read_secret(kafka.sasl_password, kafka.sasl_password_file),
    }


def _ssl_context(kafka: KafkaSettings) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=kafka.tls_ca_file)
    if kafka.tls_cert_file:
        password = read_secret(kafka.tls_key_password, kafka.tls_key_password_file)
        context.load_cert_chain(kafka.tls_cert_file, kafka.tls_key_file, password or "")
    return context
