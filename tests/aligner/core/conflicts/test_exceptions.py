"""Model-written and model-labelled: claims about a thing that the source excepts, and about the rest."""

import pytest

from pincite import align_citations

LAPTOPS = "All employees except interns receive a laptop."
MUSEUM = "The museum is open every day except Mondays."
PROTOCOL = "All member states, with the exception of Malta, ratified the protocol."
EXPORT = "All fields except passwords and tokens are exported."
ENTRY = "No person except the landlord may enter the flat."
ANIMALS = "No animals are allowed in the dining room except guide dogs."
LIABILITY = "The supplier is not liable for any loss except fraud."
ROAMING = "The subscription includes everything except roaming."
SHIPPING = "We ship to every European country except Norway and Iceland."
OFFICES = "Every regional sales office, except the Lisbon office, met its target."


def finding(claim, source):
    (span,) = align_citations(claim, [source])
    return span.finding


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Interns receive a laptop.", LAPTOPS),
        ("The museum is open on Mondays.", MUSEUM),
        ("Malta ratified the protocol.", PROTOCOL),
        ("Passwords are exported.", EXPORT),
        ("Tokens are exported.", EXPORT),
        ("The landlord may not enter the flat.", ENTRY),
        ("Guide dogs are not allowed in the dining room.", ANIMALS),
        ("The supplier is not liable for fraud.", LIABILITY),
        ("The subscription includes roaming.", ROAMING),
        ("We ship to Norway.", SHIPPING),
        ("The Lisbon office met its target.", OFFICES),
        ("The API accepts XML.", "The API accepts any format other than XML."),
        ("Boats are insured.", "All vehicles, save for boats, are insured."),
        ("The library is open on Sunday.", "The library is open daily except Sunday."),
    ],
)
def test_what_holds_for_the_rest_is_contradicted_of_the_excepted_thing(claim, source):
    assert finding(claim, source) == "contradicted"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Interns do not receive a laptop.", LAPTOPS),
        ("The museum is closed on Mondays.", MUSEUM),
        ("Malta did not ratify the protocol.", PROTOCOL),
        ("The landlord may enter the flat.", ENTRY),
        ("Guide dogs are allowed in the dining room.", ANIMALS),
        ("The supplier is liable for fraud.", LIABILITY),
        ("We do not ship to Iceland.", SHIPPING),
    ],
)
def test_its_opposite_is_backed(claim, source):
    assert finding(claim, source) == "backed"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Interns are employees.", LAPTOPS),
        ("The museum is open on Tuesdays.", MUSEUM),
        ("Malta is a member state.", PROTOCOL),
        ("We ship to Sweden.", SHIPPING),
        ("The subscription excludes roaming.", ROAMING),
        ("The Madrid office met its target.", OFFICES),
        ("The Lisbon office is a regional sales office.", OFFICES),
        ("Berlin has a branch.", "Every German city has a branch."),
        ("Ohio taxes groceries at 2%.", "All states except Ohio tax groceries at 5%."),
        ("The tenant pays for electricity.", "The landlord pays for all utilities except electricity."),
        ("The warranty covers the battery charger.", "The warranty covers all parts except the battery."),
        ("The company makes bicycles.", "Apart from bicycles, the company makes scooters."),
        ("The hotel has a pool.", "Apart from a pool, the hotel also has a gym for all guests."),
        ("The licence may be assigned with consent.", "The licence may not be assigned except with consent."),
        (
            "Ms Okafor voted against the merger.",
            "All directors voted for the merger except Ms Okafor, who voted against it.",
        ),
        (
            "The warranty covers the battery for one year.",
            "The warranty covers all parts except the battery for five years; the battery is covered for one year.",
        ),
    ],
)
def test_a_claim_that_the_exception_leaves_open_is_not_contradicted(claim, source):
    assert finding(claim, source) != "contradicted"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        (
            "The lease may be ended on 60 days' notice.",
            "The lease may not be ended except on 30 days' notice.",
        ),
        ("All Borel employees get a pass.", "All Tarn employees get a pass."),
    ],
)
def test_another_figure_or_name_is_still_contradicted(claim, source):
    assert finding(claim, source) == "contradicted"
