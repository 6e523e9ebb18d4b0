"""Model-written and model-labelled: one amount in two forms, and the neighbours that differ."""

import random

import pytest

from pincite import align_citations

SAME = [
    ("$5MM", "$5 million"),
    ("€120–140 million", "between €120 million and €140 million"),
    ("$80-90k", "$80,000 to $90,000"),
    ("two or three hundred", "200 or 300"),
    ("half a million dollars", "$500,000"),
    ("two and a half million dollars", "$2.5 million"),
    ("50 cents", "$0.50"),
    ("50p", "£0.50"),
    ("25 basis points", "0.25 percentage points"),
    ("three quarters of the price", "75% of the price"),
    ("two-thirds of the price", "67% of the price"),
    ("2/3 of the price", "two-thirds of the price"),
    ("one in five", "20%"),
    ("1.5 times the price", "150% of the price"),
    ("one and one-half times the price", "1.5 times the price"),
    ("twice the price", "200% of the price"),
    ("an hour and a half", "90 minutes"),
    ("1 hour 30 minutes", "90 minutes"),
    ("one and a half years", "eighteen months"),
    ("a fortnight", "14 days"),
    ("one month", "30 days"),
    ("1 GB", "1024 MB"),
    ("set quarterly", "set every three months"),
    ("set twice a year", "set every six months"),
    ("8% p.a.", "8 per cent per annum"),
    ("noon", "12:00 pm"),
    ("in Phase III", "in Phase 3"),
    ("03/04/2027", "3 April 2027"),
    ("03/04/2027", "4 March 2027"),
]
DIFFERENT = [
    ("€120–150 million", "between €120 million and €140 million"),
    ("$2 million", "two and a half million dollars"),
    ("50 cents", "$50"),
    ("50 basis points", "0.25 percentage points"),
    ("one in four", "20%"),
    ("1.5 times the price", "125% of the price"),
    ("one and a half years", "15 months"),
    ("one month", "28 days"),
    ("2% per month", "2% per annum"),
    ("£500 per year", "£500 per claim"),
    ("03/04/2027", "04/03/2027"),
    ("3 April 2027", "2027-03-04"),
    ("$4.2 million", "$4,287,000"),
    ("$120 million", "$124 million"),
    ("$4,287,000", "$4.3 million"),
    ("3%", "2.6%"),
]


def verdict(claim, source):
    (span,) = align_citations(f"The agreed limit is {claim}.", [f"The agreed limit is {source}."])
    return span.status


@pytest.mark.parametrize(("one", "other"), SAME)
def test_either_form_backs_the_other(one, other):
    assert (verdict(one, other), verdict(other, one)) == ("supported", "supported")


@pytest.mark.parametrize(("claim", "source"), DIFFERENT)
def test_another_amount_is_flagged(claim, source):
    assert verdict(claim, source) != "supported"


@pytest.mark.parametrize(("claim", "source"), [("$4.3 million", "$4,287,000"), ("12%", "11.8%")])
def test_a_figure_may_have_fewer_places(claim, source):
    assert verdict(claim, source) == "supported"


@pytest.mark.parametrize(
    ("claim", "source", "is_backed"),
    [
        ("The margin fell 2%.", "The margin changed by -2%.", True),
        ("The margin rose 2%.", "The margin changed by -2%.", False),
        ("The Tenant shall pay 2.5%.", "The Tenant shall pay 2.54%.", False),
        ("Users rose in Q3 to 5 million.", "In Q3 users rose to 5 million.", True),
        ("Sales rose from 500 to 2 million.", "Sales rose from 500 million to 2 million.", False),
        ("Revenue for 2025 was $9 million.", "FY25 revenue was $9 million.", True),
        ("About a fifth left.", "In all, 21% left.", True),
        (
            "Der Umsatz lag bei 12 bis 14 Mio. Euro im Jahr.",
            "Der Umsatz lag im Jahr zwischen 12 und 14 Millionen Euro.",
            True,
        ),
        ("The plan adds SSO.", "The plan adds single sign-on.", True),
        ("EPS was $1.12.", "Earnings per share was $1.12.", True),
    ],
)
def test_the_words_around_a_figure_count(claim, source, is_backed):
    (span,) = align_citations(claim, [source])
    assert (span.status == "supported") == is_backed


def test_a_figure_that_meets_a_bound_is_no_contradiction():
    rule = ["Claims above $5,000 need approval."]
    findings = [
        align_citations(f"Claims of {sum} need approval.", rule)[0].finding for sum in ("$7,000", "$3,000")
    ]
    assert findings[0] in ("undecided", "not_found")
    assert findings[1] == "contradicted"


def test_any_range_shares_its_scale():
    chance = random.Random(0)
    for _ in range(200):
        low = chance.randrange(10, 400)
        high, scale = low + chance.randrange(1, 400), chance.choice(["thousand", "million", "billion"])
        short = chance.choice(["${}-{} {}", "${} – {} {}", "${} to ${} {}", "between ${} and ${} {}"])
        assert verdict(short.format(low, high, scale), f"${low} {scale} to ${high} {scale}") == "supported"


def test_the_pieces_of_amounts_may_come_in_any_order():
    chance = random.Random(0)
    pieces = [piece for pair in SAME for form in pair for piece in form.split()] + ["0", ",", "(", "out", "-"]
    for _ in range(4000):
        claim, source = (" ".join(chance.choices(pieces, k=chance.randrange(1, 7))) for _ in range(2))
        for span in align_citations(f"{claim} agreed limit {claim}", [f"{source} agreed limit {source}"]):
            assert 0.0 <= span.score <= 1.0


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("The discount is 15%.", "The discount is 51%."),
        ("The balance is $1,249.", "The balance is $12,490."),
        ("Storage is 5 GB.", "Storage is 50 GB."),
    ],
)
def test_a_record_keeps_its_figures_as_programs_do(right, wrong):
    record = '{"name": "Fernhill", "discount": 0.15, "balance_cents": 124900, "storage_bytes": 5368709120}'
    assert align_citations(right, [record])[0].status == "supported"
    assert align_citations(wrong, [record])[0].finding == "contradicted"
