import pytest

from pincite import CitationConfig, StandardAnswerSegmenter, StandardSourceSegmenter, align_citations


def split(text):
    return text.replace("|", ""), [sentence.strip() for sentence in text.split("|")]


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Okafor met Mrs. Lund at 5 p.m. on Monday. |She left.",
        "It opens at 9 a.m. |Staff arrive earlier.",
        "See 42 U.S.C. § 1983 and Roe v. Orlo, 410 F. Supp. 2d 113 (S.D.N.Y. 1973). |It binds.",
        "Bring tools, e.g. Hammers, saws, etc. |Nails are supplied.",
        "J. R. Halden owns Orlo Inc. |The firm grew.",
        "Is it No. 5? |No. |It is Fig. 2 on pp. 4-5.",
        'He asked "why?" and left... but came back. |Fine!',
        "the fee is due monthly. |the term is long.",
        "It costs $4.50. |It weighs 2 lbs. |Buy it.",
        "The vendor is Orlo Inc. |Sales rose.",
        "Call at 5 p.m. EST or 9 a.m. Monday. |Ask for Ann.",
        "She has MS. |The clinic is in Fresno, CA. |Other sites follow, says Ms. Lund.",
        "Ask DR. OKAFOR about it.",
        "Take vitamin C. |It helps.",
        "雨が降る。|風が吹く。",
    ],
)
def test_sentence_edges(marked):
    text, sentences = split(marked)
    assert [span.text for span in StandardAnswerSegmenter().segment(text)] == sentences
    assert [text[start:end] for start, end in StandardSourceSegmenter().segment(text)] == sentences


@pytest.mark.parametrize(
    "marked",
    [
        "Payment terms\n|The buyer pays within\n30 days of the\nInvoice Date. |Late fees apply.",
        "3.2. Fees are fixed.\n|(a) first item\n|(b) second item",
        "Rub the roast.|Turn off the oven.",
        "A page ends here\f|Another begins",
    ],
)
def test_sentence_edges_in_extracted_text(marked):
    text, sentences = split(marked)
    assert [text[start:end] for start, end in StandardSourceSegmenter().segment(text)] == sentences


def test_paragraphs_are_numbered():
    spans = StandardAnswerSegmenter().segment(
        "One rose. Two fell.\nThree sat.\r\n \r\n- Four ran\n- Five hid\n\n\nSix won."
    )
    assert [span.paragraph_index for span in spans] == [0, 0, 0, 1, 1, 2]


CLAY = "Clay is stored in the shed."
ANSWER = f"The kiln cools overnight, but the loom needs daily oiling. {CLAY}\n\n{CLAY}"
SOURCES = ["The kiln cools overnight. The loom needs weekly oiling. Clay is stored in the shed."]


def graded(granularity):
    spans = align_citations(ANSWER, SOURCES, config=CitationConfig(granularity=granularity))
    assert {span.answer_span.kind for span in spans} == {granularity}
    assert all(
        ANSWER[span.answer_span.char_start : span.answer_span.char_end] == span.answer_span.text
        for span in spans
    )
    return [(span.answer_span.text[:12], span.status) for span in spans]


def test_clauses_are_graded_apart():
    assert graded("clause")[:2] == [("The kiln coo", "supported"), ("but the loom", "unsupported")]


def test_a_paragraph_is_as_good_as_its_weakest_sentence():
    assert graded("paragraph") == [("The kiln coo", "unsupported"), ("Clay is stor", "supported")]


@pytest.mark.parametrize(
    "text",
    [
        "Hi there!",
        "Good morning!",
        "Good news!",
        "Thanks for reaching out.",
        "That's a great question.",
        "I hope this helps!",
        "Happy to help!",
        "Please don't hesitate to ask if anything is unclear.",
        "If you have any further questions, feel free to ask.",
        "Is there anything else I can do for you?",
        "Here is a summary of the article in 80 words:",
        "Based on the documents, the main steps are as follows:",
        "Key points:",
        "Unfortunately, I was unable to locate that clause.",
        "I don't have enough information to answer that.",
        "The documents provided don't specify a deadline.",
        "There is no information about parking in the sources.",
        "That is not mentioned in the provided context.",
        "I apologize for the confusion.",
        "### Refund policy for 2031",
        "Refund policy\n=============",
        "~~~\nrm -r owls\n~~~",
        "<think>Owls audit moss.</think>",
        "Owls audit moss.</think>",
        "**Sources**\n- [Handbook](https://example.com/handbook.pdf)\n- Minutes of 4 May 2031",
    ],
)
def test_what_asserts_nothing_is_not_graded(text):
    spans = align_citations(text, ["Tiles crack."])
    assert {(span.status, span.score) for span in spans} == {("not_a_claim", 1.0)}


@pytest.mark.parametrize(
    "text",
    [
        "Of course, owls audit moss.",
        "Thank you for asking; owls audit moss.",
        "Thanks for asking, owls audit moss.",
        "Great question, owls audit moss.",
        "I couldn't find the fee, but owls audit moss.",
        "Owls audit moss, but the sources do not say when.",
        "Here is the thing: owls audit moss.",
        "Please note that owls audit moss.",
        "The contract does not cover owls.",
        "We do not provide refunds for moss.",
        "**Owls audit moss**",
        "Sources of iron include owls and moss.",
        "Sources:\n- Red meat is rich in iron.",
    ],
)
def test_a_claim_in_polite_or_unusual_dress_is_graded(text):
    assert align_citations(text, ["Tiles crack."])[-1].status == "unsupported"


def test_only_the_claim_of_a_partial_refusal_is_checked():
    (span,) = align_citations(
        "I couldn't find the exact monthly fee, but tiles crack in frost.", ["Tiles crack in frost."]
    )
    assert span.status == "supported"
