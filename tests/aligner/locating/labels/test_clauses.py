"""Bare clause numbers and lettered items label a contract, and nothing else."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pincite import chunk_document, cite
from pincite.locating.labels.numerals import to_letters, to_roman
from tests.support.places import place_of, source

CONTRACT = """This Agreement is made between:
(1) Acme Limited, of
12 High Street
(2) Beta Limited
1. Definitions
1.1 Words have their plain meaning.
1.2 Notices. A notice goes to:
1. the office; or
2. the registered agent.
2. FEES
2.1 Invoices come monthly, as set out in clause
2.2. They are in euros.
2.2 Late Payment. (a) Interest accrues daily.
(b) The supplier may:
    (i) suspend the service; and
    (ii) recover its costs.
(c) Disputed sums are held back.
Nothing here limits other remedies.
4) is a stray line.
4 Term
It lasts for two years.
IN WITNESS WHEREOF the directors have signed.
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize(
    ("quotation", "label", "heading"),
    [
        ("Beta Limited", "Passage 1", None),
        ("plain meaning", "§ 1.1", "Definitions"),
        ("registered agent", "§ 1.2 - Notices", "Notices"),
        ("in euros", "§ 2.1", "FEES"),
        ("Interest accrues", "§ 2.2(a) - Late Payment", "Late Payment"),
        ("recover its costs", "§ 2.2(b)(ii) - Late Payment", "Late Payment"),
        ("service; and\n    (ii) recover", "§ 2.2(b) - Late Payment", "Late Payment"),
        ("(c) Disputed sums are held back.", "§ 2.2(c) - Late Payment", "Late Payment"),
        ("other remedies", "§ 2.2 - Late Payment", "Late Payment"),
        ("two years", "§ 4 - Term", "Term"),
        ("the directors", "IN WITNESS WHEREOF", "IN WITNESS WHEREOF"),
    ],
)
def test_evidence_gets_its_clause(quotation, label, heading, line_end):
    found, location, _ = place_of(quotation.replace("\n", line_end), CONTRACT.replace("\n", line_end))
    assert (found, location.heading) == (label, heading)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("7. The Recipient shall return it. Pay now.", "§ 7"),
        ("6.2(a) The Customer shall not wait. Pay now.", "§ 6.2(a)"),
        ("4.2 Badges\n\nPay now.", "§ 4.2 - Badges"),
        ("**3.1** Fees are fixed.\n**3.2** Pay it all now.", "§ 3.2"),
        ("1.\nThe parties agree.\n2.\nPay now.", "§ 2"),
        ("I. Scope\nThe parties agree.\nII. Work\nIII. Fees\nPay now.", "§ III - Fees"),
        ("1) The parties agree.\n2) Work starts.\n3) Pay it all now.", "§ 3"),
        ("Section 6.2 Fees\n(a) Wait.\n(b) Pay now.", "Section 6.2(b) - Fees"),
        ("## 6.1 Scope\n\n## 6.2 Fees\n\n(a) Pay now.", "6.2(a) Fees"),
        ("1. The parties agree.\nSchedule 1\nPay now.", "Schedule 1"),
        ("# Steps\n1. Open the app.\n2. Pay now.", "Steps"),
        ("Sales rose by\n3.5 million, and by\n3.6 million later. Pay now.", "Passage 1"),
        ("This Agreement is kept at\n12 High Street\nPay now.", "Passage 1"),
        ("# Terms\nThe parties agree.\n```\n1. Wait.\n2. Pay now.\n```", "Terms"),
    ],
)
def test_the_forms_of_a_clause_and_what_only_looks_like_one(text, label):
    assert place_of("Pay", text)[0] == label


def test_a_bare_number_does_not_label_the_next_chunk():
    first = "6. The parties agree to wait."
    chunks = [source(first, doc_char_start=0), source("7. Pay now.", doc_char_start=len(first) + 1)]
    assert place_of("Pay", chunks)[0] == "Passage 2"


def test_chunks_carry_their_clause_and_keep_its_items():
    [chunk] = [chunk for chunk in chunk_document(CONTRACT) if "Interest" in chunk.text]
    assert chunk.metadata["section"] == "§ 2.2"
    assert place_of("recover its costs", chunk)[0] == "§ 2.2(b)(ii) - Late Payment"


@pytest.mark.parametrize(
    ("marker", "status"),
    [("§ 2.2(c)", "ok"), ("Section 2.2", "ok"), ("Clause 2", "ok"), ("Section 9", "missing_source")],
)
def test_an_answer_cites_a_clause_by_any_word(marker, status):
    answer = {"answer_id": "a", "answer": f"Disputed sums are held back [{marker}].", "sources": [CONTRACT]}
    assert [found.verdict for found in cite(answer).spans[0].markers] == [status]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0, 2, 3]), min_size=1, max_size=12))
def test_every_item_gets_its_own_path(numerals_under_each_letter):
    paths, lines = [], ["5. The parties agree:"]
    for letter, count in enumerate(numerals_under_each_letter, 1):
        for numeral in range(count + 1):
            paths.append(f"({to_letters(letter)})" + (f"({to_roman(numeral)})" if numeral else ""))
            lines.append(f"({to_roman(numeral) or to_letters(letter)}) point {len(paths)};")
    text = "\n".join(lines)
    labels = [place_of(f"point {number};", text)[0] for number in range(1, len(paths) + 1)]
    assert labels == [f"§ 5{path}" for path in paths]
