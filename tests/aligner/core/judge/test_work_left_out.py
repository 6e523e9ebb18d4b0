"""What is left out for speed must cost no finding."""

import pytest

from pincite import Citer, PreparedCorpus, align_citations
from pincite.api.explaining import explain
from pincite_schemas import convert_answer

SOURCE = (
    "The harbour authority inspects the northern cranes and the visible cables before every winter season."
)
# Long enough for the words of its sentences to count as frequent.
FILLER = " ".join(f"The depot ships steel crates to yard {number} by rail." for number in range(100, 400))


def steps_of(answer, source):
    event = convert_answer({"answer_id": "a", "answer": answer, "sources": [{"id": "s", "text": source}]})
    (explanation,) = explain(Citer(), event)
    return explanation.steps


def test_a_loose_paraphrase_is_cited_but_not_compared():
    steps = steps_of(
        "The harbour authority examines northern cranes plus rusty chains, reporters wrote.", SOURCE
    )
    assert [step.split()[0] for step in steps] == ["passage", "no"]


@pytest.mark.parametrize(
    "changed",
    [
        "The harbour authority does not inspect the northern cranes and the visible cables, reporters wrote gloomily.",
        "The harbour authority inspects the northern cranes and the invisible cables before every winter season, "
        "reporters wrote gloomily.",
    ],
)
def test_a_change_is_found_among_words_that_no_source_has(changed):
    (span,) = align_citations(changed, [SOURCE])
    assert span.finding == "contradicted"


@pytest.mark.parametrize(
    ("days", "finding"),
    [(12, "backed"), (21, "contradicted")],
)
def test_frequent_words_are_still_read_where_the_rare_ones_are(days, finding):
    claim = "The depot ships steel crates to Tromsø harbour aboard chartered barges within {} days."
    (span,) = align_citations(claim.format(days), [f"{FILLER} {claim.format(12)}"])
    assert (span.finding, span.citations[0].evidence) == (finding, claim.format(12))
    assert "words_not_found" not in [reason.code for reason in span.reasons]


def test_a_claim_of_frequent_words_alone_is_found_far_down_a_source():
    claim = "The depot ships steel crates to yard 399 by rail."
    (span,) = align_citations(claim, [FILLER])
    assert (span.status, span.citations[0].evidence) == ("supported", claim)


def test_one_answers_reading_of_a_prepared_corpus_does_not_reach_the_next():
    sources = [
        "Each sub-\nlease needs the consent of the agent.",
        "(in thousands)\n\n| Item | 2025 |\n|---|---|\n| Sales | 48,200 |",
    ]
    answers = [
        "Each sublease needs the consent of the agent. Sales were $48.2 million in 2025.",
        "Each lease needs the consent of the agent. Sales were 48,200 thousand in 2025.",
        "Sales in 2025 were 48,200.",
    ]
    corpus = PreparedCorpus(sources)
    assert [align_citations(each, corpus) for each in answers] == [
        align_citations(each, sources) for each in answers
    ]
