"""Model-written and model-labelled: clauses that stand side by side, and statements turned round."""

import pytest

from pincite import align_citations

RULING = (
    "The tribunal upheld the complaint of unfair dismissal and rejected the complaint of age discrimination."
)
ORDERS = "Domestic orders ship free of charge and international orders incur a flat fee."
LOGS = "Audit logs are retained for 13 months; application logs are retained for 45 days."
SALES = "Sales in France were higher than in Spain."


@pytest.mark.parametrize(
    ("claim", "source", "ours", "theirs"),
    [
        (
            "The tribunal upheld the complaint of age discrimination.",
            RULING,
            "age discrimination",
            "unfair dismissal",
        ),
        ("Domestic orders incur a flat fee.", ORDERS, "Domestic", "international"),
        (
            "Audit logs are retained for 45 days and application logs for 13 months.",
            LOGS,
            "45 days",
            "13 months",
        ),
        (
            "The v1 endpoint has been removed.",
            "The v1 endpoint will be removed in May.",
            "removed",
            "will be removed",
        ),
        ("Sales in France were lower than in Spain.", SALES, "lower", "higher"),
    ],
)
def test_what_is_said_of_one_is_not_said_of_the_other(claim, source, ours, theirs):
    (span,) = align_citations(claim, [source])
    assert span.status != "supported"
    assert (span.reasons[0].answer_words, span.reasons[0].source_words) == (ours, theirs)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The tribunal rejected the complaint of age discrimination.", RULING),
        ("International orders incur a flat fee.", ORDERS),
        (
            "The Tenant pays the electricity charges.",
            "The Tenant pays the water charges and the monthly electricity charges.",
        ),
        (
            "The plan includes phone support.",
            "The plan includes email support and also offers phone support.",
        ),
        ("Sales in Spain were lower than in France.", SALES),
        ("The Buyer buys the shares from the Seller.", "The Seller sells the shares to the Buyer."),
        ("The Customer is entitled to a refund from the Supplier.", "The Supplier must refund the Customer."),
        (
            "Liability for fraud is not limited by this Agreement.",
            "Nothing in this Agreement limits liability for fraud.",
        ),
        ("She may hold up to 3% of the shares.", "Nothing prevents her from holding up to 3% of the shares."),
        (
            "The limit rose by 400 requests per minute.",
            "The limit rose from 600 to 1,000 requests per minute.",
        ),
        ("The rent is £12,000 per quarter.", "The annual rent is £48,000, payable quarterly."),
        ("Revenue was unchanged.", "Revenue did not change."),
        ("**Limit:** £25,000 per claim.", "We cover escape of water, up to £25,000 per claim."),
    ],
)
def test_the_same_in_another_order_passes(claim, source):
    (span,) = align_citations(claim, [source])
    assert span.status == "supported"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Overtime is unpaid unless it was approved.", "Overtime is paid only if it was approved."),
        ("Only unopened items can be returned.", "Opened items cannot be returned."),
        ("Cats are allowed in the building.", "Dogs are not allowed in the building."),
        ("Acme is not liable for the delay.", "Borel is liable for the delay."),
        (
            "Serious events occurred in 3.8% of the second group.",
            "Serious events occurred in 4.2% and 3.8%, respectively.",
        ),
        ("You cannot cancel after dispatch.", "You can cancel only before dispatch."),
    ],
)
def test_what_may_be_true_as_well_is_not_contradicted(claim, source):
    (span,) = align_citations(claim, [source])
    assert span.finding != "contradicted"
