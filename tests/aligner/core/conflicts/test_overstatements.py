"""What a claim leaves out or misattributes, with the words that each reason quotes."""

import pytest

from pincite import Citer, align_citations
from pincite_schemas import convert_answer

REFUND = "Members may cancel a booking for a full refund, provided that the venue has not been decorated."
SUIT = "The liquidator alleges that the directors emptied the pension fund."
LEASE = (
    'Made between Elm Yard Ltd (the "Landlord") and Pico Bikes, a Dutch company (the "Tenant"). '
    "The Landlord shall service the lift. The Tenant shall clean the windows."
)
DUTY = "The Hirer shall return the van in a clean and roadworthy condition."


@pytest.mark.parametrize(
    ("claim", "source", "code", "source_words"),
    [
        (
            "Members may cancel a booking for a full refund.",
            REFUND,
            "condition_dropped",
            "provided that the venue has not been decorated",
        ),
        (
            "The agent shall sell the house by June.",
            "The agent shall use best efforts to sell the house by June.",
            "condition_dropped",
            "efforts to",
        ),
        (
            "The grant pays 70% of the cost.",
            "The grant pays up to 70% of the cost.",
            "condition_dropped",
            "up to 70",
        ),
        ("The directors emptied the pension fund.", SUIT, "not_asserted", "alleges"),
        (
            "The mine will close in 2030.",
            "The mine is expected to close in 2030.",
            "not_asserted",
            "expected to close",
        ),
        (
            'The van must be returned in a "clean and undamaged condition".',
            DUTY,
            "misquote",
            "clean and roadworthy condition",
        ),
    ],
)
def test_an_overstatement_is_partial_and_not_found(claim, source, code, source_words):
    (span,) = align_citations(claim, [source])
    assert (span.status, span.finding) == ("partial", "not_found")
    assert [(reason.code, reason.source_words) for reason in span.reasons] == [(code, source_words)]


@pytest.mark.parametrize(
    ("question", "answer", "source"),
    [
        (
            None,
            "Members may cancel a booking for a full refund. The venue must not be decorated yet.",
            REFUND,
        ),
        (
            "The venue is not decorated. Can I cancel?",
            "Members may cancel a booking for a full refund.",
            REFUND,
        ),
        (None, "If you act early:\n- Members may cancel a booking for a full refund.", REFUND),
        (None, "The claims are:\n- The directors emptied the pension fund.", SUIT),
        ("What is alleged?", "The directors emptied the pension fund.", SUIT),
        (None, "The Tenant may use the yard.", "Subject to clause 4, the Tenant may use the yard."),
        (None, "The Tenant may use the yard.", "The Tenant may use the yard even if it is wet."),
        (None, 'The Hirer must "return the van in a ... roadworthy condition".', DUTY),
    ],
)
def test_what_the_answer_or_question_says_elsewhere_is_not_dropped(question, answer, source):
    record = {
        "answer_id": "a",
        "question": question,
        "answer": answer,
        "sources": [{"id": "s", "text": source}],
    }
    spans = Citer().cite(convert_answer(record)).spans
    codes = {reason.code for span in spans for reason in span.reasons}
    assert not codes & {"condition_dropped", "not_asserted", "misquote"}


def test_a_passage_without_the_condition_settles_it():
    claim = "Members may cancel a booking for a full refund."
    assert align_citations(claim, [REFUND, claim])[0].status == "supported"


@pytest.mark.parametrize(
    "claim",
    [
        "Elm Yard services the lift.",
        "Pico Bikes must clean the windows.",
        "The lift is serviced by Elm Yard.",
    ],
)
def test_a_name_stands_for_its_defined_term(claim):
    assert align_citations(claim, [LEASE])[0].status == "supported"


@pytest.mark.parametrize(
    ("claim", "ours", "theirs"),
    [
        ("Pico Bikes has to service the lift.", "Pico Bikes", "Landlord"),
        ("The windows are cleaned by the Landlord.", "Landlord", "Tenant"),
        ("Each party shall clean the windows.", "Each party", "Tenant"),
    ],
)
def test_the_wrong_party_is_contradicted(claim, ours, theirs):
    (span,) = align_citations(claim, [LEASE])
    assert span.finding == "contradicted"
    assert [(reason.answer_words, reason.source_words) for reason in span.reasons] == [(ours, theirs)]


def test_another_word_may_be_a_synonym_and_so_is_no_contradiction():
    (span,) = align_citations("The inspection was meticulous.", ["The inspection was painstaking."])
    assert span.finding == "undecided"
