"""Fixtures for the tests that run `pincite` or need Kafka."""

import asyncio
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from pincite_schemas import Limits
from pincite_streams.kafka.topics import ensure_topics, topic_names, topic_specs
from pincite_streams.settings import KafkaSettings
from tests.support.brokers import any_broker, local_cluster
from tests.support.processes import Process


def pytest_configure(config):
    """Parallel test processes share one broker, which their parent starts."""
    if not config.getoption("numprocesses", None) or os.environ.get("PINCITE_TEST_BROKER"):
        return
    stack = ExitStack()
    config.add_cleanup(stack.close)
    # Without the means to run one, each test that needs it says so.
    with suppress(pytest.skip.Exception, pytest.fail.Exception):
        directory = Path(stack.enter_context(TemporaryDirectory(prefix="pincite-test-kafka-")))
        os.environ["PINCITE_TEST_BROKER"] = stack.enter_context(any_broker(directory))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "own_broker" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """The address of the session's broker. PINCITE_TEST_BROKER names one that is already running."""
    if address := os.environ.get("PINCITE_TEST_BROKER"):
        yield address
    else:
        with any_broker(tmp_path_factory.mktemp("kafka")) as address:
            yield address


@pytest.fixture
def own_broker(tmp_path):
    """A started `LocalBroker` that this test may stop, kill and start."""
    with local_cluster(tmp_path / "kafka", nodes=1) as [node]:
        yield node


@pytest.fixture
def prefix():
    """A topic prefix that no other test uses."""
    return f"test-{uuid.uuid4().hex[:12]}"


@pytest.fixture
def kafka(broker, prefix):
    return KafkaSettings(broker=broker, topic_prefix=prefix, partitions=2)


@pytest.fixture
def topics(kafka):
    """Creates the topics of `kafka`, and gives their names."""
    # In a thread, so that the event loop of an async test is left alone.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, ensure_topics(kafka, topic_specs(kafka, Limits()))).result()
    return topic_names(kafka)


@pytest.fixture
def spawn(tmp_path):
    """Starts `pincite` commands, and ends those that are still running with the test."""
    started = []

    def start(*arguments, env=None):
        started.append(Process(arguments, tmp_path / f"{arguments[0]}-{len(started)}.log", env))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        print(f"--- {process.log.name}\n{process.output[-4000:]}")
