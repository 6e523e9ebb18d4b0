import uuid
from contextlib import ExitStack
from typing import NamedTuple

import pytest

from pincite_streams.settings import KafkaSettings
from pincite_streams.topics import TopicNames, topic_names
from tests.support.analytics import Analytics
from tests.support.processes import Process


class Pair(NamedTuple):
    """Two processes of one group and one data directory. The second asks for a token."""

    kafka: KafkaSettings
    topics: TopicNames
    open: Analytics
    guarded: Analytics
    token: str


@pytest.fixture(scope="module")
def pair(broker, tmp_path_factory):
    directory = tmp_path_factory.mktemp("analytics")
    kafka = KafkaSettings(broker=broker, topic_prefix=f"test-{uuid.uuid4().hex[:12]}", partitions=2)
    token = uuid.uuid4().hex
    (directory / "token").write_text(f"{token}\n")
    with ExitStack() as processes:

        def spawn(*arguments, env=None):
            return processes.enter_context(Process(arguments, directory / f"{uuid.uuid4()}.log", env))

        first = Analytics(spawn, kafka, directory)
        second = Analytics(spawn, kafka, directory, "--token-file", directory / "token", "--log-level", "debug")
        yield Pair(kafka, topic_names(kafka), first.ready(), second.ready(), token)
