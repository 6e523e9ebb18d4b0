"""Model-written and model-labelled: one wrong clause or phrase in a sentence that is otherwise right."""

import re

import pytest

from pincite import align_citations

LEAVE = "Employees accrue 25 days of paid leave each calendar year"
POLICY = (
    f"{LEAVE}. Requests for leave go to the line manager. "
    "Unused leave lapses on 31 March. Laptops are issued by the service desk on the first day. "
    "Personal devices are not allowed on the production network. The canteen opens at 7:30 on weekdays. "
    "Travel above 500 euros needs approval from Finance before booking. Overtime is paid at a higher rate on Sundays. "
    "Contractors can attend the summer party. The pension scheme is run by Halden Mutual under a trust deed. "
    "Visitors must wear a badge in the laboratory. The bicycle shed holds 40 bicycles."
)
# Each is right with the first choice, and has that reason with the second.
SENTENCES = [
    (
        "number_mismatch",
        "Requests for leave go to the line manager, and the bicycle shed holds {40|25} bicycles.",
    ),
    (
        "number_mismatch",
        "Visitors must wear a badge in the laboratory, and travel above {500|40} euros needs approval.",
    ),
    (
        "date_mismatch",
        "Laptops are issued by the service desk on the first day, and unused leave lapses on {31|25} March.",
    ),
    (
        "negation_mismatch",
        LEAVE + ", and personal devices are {not |}allowed on the production network.",
    ),
    (
        "negation_mismatch",
        LEAVE + ", but contractors {can|cannot} attend the summer party.",
    ),
    ("negation_mismatch", "New staff {|do not }get their laptops from the service desk on the first day."),
    (
        "opposite_word",
        LEAVE + ", while overtime is paid at a {higher|lower} rate.",
    ),
    (
        "opposite_word",
        "The bicycle shed holds 40 bicycles, and travel needs approval from Finance {before|after} booking.",
    ),
    (
        "modal_mismatch",
        LEAVE + "; visitors {must|may} wear a badge in the laboratory.",
    ),
    (
        "name_mismatch",
        LEAVE + ", and the pension scheme is run by {Halden Mutual|Finance} under a trust deed.",
    ),
    ("restriction_added", "{Contractors|Only contractors} can attend the summer party."),
]


def choose(sentence, choice):
    return re.sub(r"\{(.*?)\|(.*?)\}", lambda options: options[choice], sentence)


@pytest.mark.parametrize(("code", "sentence"), SENTENCES)
def test_the_wrong_part_is_found_and_the_right_one_passes(code, sentence):
    (right,) = align_citations(choose(sentence, 1), [POLICY])
    (wrong,) = align_citations(choose(sentence, 2), [POLICY])
    assert (right.status, right.reasons) == ("supported", [])
    assert wrong.status != "supported"
    (reason,) = wrong.reasons
    assert reason.code == code
    assert reason.answer_words in wrong.answer_span.text
    assert reason.source_words is None or any(
        reason.source_words in each.evidence for each in wrong.citations
    )


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        (
            "If the owner agrees, the tenant may sublet the flat.",
            "The tenant may not sublet the flat unless the owner agrees.",
        ),
        (
            "The licensee shall not copy the manual, lend the discs or sell the keys.",
            "The licensee shall not copy the manual. The licensee shall not lend the discs or sell the keys.",
        ),
        (
            "This deed does not grant any licence to the patents.",
            "Nothing in this deed is to be read or construed as granting any licence to the patents.",
        ),
        (
            "The recipient shall not use the drawings for any other purpose than the tender.",
            "The recipient shall only use the drawings for the purpose of the tender.",
        ),
        (
            "The basic plan costs $10 a month, and the family plan costs $25 a month.",
            "The basic plan costs $10 a month. Support is by email. Exports are free. Fonts are bundled. "
            "The family plan costs $25 a month.",
        ),
        ("Only members can book the courts.", "Members can book the courts. Guests cannot book the courts."),
        ("The ticket costs only $5.", "The ticket costs $5."),
    ],
)
def test_another_way_to_say_it_is_no_conflict(claim, source):
    (span,) = align_citations(claim, [source])
    assert (span.status, span.reasons) == ("supported", [])


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Rest the dough for about 3 minutes.", "3 Rest the dough for about 20 minutes."),
        ("Steep the leaves for 2 to 4 minutes.", "Steep the leaves for 2 to 9 minutes.4 Strain them."),
        ("Ann Lund has 71 racing trophies.", "Ann Lund has 12 racing trophies. Lund, 71, lives in Bergen."),
    ],
)
def test_a_figure_from_elsewhere_in_the_passage_backs_nothing(claim, source):
    (span,) = align_citations(claim, [source])
    assert [reason.code for reason in span.reasons] == ["number_mismatch"]
