"""Answers that cite by label."""

import pytest

from pincite import cite
from tests.support.places import locator_of, source

HYMNS = [
    "RV 1.104 - Dasa\nThe altar hath been made for thee to rest on. Compare RV 2.12.",
    "[01-032] HYMN XXXII.\nHe slew the Dragon on the hill. [01-033] HYMN XXXIII. Come, fain for booty.",
]
CONTRACT = [
    "Section 3.2 Payment\nThe fee is due within thirty days, subject to Section 8.",
    "## Notices\nWrite to the office.",
    source("Either party may leave.", title="Side letter", metadata={"page": 2}),
]


def markers(answer, sources, profile=None):
    found = locator_of(sources, profile).label_markers(answer)
    return [(answer[marker.start : marker.end], marker.positions) for marker in found]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("An altar was made (RV 1.104).", [("(RV 1.104)", (0,))]),
        ("RV 1.104 - Dasa tells of an altar.", [("RV 1.104 - Dasa", (0,))]),
        ("RV 1.104 - Dasas are named.", [("RV 1.104", (0,))]),
        ("See Rigveda 1.33.2 and RV 1.32.", [("Rigveda 1.33.2", (1,)), ("RV 1.32", (1,))]),
        ("See RV 1.10 and YV 1.32.", [("RV 1.10", ()), ("YV 1.32", ())]),
        ("The note compares RV 2.12.", []),
        ("It is said (RV 9.9).", [("(RV 9.9)", ())]),
        ("Search for `hymn RV 9.9`.", []),
        ("The header reads [01-033].", []),
    ],
)
def test_vedic_references(answer, expected):
    assert markers(answer, HYMNS, "vedic") == expected


def test_references_in_metadata_need_no_profile():
    sources = [source("For God so loved.", metadata={"verse_reference": "John 3:16"})]
    answer = "John 3:16 says so, as John 4:1 does, in Python 3.11."
    assert markers(answer, sources) == [("John 3:16", (0,)), ("John 4:1", ())]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("It is due [Section 3.2 - Payment].", [("[Section 3.2 - Payment]", (0,))]),
        ("It is due (Section 3.2).", [("(Section 3.2)", (0,))]),
        ("It is due [Section 3.2(a)].", [("[Section 3.2(a)]", (0,))]),
        ("It is due [Notices; Side letter].", [("[Notices; Side letter]", (n,)) for n in (1, 2)]),
        ("It is due [Side letter].", [("[Side letter]", (2,))]),
        ("It is due [Section 9.9].", [("[Section 9.9]", ())]),
        ("Section 5 of the Act and Section 3.2 apply (Section 8).", []),
        ("Letters (Notices) and [Notices](https://example.com) and [sic] and [1] and [Passage 2].", []),
        ("RV 1.104 is a hymn.", []),
    ],
)
def test_other_labels_count_only_in_brackets(answer, expected):
    assert markers(answer, CONTRACT) == expected


def test_a_section_is_missing_only_where_the_sources_have_sections():
    assert markers("It is due [Section 5].", ["5. Fees. The fee is due."]) == []
    assert markers("It is due [Section 5].", [source("Due.", metadata={"section": 5})]) == [
        ("[Section 5]", (0,))
    ]


@pytest.mark.parametrize(
    ("label", "verdict"), [("RV 1.104", "ok"), ("RV 1.32", "weak_support"), ("RV 9.9", "missing_source")]
)
def test_a_label_is_verified_like_a_number(label, verdict):
    answer = f"The altar hath been made for thee to rest on ({label})."
    cited = cite({"answer_id": "a", "answer": answer, "sources": HYMNS, "label_profile": "vedic"})
    assert [(marker.label, marker.verdict) for marker in cited.spans[0].markers] == [(label, verdict)]
    assert cited.verification.valid == (verdict == "ok")


def test_a_label_in_brackets_after_the_full_stop_belongs_to_its_sentence():
    answer = "He slew the Dragon on the hill. [RV 1.32] The altar hath been made for thee."
    cited = cite({"answer_id": "a", "answer": answer, "sources": HYMNS, "label_profile": "vedic"})
    assert [[marker.verdict for marker in span.markers] for span in cited.spans] == [["ok"], []]


def test_a_label_that_several_chunks_carry_points_at_the_best():
    texts = ["Come, fain for booty.", "He slew the Dragon on the hill."]
    sources = [source(text, metadata={"verse_reference": "RV 1.32"}) for text in texts]
    cited = cite(
        {"answer_id": "a", "answer": "He slew the Dragon on the hill (RV 1.32).", "sources": sources}
    )
    assert [cited.spans[0].markers[0].index] == [reference.index for reference in cited.references] == [2]
