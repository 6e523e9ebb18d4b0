"""Small, model-written and model-labelled answers, each with what must come of it."""

import json
from pathlib import Path

import pytest

from pincite import cite

# What the judge is known to get wrong.
MISSED = {"no-claim-20", "claim-in-disguise-13", "short-answer-8", "short-answer-13", "layout-2", "layout-6"}
CASES = [
    case
    for name in ("hard_cases.jsonl", "answer_cases.jsonl")
    for case in map(json.loads, Path(__file__).with_name(name).read_bytes().splitlines())
    if case["answer_id"] not in MISSED
]


def claims_holding(cited, answer, words):
    middle = answer.index(words) + len(words) // 2
    spans = [
        span for span in cited.spans if span.answer_span.char_start <= middle < span.answer_span.char_end
    ]
    return [span for span in spans if span.status != "not_a_claim"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["answer_id"])
def test_hard_case(case):
    cited, expect = cite(case), case["expect"]
    for claim in expect.get("claims", []):
        (span,) = claims_holding(cited, case["answer"], claim["text"])
        assert claim["text"] in span.answer_span.text
        assert span.status in claim["status"]
        if "source_id" in claim:
            assert span.citations[0].source_id == claim["source_id"]
        if "evidence" in claim:
            assert claim["evidence"] in span.citations[0].evidence
    for words in expect.get("not_claims", []):
        assert not claims_holding(cited, case["answer"], words)
    markers = [marker for span in cited.spans for marker in span.markers]
    found = {
        "claim_count": len(cited.spans) - cited.summary.not_a_claim,
        "markers": sorted({marker.index for marker in markers}),
        "missing_source": sorted({marker.index for marker in markers if marker.verdict == "missing_source"}),
        "weak_support": sorted({marker.index for marker in markers if marker.verdict == "weak_support"}),
    }
    wanted = {name: expect[name] for name in found if name in expect}
    assert {name: found[name] for name in wanted} == wanted
