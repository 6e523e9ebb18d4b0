from pincite_schemas import Origin
from pincite_streams.analytics.queues import flagged_queue, random_queue
from pincite_streams.analytics.recent import HORIZON, MAX_RECORD_BYTES, RecentRecords
from pincite_streams.kafka.reader import StoredRecord


def offer(recent, offset, answer_id=None, flagged=True, value=b"event", time=None, partition=0):
    stored = StoredRecord(Origin("t", partition, offset), None, value, {}, offset if time is None else time)
    recent.offer(answer_id or f"a{offset}", stored, flagged)


def flagged(recent, end=HORIZON):
    return [record.offset for record in flagged_queue(recent.newest_first({0: end, 1: end}))]


def test_an_answer_goes_by_its_latest_record():
    recent = RecentRecords()
    for offset, (answer_id, is_flagged) in enumerate(
        [("twice", True), ("corrected", True), ("sound", False), ("twice", True), ("corrected", False)]
    ):
        offer(recent, offset, answer_id, is_flagged)

    assert flagged(recent) == [3]


def test_offsets_decide_within_a_partition_and_times_between_them():
    recent = RecentRecords()
    offer(recent, 0, "a", time=90)
    offer(recent, 1, "a", time=50)
    offer(recent, 2, "a", time=40, partition=1)

    assert flagged(recent) == [1]


def test_only_another_value_counts_as_a_change():
    recent = RecentRecords()
    changes = []
    for offset, value in enumerate([b"first", b"first", b"second", b"second"], 5):
        offer(recent, offset, "a", value=value)
        changes.append(recent.get("a").changed_ms)

    assert changes == [0, 0, 7, 7]


def test_the_newest_stay_within_the_bytes_whatever_order_they_come_in():
    recent = RecentRecords(max_bytes=1_000_000)
    for offset in reversed(range(50)):
        offer(recent, offset, value=bytes(100_000))

    assert flagged(recent)[:8] == list(range(49, 41, -1)) and len(flagged(recent)) < 10


def test_a_huge_record_is_not_kept_and_outdates_only_its_own_answer():
    recent = RecentRecords(max_bytes=MAX_RECORD_BYTES)
    offer(recent, 0)
    offer(recent, 1, "grown")
    offer(recent, 2, "grown", value=bytes(MAX_RECORD_BYTES + 1))

    assert (flagged(recent), recent.get("grown")) == ([0], None)


def test_an_answer_beyond_the_horizon_is_not_listed_but_still_opens():
    recent = RecentRecords()
    offer(recent, 4)
    offer(recent, 5)

    assert flagged(recent, end=HORIZON + 5) == [5]
    assert recent.get("a4").offset == 4


def test_the_random_queue_favours_neither_flagged_nor_new_answers():
    recent = RecentRecords()
    for offset in range(1000):
        offer(recent, offset, flagged=offset % 4 == 0)

    sample = random_queue(recent.newest_first({0: 1000}))[:200]

    assert 32 < sum(record.flagged for record in sample) < 68
    assert 80 < sum(record.offset < 500 for record in sample) < 120
