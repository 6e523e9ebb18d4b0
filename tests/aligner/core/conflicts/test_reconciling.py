"""Model-written and model-labelled: for each source, a true claim with two differences and a false one with one."""

import pytest

from pincite import align_citations


def finding(claim, source):
    (span,) = align_citations(claim, [source])
    return span.finding


@pytest.mark.parametrize(
    ("source", "true_claim", "false_claim"),
    [
        ("Most customers did not complain.", "Few customers complained.", "Most customers did complain."),
        (
            "Cover continues if premiums are paid.",
            "Cover does not continue if premiums are unpaid.",
            "Cover does not continue if premiums are paid.",
        ),
        (
            "Applicants over 21 are accepted.",
            "Applicants under 21 are not accepted.",
            "Applicants over 21 are not accepted.",
        ),
        (
            "The discount is available to existing customers only.",
            "The discount is not available to new customers.",
            "The discount is not available to existing customers.",
        ),
        (
            "It is mandatory to wear a helmet.",
            "It is not optional to wear a helmet.",
            "It is optional to wear a helmet.",
        ),
        (
            "Costs were higher in 2023 than in 2022.",
            "Costs were lower in 2022 than in 2023.",
            "Costs were lower in 2023 than in 2022.",
        ),
        (
            "The witness will be unable, for medical reasons, to testify.",
            "The witness will be unable to testify.",
            "The witness will be able to testify.",
        ),
        (
            "The court rejected the argument that the claim is time-barred.",
            "The claim is not time-barred.",
            "The court accepted the argument that the claim is time-barred.",
        ),
        (
            "70% of the votes were in favour.",
            "30% of the votes were against.",
            "30% of the votes were in favour.",
        ),
        (
            "Late payments bear interest at 1.5% per month.",
            "Late payments bear interest at 18% a year.",
            "Late payments bear interest at 12% a year.",
        ),
        (
            "4. Lubricate the chain every two weeks with a light oil.",
            "Grease the chain every two weeks with a light oil.",
            "Lubricate the chain every six weeks with a light oil.",
        ),
        (
            "The court fined the firm over the spill that closed three beaches.",
            "The court fined the firm over the spill in 2016.",
            "The court fined the firm over the spill that closed nine beaches.",
        ),
        (
            "SSO is available only on the Enterprise plan.",
            "SSO is not available on the Team plan.",
            "SSO is available only on the Team plan.",
        ),
        ("Two seats cost $60.", "The price is $30 per seat.", "Two seats cost $30."),
        ("You need more than 3 members.", "You need at least 4 members.", "You need more than 4 members."),
        (
            "The outage lasted from 09:00 to 11:00.",
            "The outage lasted two hours.",
            "The outage lasted from 09:00 to 13:00.",
        ),
        (
            "The firm had made one acquisition before.",
            "It was the firm's second acquisition.",
            "The firm had made four acquisitions before.",
        ),
        ("The call is at 12 pm ET.", "The call is at 9 am PT.", "The call is at 9 am ET."),
        ("The fund returned -4%.", "The fund lost 4%.", "The fund returned 4%."),
        (
            "Mortality was higher in smokers than in those without the habit (p < 0.01).",
            "Mortality was higher in smokers (p < 0.01).",
            "Mortality was higher in smokers (p > 0.01).",
        ),
        (
            "Members may attend and may vote, but may not speak.",
            "Members may vote.",
            "Members may speak.",
        ),
    ],
)
def test_only_the_false_claim_is_contradicted(source, true_claim, false_claim):
    assert finding(true_claim, source) != "contradicted"
    assert finding(false_claim, source) == "contradicted"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The limit is 3 months.", "The limit is 30 days."),
        ("The fee is $50.", "The fee is 5%."),
        ("It was the third breach.", "It was the second breach."),
        ("The base rate fell to 4%.", "The base rate rose to 6%."),
        ("She is a 44-year-old teacher.", "She is a 43-year-old teacher."),
        ("He pleaded innocent to failing to stop.", "He pleaded guilty to failing to stop."),
        (
            "The deposit is not refundable if the buyer does not complete.",
            "The deposit is refundable if the buyer does not complete.",
        ),
        (
            "The seller must not notify the buyer if it fails to ship.",
            "The seller must notify the buyer if it fails to ship.",
        ),
    ],
)
def test_what_both_sides_share_cancels_nothing(claim, source):
    assert finding(claim, source) == "contradicted"
