"""Analytics when its topics are not as it made them, and when its disk is full."""

import resource

import pytest

from pincite_schemas import Limits
from pincite_streams.analytics.formats import StateError
from pincite_streams.analytics.own_topics import check_stats_topic, ensure_own_topics, own_topics
from pincite_streams.kafka.topics import topic_names
from tests.support.analytics import expected_counters, metrics_event, published_counters, send
from tests.support.processes import wait_until
from tests.support.records import Records, blocking

pytestmark = pytest.mark.kafka

COMPACT = {"cleanup.policy": "compact"}


@blocking
async def prepare(kafka):
    await check_stats_topic(kafka, Limits(), await ensure_own_topics(kafka, Limits()))


@pytest.mark.parametrize(
    ("topic", "partitions", "configs", "command"),
    [
        ("analytics-changelog", 1, COMPACT, r"kafka-topics.sh .* --topic \S+changelog --partitions 2"),
        ("analytics-changelog", 2, None, r"kafka-configs.sh .*changelog --add-config cleanup.policy=compact"),
        ("document-stats", 2, None, r"kafka-configs.sh .*stats --add-config cleanup.policy=compact"),
    ],
)
def test_a_topic_with_the_brokers_settings_is_refused_with_the_command_that_mends_it(
    kafka, topic, partitions, configs, command
):
    Records(kafka.broker).create(f"{kafka.topic_prefix}.{topic}", partitions, configs=configs)
    with pytest.raises(StateError, match=command):
        prepare(kafka)


def test_a_stats_topic_in_use_without_compaction_is_only_warned_of(kafka, caplog):
    topic = topic_names(kafka).document_stats
    Records(kafka.broker).create(topic, 2)
    send(kafka, topic, [{}], key=b"lease")
    prepare(kafka)
    assert "cleanup.policy=compact" in caplog.text


@pytest.mark.parametrize("name", ["counts", "changelog"])
def test_one_of_its_own_topics_made_again_is_refused(kafka, name):
    prepare(kafka)
    own = own_topics(kafka)
    Records(kafka.broker).delete(getattr(own, name))
    if name == "changelog":
        send(kafka, own.counts, [{"version": 1}])
    with pytest.raises(StateError, match=rf"{name} was recreated.*Starting over"):
        prepare(kafka)


@pytest.mark.slow
def test_a_stats_topic_made_again_is_filled_from_the_table_and_followed_from_its_start(kafka, topics, start):
    def assert_published():
        expected = expected_counters(events)
        wait_until(
            lambda: published_counters(kafka, topics.document_stats) == expected, "the figures", interval=1
        )
        for document in ("lease", "0/0", "5/199"):
            assert analytics.counters(document) == expected[document]

    records = Records(kafka.broker)
    # More documents than one page of a partition holds.
    events = [metrics_event(f"a{n}", ["lease", *(f"{n}/{m}" for m in range(200))]) for n in range(6)]
    send(kafka, topics.metrics, events)
    analytics = start(kafka).ready()
    assert_published()

    records.remake(topics.document_stats, 1, configs=COMPACT)
    events.append(metrics_event("later", ["lease"], ["lease"]))
    send(kafka, topics.metrics, events[-1:])
    assert_published()

    assert analytics.stop() == 0
    records.delete(topics.document_stats)
    analytics = start(kafka).ready()
    assert_published()

    # A process that wrote to the new topic and died before it noticed.
    analytics.kill()
    figures = records.read(topics.document_stats)[-1]
    records.remake(topics.document_stats, 2, configs=COMPACT)
    records.send(topics.document_stats, [(figures.key, figures.value)])
    analytics = start(kafka).ready()
    assert_published()

    records.remake(own_topics(kafka).counts, 2)
    assert analytics.wait() == 1
    assert "was recreated" in analytics.output.splitlines()[-1]


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit another process's files")
def test_a_disk_that_takes_no_more_is_named_and_nothing_is_lost(kafka, topics, start):
    analytics = start(kafka).ready()
    resource.prlimit(analytics.pid, resource.RLIMIT_FSIZE, (200_000, 200_000))
    events = [metrics_event(f"a{n}", [f"{n}/{m}" for m in range(200)]) for n in range(30)]
    send(kafka, topics.metrics, events)
    assert analytics.wait() == 1
    assert "cannot write to the data directory" in analytics.output.splitlines()[-1]
    assert "MiB free" in analytics.output.splitlines()[-1]

    start(kafka).ready()
    expected = expected_counters(events)
    wait_until(
        lambda: published_counters(kafka, topics.document_stats) == expected, "the figures", interval=1
    )
