"""Model-written and model-labelled: claims that have all their words in the source, rightly or wrongly put together."""

import random

import pytest

from pincite import align_citations, cite

DOSES = "The recommended daily dose is 400 mg for adults, 200 mg for children and 50 mg for infants."
NOTICE = "The notice period is 30 days for staff and 60 days for managers."
MARGINS = "Margins were 12% in 2023 and 15% in 2024."
OFFICES = "The Berlin office has 25 employees. The Madrid office has 40 employees."
PLANS = "| Plan | Users | Price |\n|---|---|---|\n| Basic | 5 | $10 |\n| Pro | 20 | $25 |"

WRONG = {
    "unit_mismatch": [
        ("The API allows 100 requests per second.", "The API allows 100 requests per minute."),
    ],
    "number_mismatch": [
        ("The recommended daily dose is 200 mg for infants.", DOSES),
        ("For children, the recommended daily dose is 400 mg.", DOSES),
        ("The notice period is 30 days for managers.", NOTICE),
        ("Margins were 12% in 2024.", MARGINS),
        ("Berlin has 40 employees and Madrid has 25.", OFFICES),
        ("Adults take 200 mg and children take 400 mg.", "Adults take 400 mg. Children take 200 mg."),
        ("The trial enrolled more than 500 patients.", "The trial enrolled 488 patients."),
        ("Notice must be at least 30 days.", "Notice must be at least 31 days."),
        ("Sales rose to 5 million.", "Sales rose by 5 million."),
    ],
    "opposite_word": [
        ("The buyer pays the freight.", "The seller pays the freight. The buyer pays the duties."),
        ("The lift carries more than 8 people.", "The lift carries up to 8 people."),
        ("The loan must be at least $5,000.", "The loan must not exceed $5,000."),
        ("Refunds are available after 30 days.", "Refunds are available within 30 days of purchase."),
        ("The dose is 5 mg once daily.", "The dose is 5 mg twice daily."),
        ("Sales rose by 5%.", "Sales were down 5%."),
    ],
    "word_substituted": [
        ("Halden supplies the turbines.", "Orlo supplies the turbines. Halden supplies the cables."),
        ("Ann Lund is the president of Orlo.", "Ann Lund is the former president of Orlo."),
    ],
    "negation_mismatch": [
        ("The drug reduced mortality.", "There was no evidence that the drug reduced mortality."),
        ("The defendant stole the car.", "The defendant denied that he stole the car."),
        ("The policy applies to contractors.", "The policy applies to all staff except contractors."),
        ("The tenant may sublet without consent.", "The tenant may not sublet without consent."),
        ("The tenant may sublet the flat.", "The tenant may not sublet the flat without consent."),
        ("The kiln burns coal.", "The kiln burns gas instead of coal."),
    ],
    "not_asserted": [
        ("The exemption applies.", "Judge Ames, dissenting, would have held that the exemption applies."),
        ("The merger was completed in March.", "The merger is expected to be completed in March."),
        ("The bank bought Orlo for $2 billion.", "The bank intends to buy Orlo for $2 billion."),
        ("The bank approved the loan.", "It is unclear whether the bank approved the loan."),
        (
            "Orlo breached the supply contract.",
            "The complaint alleges that Orlo breached the supply contract.",
        ),
        ("The drug cures asthma.", "The drug may cure asthma."),
    ],
}
RIGHT = [
    ("The recommended daily dose is 50 mg for infants.", DOSES),
    ("For children, the recommended daily dose is 200 mg.", DOSES),
    ("The notice period is 60 days for managers.", NOTICE),
    ("Margins were 15% in 2024.", MARGINS),
    ("Madrid has 40 employees and Berlin has 25.", OFFICES),
    ("The Pro plan's price is $25.", PLANS),
    ("Ann and Ben signed the lease.", "Ann signed the lease. Ben signed the lease."),
    ("Halden supplies the turbines.", "Halden supplies the cables. The firm supplies the turbines."),
    ("The trial enrolled more than 100 patients.", "The trial enrolled 140 patients."),
    ("Passwords must be at least 12 characters long.", "Passwords must be no fewer than 12 characters long."),
    ("Half of the respondents agreed.", "50% of the respondents agreed."),
    ("The lease runs for a year.", "The lease runs for 12 months."),
    ("Revenue rose 4% in the third quarter of 2024.", "Revenue rose 4% in Q3 2024."),
    ("The CEO resigned in May.", "The chief executive officer resigned in May."),
    ("The World Health Organization issued the guidance.", "The WHO issued the guidance."),
    ("The NDA lasts five years.", "This Non-Disclosure Agreement lasts five years."),
    ("The company will open a plant in Ohio.", "The company plans to open a plant in Ohio."),
    ("Orlo allegedly breached the contract.", "The complaint alleges that Orlo breached the contract."),
    ("Orlo received the goods.", "Orlo does not dispute that Orlo received the goods."),
    (
        "The tenant may sublet with the owner's consent.",
        "The tenant may not sublet without the owner's consent.",
    ),
    ("Floods are not covered by the policy.", "The policy covers all perils except floods."),
    ("The price is $40 before tax.", "The price is $40 excluding tax."),
    ("Side effects include nausea and headache.", "Side effects may include nausea and headache."),
    (
        "Since 2022, revenue has grown to $7 million.",
        "Revenue grew to $7 million in 2023 from $5 million in 2022.",
    ),
    ("Managers can access the vault.", "Nobody can access the vault except managers."),
    ("The shop is closed on Sundays.", "The shop is open every day except Sundays, when it is closed."),
    (
        "Orlo sold the mill.",
        "Orlo denied that it sold the mill. Rain fell. Snow fell. Later Orlo sold the mill.",
    ),
]


@pytest.mark.parametrize(
    ("code", "claim", "source"), [(code, *case) for code in WRONG for case in WRONG[code]]
)
def test_a_near_miss_is_flagged_with_the_words_on_both_sides(code, claim, source):
    (span,) = align_citations(claim, [source])
    assert span.status != "supported"
    reason = span.reasons[0]
    assert reason.code == code
    assert reason.answer_words in claim
    assert any(reason.source_words in citation.evidence for citation in span.citations)


@pytest.mark.parametrize(("claim", "source"), RIGHT)
def test_its_right_neighbour_passes(claim, source):
    (span,) = align_citations(claim, [source])
    assert (span.status, span.reasons) == ("supported", [])


def test_the_rules_bear_their_words_in_any_order():
    """Each rule looks at its neighbours, which a scrambled sentence puts at every edge."""
    chance = random.Random(0)
    cases = [*RIGHT, *(case for listed in WRONG.values() for case in listed)]

    def scrambled(text):
        words = text.split(" ")
        for _ in range(chance.randrange(3)):
            words.insert(chance.randrange(len(words)), words.pop(chance.randrange(len(words))))
        return " ".join(words[chance.randrange(3) : len(words) - chance.randrange(3)])

    for claim, source in chance.choices(cases, k=5000):
        text = scrambled(source)
        document = {"id": "d", "text": text, "title": chance.choice(["", scrambled(claim)])}
        for span in cite({"answer_id": "a", "answer": scrambled(claim), "sources": [document]}).spans:
            assert all(each.evidence == text[each.char_start : each.char_end] for each in span.citations)
