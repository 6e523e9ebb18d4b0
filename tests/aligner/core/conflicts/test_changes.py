"""Model-written and model-labelled: a figure that the source has replaced."""

import pytest

from pincite import align_citations

RAISED = "The late fee has been increased from £25 to £40."


@pytest.mark.parametrize(
    ("claim", "source", "present"),
    [
        ("The late fee is £25.", RAISED, "£40"),
        ("The fee is $500.", "The fee, previously $500, is now $750.", "$750"),
        ("Each seat costs €30.", "Each seat costs €36 (formerly €30).", "€36"),
        ("The hearing is on 4 June.", "The hearing was moved from 4 June to 18 June.", "18 June"),
        ("The base rate is 5.25%.", "The committee cut the base rate from 5.25% to 5%.", "5%"),
        ("Churn fell to 6%.", "Churn fell from 6% to 4%.", "4%"),
        ("Gross margin in 2025 was 41%.", "Gross margin in 2025 was 44%, up from 41%.", "44%"),
    ],
)
def test_an_old_figure_given_as_current_is_flagged_with_the_new_one(claim, source, present):
    (span,) = align_citations(claim, [source])
    assert span.status != "supported"
    assert span.reasons[0].source_words == present


def test_it_is_no_accusation_since_the_change_may_not_apply():
    (span,) = align_citations("The late fee is £25.", [RAISED])
    assert span.finding in ("undecided", "not_found")


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The late fee is £40.", RAISED),
        ("The late fee was £25.", RAISED),
        ("The old late fee is £25.", RAISED),
        ("The late fee is up from £25.", RAISED),
        ("The late fee is £25.", "The late fee will be increased from £25 to £40 next year."),
        ("The late fee is £25.", "The late fee is being raised from £25 to £40."),
        ("The late fee is £25.", "The board proposed to increase the late fee from £25 to £40."),
        ("The late fee is £25.", "The late fee rises from £25 to £40 after 30 days."),
        ("The late fee is £25.", "The late fee was not increased from £25 to £40."),
        (
            "The late fee is £25.",
            "The late fee was raised from £25 to £40 in 2020. It went back to £25 in 2022.",
        ),
        ("The timeout is 30 seconds.", "Increase the timeout from 30 seconds to 120 seconds."),
        ("Prices start at $12.", "Prices range from $12 to $40."),
        ("The firm had 410 staff in 2023.", "The firm had 520 staff in 2024, up from 410 in 2023."),
        ("The firm was founded in 1998.", "Originally founded in 1998, the firm listed in 2006."),
    ],
)
def test_the_old_figure_in_its_own_time_and_the_new_one_are_supported(claim, source):
    (span,) = align_citations(claim, [source])
    assert span.status == "supported"
