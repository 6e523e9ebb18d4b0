import tomllib
from pathlib import Path

import pytest

from pincite import Citer
from pincite_schemas import convert_answer

CASES = tomllib.loads(Path(__file__).with_name("record_cases.toml").read_text(encoding="utf-8"))
CITER = Citer()


def judged(answer, source):
    event = convert_answer({"answer_id": "a", "answer": answer, "sources": [{"id": "s", "text": source}]})
    [span] = CITER.cite(event).spans
    for citation in span.citations:
        assert source[citation.char_start : citation.char_end] == citation.evidence
    for reason in span.reasons:
        assert (reason.source_words or "") in source
    return span


@pytest.mark.parametrize("name", CASES)
def test_right_sentences_pass_and_wrong_ones_do_not(name):
    case = CASES[name]
    passed = [
        each for each in case["right"] + case["wrong"] if judged(each, case["source"]).status == "supported"
    ]
    assert passed == case["right"]


@pytest.mark.parametrize(
    ("name", "answer", "reason"),
    [
        ("sql_box", "Iberia had 37 refunds.", ("number_mismatch", "37", "64")),
        ("json_ticket", "The SLA was breached.", ("negation_mismatch", "breached", 'slaBreached": false')),
        (
            "json_ticket",
            "It was created on 6 March 2025.",
            ("date_mismatch", "6 March 2025", "2025-06-03T14:05:00Z"),
        ),
        ("other_figure", "The pet deposit is $3,000.", ("number_mismatch", "$3,000", "$400")),
        (
            "other_figure",
            "The two deposits total $3,800.",
            ("derived_figure", "$3,800", "$3,000 and a pet deposit of $400"),
        ),
    ],
)
def test_a_contradiction_quotes_both_sides(name, answer, reason):
    span = judged(answer, CASES[name]["source"])
    assert span.finding == "contradicted"
    assert [(each.code, each.answer_words, each.source_words) for each in span.reasons] == [reason]
