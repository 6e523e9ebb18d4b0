import json

import pytest

from pincite_schemas import InvalidEventError, Limits, Origin, ReviewEvent, decode
from pincite_streams.kafka.reader import StoredRecord
from pincite_streams.reviews.labels import LabelJoin
from tests.support.analytics import review_event, send
from tests.support.processes import kafka_flags, run_pincite

ANSWER = {
    "answer_id": "a1",
    "answer": "The fee is 5 euros. It is due in May.",
    "sources": [{"id": "terms", "text": "The fee is 8 euros. It is due in May."}],
}
FEE, DUE = (0, 19), (20, 37)
DAY = 86_400_000


def joined(reviews, answers, random_only=False):
    """Both are given by the times of their records."""
    warnings = []
    join = LabelJoin(Limits(), warnings.append)

    def records(values):
        for time, value in values.items():
            yield StoredRecord(Origin("t", 0, time), None, json.dumps(value).encode(), {}, time)

    for record in records(reviews):
        join.add_review(record)
    if random_only:
        join.keep_random_sample()
    for record in records(answers):
        join.add_answer(record)
    return list(join.labelled_answers()), warnings


def statuses(answer):
    return [label["status"] for label in answer["labels"]]


@pytest.mark.parametrize(
    "reviews",
    [
        {5: review_event("e1", FEE, "supported"), 6: review_event("e2", FEE, "unsupported")},
        {6: review_event("e2", FEE, "unsupported"), 5: review_event("e1", FEE, "supported")},
        {
            5: review_event("e2", FEE, "unsupported", timestamp="2026-01-02T09:00:00Z"),
            6: review_event("e1", FEE, "supported", timestamp="2026-01-02T10:30:00+02:00"),
        },
        {
            5: review_event("e1", FEE, "supported"),
            6: review_event("e2", FEE, "unsupported"),
            7: review_event("e1", FEE, "supported"),
        },
    ],
    ids=["in order", "from two partitions", "by their own times", "with a late retry"],
)
def test_the_later_review_wins(reviews):
    [answer], warnings = joined(reviews, {1: ANSWER})

    assert (answer["labels"], warnings) == ([{"char_start": 0, "char_end": 19, "status": "unsupported"}], [])


def test_a_review_stays_with_the_text_that_it_was_made_on():
    corrected = {**ANSWER, "answer": ANSWER["answer"].replace("5", "8")}
    reviews = {
        2: review_event("e1", FEE, "unsupported"),
        4: review_event("e2", DUE, "supported"),
        6: review_event("e3", FEE, "supported"),
    }

    (first, second), _ = joined(reviews, {1: ANSWER, 3: ANSWER, 5: corrected})

    assert (first["answer"], statuses(first)) == (ANSWER["answer"], ["unsupported", "supported"])
    assert (second["answer"], statuses(second)) == (corrected["answer"], ["supported"])


@pytest.mark.parametrize("answers", [{}, {DAY: ANSWER}], ids=["gone", "only a later text is left"])
def test_an_expired_answer_is_named(answers):
    exported, [warning] = joined({2: review_event("e1", FEE, "supported")}, answers)

    assert exported == [] and "a1 has expired" in warning


def test_bad_records_are_named_and_the_rest_go_on():
    reviews = {
        2: "rubbish",
        3: review_event("long", (30, 38), "supported"),
        4: review_event("e", DUE, "supported"),
    }

    [answer], warnings = joined(reviews, {0: [], 1: ANSWER})

    assert statuses(answer) == ["supported"]
    assert "offset 2" in warnings[0] and "30:38 lies outside" in warnings[1]


def test_the_random_sample_holds_whole_answers_in_any_spelling():
    reviews = {
        3: review_event("e1", FEE, "unsupported"),
        4: review_event("e2", FEE, "unsupported", answer_id=7),
        5: review_event("e3", DUE, "supported", answer_id=7, sampled=True),
    }
    camel = {"answerId": 7, "answer": ANSWER["answer"], "sources": []}

    [answer], _ = joined(reviews, {1: ANSWER, 2: camel}, random_only=True)

    assert (answer["answer_id"], statuses(answer)) == ("7", ["unsupported", "supported"])


@pytest.mark.parametrize(
    ("change", "field_path"),
    [
        ({"status": "partial"}, "status"),
        ({"char_start": -1}, "char_start"),
        ({"char_start": 19}, "char_end"),
        ({"answer_id": None}, "answer_id"),
        ({"timestamp": "soon"}, "timestamp"),
    ],
)
def test_a_bad_review_names_its_field(change, field_path):
    with pytest.raises(InvalidEventError) as refusal:
        decode(json.dumps(review_event("e", FEE, "supported") | change), ReviewEvent)

    assert refusal.value.field_path == field_path


@pytest.mark.kafka
def test_the_export_is_read_by_eval(kafka, topics, tmp_path):
    send(kafka, topics.answers, [ANSWER, b"\xff", {**ANSWER, "answer_id": "unreviewed"}])
    reviews = [
        review_event("e1", FEE, "unsupported", comment="It is 8."),
        review_event("e2", DUE, "supported"),
        review_event("e3", FEE, "supported", answer_id="gone"),
    ]
    send(kafka, topics.reviews, reviews)
    labels = tmp_path / "labels.jsonl"

    exported = run_pincite("export-labels", "-o", labels, *kafka_flags(kafka))

    assert exported.returncode == 0 and "gone has expired" in exported.stderr
    answer = json.loads(labels.read_text())
    assert (statuses(answer), answer["labels"][0]["comment"]) == (["unsupported", "supported"], "It is 8.")
    scored = run_pincite("eval", labels, "--json")
    assert scored.returncode == 0 and json.loads(scored.stdout)["answers"] == 1
