"""Model-written and model-labelled: lists that a "respectively" ties together."""

import random

import pytest

from pincite import align_citations

PLANTS = "The Denver and Tulsa plants employ 410 and 275 people, respectively."
SURVIVAL = "Median survival was 14.2 months and 9.8 months in the treatment and placebo groups, respectively."
INTEREST = (
    "Interest expense was $8.1 million, $7.4 million and $6.0 million"
    " in fiscal 2024, 2023 and 2022, respectively."
)
SELLING = "Selling and marketing costs were 12% and 14% of revenue in 2021 and 2020, respectively."
NOTICE = "Notice periods for employees and managers are respectively 30 days and 90 days."
SEATS = "The Basic plan includes 5 seats. The Team plan includes 25 seats."
MARGINS = "Gross margin and operating margin were 61% and 18%, respectively."
AWARDS = "The court awarded Ms Okafor £12,000. It awarded Mr Lindqvist £7,500."
ALLOWANCE = "As of June 30, 2024 and December 31, 2023, the allowance was $1.9 million and $1.4 million, respectively."
SCREENING = "Sensitivity and specificity were 91% and 84%, respectively."
RENT = "Rent and service charge are £900 and £120 a month, respectively."
HEADCOUNT = "Headcount was 520 and 480 in 2024 and 2023, respectively."


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The Tulsa plant employs 275 people.", PLANTS),
        ("Median survival in the placebo group was 9.8 months.", SURVIVAL),
        ("In fiscal 2023, interest expense was $7.4 million.", INTEREST),
        ("Interest expense rose from $6.0 million in 2022 to $8.1 million in 2024.", INTEREST),
        ("Selling and marketing costs were 14% of revenue in 2020.", SELLING),
        ("The notice period for managers is 90 days.", NOTICE),
        ("The Basic and Team plans include 5 and 25 seats, respectively.", SEATS),
        (
            "Exports in Peru and Chile grew 7% and 4%, respectively.",
            "Exports grew 4% in Chile, 7% in Peru and 2% in Bolivia.",
        ),
        ("Operating margin and gross margin were 18% and 61%, respectively.", MARGINS),
        ("The court awarded Ms Okafor and Mr Lindqvist £12,000 and £7,500, respectively.", AWARDS),
        ("The allowance was $1.4 million as of December 31, 2023.", ALLOWANCE),
        ("The allowance was $1.9 million as of June 30, 2024.", ALLOWANCE),
        ("The test had 91% sensitivity and 84% specificity.", SCREENING),
        ("The service charge is £120 a month.", RENT),
        (
            "Notice for staff and managers is 30 days and 60 days, respectively.",
            "Notice for staff is 30 days. Notice for managers is 60 days.",
        ),
    ],
)
def test_each_figure_with_its_own_name_passes(claim, source):
    (span,) = align_citations(claim, [source])
    assert span.status == "supported"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The Tulsa plant employs 410 people.", PLANTS),
        ("Median survival in the placebo group was 14.2 months.", SURVIVAL),
        ("In fiscal 2023, interest expense was $6.0 million.", INTEREST),
        ("Interest expense was $8.1 million in fiscal 2022.", INTEREST),
        ("Selling and marketing costs were 12% of revenue in 2020.", SELLING),
        ("The notice period for managers is 30 days.", NOTICE),
        ("The Basic and Team plans include 25 and 5 seats, respectively.", SEATS),
        ("Gross margin and operating margin were 18% and 61%, respectively.", MARGINS),
        ("The court awarded Ms Okafor and Mr Lindqvist £7,500 and £12,000, respectively.", AWARDS),
        ("The allowance was $1.9 million as of December 31, 2023.", ALLOWANCE),
        ("Sensitivity was 84% and specificity was 91%.", SCREENING),
        ("The service charge is £900 a month.", RENT),
    ],
)
def test_a_figure_with_the_name_of_another_is_contradicted(claim, source):
    (span,) = align_citations(claim, [source])
    assert (span.finding, span.reasons[0].code) == ("contradicted", "number_mismatch")


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Headcount reached 520, up on 2023.", HEADCOUNT),
        ("Headcount rose to 520 from its 2023 level.", HEADCOUNT),
        (
            "Steel makes up 60% of the outer hull.",
            "Iron and steel make up the hull (40% and 60%, respectively), both its outer and inner wall.",
        ),
        (
            "The large plan has 2 GB.",
            "It is $15 for 2 GB and $25 for 9 GB in the large and huge plans, respectively.",
        ),
    ],
)
def test_what_is_not_plainly_crossed_is_not_contradicted(claim, source):
    (span,) = align_citations(claim, [source])
    assert span.finding != "contradicted"


def test_the_reason_quotes_the_figure_that_the_source_gives_for_that_name():
    (span,) = align_citations("In fiscal 2023, interest expense was $6.0 million.", [INTEREST])
    assert (span.reasons[0].answer_words, span.reasons[0].source_words) == ("$6.0 million", "$7.4 million")


def listed(items):
    return f"{', '.join(items[:-1])} and {items[-1]}"


@pytest.mark.parametrize("seed", range(40))
def test_in_any_list_a_name_passes_with_its_own_figure_alone(seed):
    chance = random.Random(seed)
    names = chance.sample(["Oslo", "Lima", "Accra", "Hanoi", "Quito", "Perth"], chance.randint(2, 5))
    form = chance.choice(["${}", "{}%", "{} euros"])
    figures = [form.format(number) for number in chance.sample(range(11, 99), len(names))]
    source = f"The levies in {listed(names)} are {listed(figures)}, respectively."
    asked = chance.randrange(len(names))
    spans = [align_citations(f"The levy in {names[asked]} is {figure}.", [source])[0] for figure in figures]
    assert [span.finding == "contradicted" for span in spans] == [at != asked for at in range(len(names))]
    assert spans[asked].status == "supported"
