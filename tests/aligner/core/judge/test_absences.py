import pytest

from pincite import align_citations
from pincite_schemas import Source

SOURCES = [
    Source(
        id="lease",
        text="The tenant pays a late fee. Either side may inspect the boiler on ten days' notice. The deposit is $900.",
    ),
    Source(id="rules", text="Pets are welcome. Bicycles go in the cellar. The oven has a two-year warranty."),
]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("The documents do not mention pets.", "Pets"),
        ("The sources do not mention parking or pets.", "Pets"),
        ("There is no information about a late fee in the sources.", "late fee"),
        ("I could not find the amount of the deposit.", "deposit is $900"),
        (
            "The lease does not specify a notice period for inspecting the boiler.",
            "inspect the boiler on ten days' notice",
        ),
        ("The length of the warranty is not stated in the provided documents.", "year warranty"),
        ("The deposit is $900, but the sources say nothing about bicycles.", "Bicycles"),
    ],
)
def test_what_the_sources_do_have_is_shown(answer, words):
    (span,) = align_citations(answer, SOURCES)
    assert (span.status, span.finding) == ("unsupported", "contradicted")
    assert [(reason.code, reason.source_words) for reason in span.reasons] == [("stated_in_sources", words)]
    assert words in span.citations[0].evidence


@pytest.mark.parametrize(
    "answer",
    [
        "The documents do not mention parking.",
        "The documents do not specify the late fee.",
        "The sources do not say how much the warranty costs.",
        "The sources do not mention a deposit for pets.",
        "The sources do not mention pet or parking fees.",
        "The sources do not explain why pets are welcome.",
        "The sources give no further details about the deposit.",
        "The lease does not mention pets.",
        "The handbook doesn't say whether lunch is provided.",
        "Passage 1 does not mention bicycles.",
    ],
)
def test_a_true_statement_of_absence_is_not_flagged(answer):
    (span,) = align_citations(answer, SOURCES)
    assert (span.status, span.markers) == ("not_a_claim", [])
