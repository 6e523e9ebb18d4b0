import pytest

from pincite import align_citations

LICENCE = """4. Fees
4.1 The Licensee shall pay each invoice within twenty days.
4.2 The Licensor may raise the fees once in each calendar year.
5. Audit
5.1 The Licensor may inspect the usage logs on written notice."""


@pytest.mark.parametrize(
    "claim",
    [
        "Under clause 4.2, the Licensor may raise the fees once in each calendar year.",
        "Under clause 4, the Licensor may raise the fees once in each calendar year.",
        "The Licensor may inspect the usage logs on written notice (clause 5.1).",
        "Pursuant to Section 5.1 of the Agreement, the Licensor may inspect the usage logs on written notice.",
        "Under Section 5, the Licensor can inspect the usage logs on written notice.",
    ],
)
def test_the_clause_that_holds_a_claim_may_be_named(claim):
    (span,) = align_citations(claim, [LICENCE])
    assert span.status == "supported"


@pytest.mark.parametrize(
    ("claim", "ours", "theirs"),
    [
        (
            "Under clause 4.1, the Licensor may raise the fees once in each calendar year.",
            "clause 4.1",
            "4.2",
        ),
        ("Under clause 4, the Licensor may inspect the usage logs on written notice.", "clause 4", "5"),
    ],
)
def test_another_clause_of_the_source_is_contradicted(claim, ours, theirs):
    (span,) = align_citations(claim, [LICENCE])
    reason = span.reasons[0]
    assert (span.finding, reason.answer_words, reason.source_words) == ("contradicted", ours, theirs)
