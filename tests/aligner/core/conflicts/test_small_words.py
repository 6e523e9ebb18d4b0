"""Model-written and model-labelled: a copied sentence that leaves out, or changes, the one word that limits it."""

import pytest

from pincite import align_citations

LEASE = "The lease applies to the house and the garden, but not to the garage."
APPEAL = "The tribunal allowed the appeal in part and remitted the case."
REFUNDS = "Refunds are available only for faulty goods."


@pytest.mark.parametrize(
    ("claim", "source", "code"),
    [
        ("The lease applies to the garage.", LEASE, "negation_mismatch"),
        (
            "The drug reduced mortality.",
            "The drug did not significantly reduce mortality.",
            "negation_mismatch",
        ),
        ("The buyer has the right to a jury.", "The buyer waives the right to a jury.", "negation_mismatch"),
        ("The court has jurisdiction.", "The court lacks jurisdiction.", "negation_mismatch"),
        (
            "The attacker accessed the database.",
            "The attacker attempted to access the database.",
            "not_asserted",
        ),
        ("The bank collapsed in 2009.", "The bank almost collapsed in 2009.", "not_asserted"),
        ("The company is profitable.", "The company has yet to become profitable.", "not_asserted"),
        (
            "The delay cost the firm $2 million.",
            "The delay could have cost the firm $2 million.",
            "not_asserted",
        ),
        ("The tribunal allowed the appeal.", APPEAL, "condition_dropped"),
        ("Refunds are available.", REFUNDS, "condition_dropped"),
        (
            "The permit expires after 12 months.",
            "The permit expires after 12 months or on completion, whichever is earlier.",
            "condition_dropped",
        ),
        ("The form must be signed or dated.", "The form must be signed and dated.", "opposite_word"),
        (
            "The customer must give notice and pay a fee.",
            "The customer must give notice or pay a fee.",
            "opposite_word",
        ),
    ],
)
def test_it_is_flagged_with_its_reason(claim, source, code):
    (span,) = align_citations(claim, [source])
    assert span.status != "supported"
    assert span.reasons[0].code == code


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The lease applies to the garden.", LEASE),
        ("The tribunal partly allowed the appeal.", APPEAL),
        ("The licensee may assign the licence.", "The licensee may assign the licence in whole or in part."),
        ("The rules are set out.", "The rules are set out in Part 4."),
        ("Faulty goods can be refunded.", REFUNDS),
        ("The company sells laptops.", "The company sells laptops not only in Europe but worldwide."),
        ("The buyer waived its right to cancel.", "The buyer waives the right to cancel."),
        ("Users should restart the router.", "Users should try to restart the router."),
        ("The plant employs 500 people.", "The plant employs almost 500 people."),
        ("Staff must report loss and theft.", "Staff must report any loss or theft."),
        ("The vendor must fix bugs and defects.", "The vendor must fix bugs or defects."),
        ("The data is encrypted.", "The data is encrypted and kept only for 30 days."),
        ("Cookies are used.", "Cookies are used only for analytics."),
        (
            "Fines can reach €20 million.",
            "Fines can reach €20 million or 4% of turnover, whichever is higher.",
        ),
        ("The fee is the greater of $50 or 5%.", "The fee is $50 or 5%, whichever is greater."),
        ("You can pay by card and cheque.", "You can pay by card or cheque."),
    ],
)
def test_the_same_words_elsewhere_limit_nothing(claim, source):
    (span,) = align_citations(claim, [source])
    assert span.status == "supported"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The buyer had a right to cancel.", "The buyer waived its right to cancel."),
        ("The landlord may withhold consent.", "The landlord may not unreasonably withhold consent."),
        ("The vendor must repair and replace the part.", "The vendor must repair or replace the part."),
    ],
)
def test_a_claim_that_may_still_be_true_is_not_accused(claim, source):
    (span,) = align_citations(claim, [source])
    assert span.finding != "contradicted"
