import pytest

from pincite import align_citations

SOURCES = ["The pool opens at seven.", "The fee is $40."]


def claims(answer):
    return [
        span.answer_span.text for span in align_citations(answer, SOURCES) if span.status != "not_a_claim"
    ]


@pytest.mark.parametrize(
    "reasoning",
    [
        "<think>Perhaps nine.\n\nOr ten.</think>",
        "<think>\nThey want the hours.\n\n",
        "<think>",
        '<details type="reasoning" done="true">\n<summary>3 seconds</summary>\n> Perhaps nine.\n</details>\n',
        "<details>\n<summary>Thinking</summary>\nPerhaps nine.\n</details>\n",
        "<details><summary>Opening hours</summary>\n\n",
    ],
)
def test_reasoning_is_set_aside_and_the_answer_after_it_is_not(reasoning):
    assert claims(f"{reasoning}The pool opens at ten.") == ["The pool opens at ten."]


def test_open_reasoning_runs_to_a_labelled_answer():
    assert claims("<think>Nine.\n\nOr eight.\n\nAnswer: It opens at ten.") == ["Answer: It opens at ten."]


@pytest.mark.parametrize(
    "ending",
    [
        "[1] Pool rules",
        "[1] Pool Rules and Opening Hours, page 4.",
        "[1] rules.pdf\n[2] https://example.com/fees",
        "Quellen:\n- Badeordnung",
        "## What you must know",
        "**Fees for 2031**\n```\n40\n```",
    ],
)
def test_references_and_headings_are_no_claims(ending):
    assert claims(f"The pool opens at seven.\n\n{ending}") == ["The pool opens at seven."]


@pytest.mark.parametrize(
    "ending",
    [
        "[2] The fee is $90",
        "[2] The fee rises to $90",
        "[2] Members pay nothing.",
        "Sources:\n- rules.pdf\n\nThe fee is $90",
        "## The fee is $90",
        "The fee is $90\n---",
        "**The fee is waived**\n```\n0\n```",
    ],
)
def test_a_statement_in_their_place_is_graded(ending):
    assert len(claims(f"The pool opens at seven.\n\n{ending}")) == 2
