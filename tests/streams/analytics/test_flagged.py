import json

from pincite_streams.analytics import flagged
from pincite_streams.analytics.flagged import FlaggedAnswers, FlaggedRecord


def record(offset, answer_id=None, valid=False, unsupported=0, padding=0):
    event = {
        "answer_id": answer_id or f"a{offset}",
        "verification": {"valid": valid},
        "summary": {"partial": 0, "unsupported": unsupported},
        "spans": "x" * padding,
    }
    return FlaggedRecord(offset, 0, offset, json.dumps(event).encode())


def kept(records, end=flagged.HORIZON):
    answers = FlaggedAnswers()
    for each in records:
        answers.offer(each)
    return [each.offset for each in answers.newest_first({0: end})]


def test_only_flagged_answers_are_kept_and_each_once():
    records = [
        record(0, "twice"),
        record(1, valid=True),
        record(2, valid=True, unsupported=1),
        record(3, "twice"),
        FlaggedRecord(4, 0, 4, b"\xff not an event"),
    ]

    assert kept(records) == [3, 2]


def test_the_newest_stay_whatever_order_they_come_in():
    assert kept(record(n) for n in reversed(range(200))) == list(range(199, 149, -1))


def test_large_answers_are_bounded_in_bytes_and_a_huge_one_displaces_nothing():
    records = [record(n, padding=500_000) for n in range(20)] + [record(20, padding=flagged.MAX_BYTES)]

    assert kept(records) == list(range(19, 11, -1))


def test_answers_beyond_the_horizon_are_dropped():
    assert kept([record(4), record(5)], end=flagged.HORIZON + 5) == [5]
