"""Which label and location a piece of evidence gets."""

import pytest

from pincite import cite
from pincite_schemas import InvalidEventError, Location
from tests.support.places import place_of, source

FEE = "The fee is due in thirty days."
GRIFFITH = (
    "[01-104] HYMN CIV.\n\n[Names (Griffith-Rigveda): Dasa, Dasyu, Indra]\n\n"
    "Indra. 1. THE altar hath been made. 2 These men have come. ## Page 70 <70> They seek help. "
    "3 He who hath only wish is here. [01-105] HYMN CV Visvedevas. 1. WITHIN the waters runs the Moon."
)


def label_of(quotation, sources, profile=None, files=()):
    return place_of(quotation, sources, profile, files)[0]


@pytest.mark.parametrize(
    ("before", "label"),
    [
        ("# Terms\n\n## Payment\n", "Payment"),
        ("\ufeff## **Payment** ##\r\n", "Payment"),
        ("## Fees in C#\n", "Fees in C#"),
        ("Payment\n=======\n\n", "Payment"),
        ("Intro.\r\n\r\nPayment\r\n---\r\n", "Payment"),
        ("## Section 3.2 Payment\n", "Section 3.2 Payment"),
        ("# Setup\n```sh\n# install it\n```\n", "Setup"),
        ("Section 3.2\n", "Section 3.2"),
        ("Section 3.2 ", "Section 3.2"),
        ("Section 3.2. ", "Section 3.2"),
        ("Section 3.2(a) ", "Section 3.2(a)"),
        ("  Section 3.2 Payment Terms\n", "Section 3.2 - Payment Terms"),
        ("Section\xa03.2\xa0Payment\xa0Terms\n", "Section 3.2 - Payment Terms"),
        ("Section 3.2: Late fees\n", "Section 3.2 - Late fees"),
        ("Section 3.2 Payment. ", "Section 3.2 - Payment"),
        ("**Section 3.2 Limitation of Liability.** ", "Section 3.2 - Limitation of Liability"),
        ("Section 3.2 The supplier shall send\nan invoice. ", "Section 3.2"),
        ("Section 3. Fees are fixed. ", "Section 3"),
        ("Section 3.1 Scope. Work starts now. Section 3.2 Payment. ", "Section 3.2 - Payment"),
        ("ARTICLE IV — PAYMENT\n", "Article IV - PAYMENT"),
        ("Article IV\n", "Article IV"),
        ("Section 1 Scope\n(a) the work; and\nSection 2 ", "Section 2"),
        ("Clause 12.1.3\n", "Clause 12.1.3"),
        ("§ 5 Zahlung\n", "§ 5 - Zahlung"),
        ("§5. ", "§ 5"),
        ("It was signed. § 5 ", "§ 5"),
    ],
)
def test_the_nearest_header_labels_the_evidence(before, label):
    assert label_of(FEE, before + FEE + "\n\n# Later\n\nSection 9 Later\n") == label


@pytest.mark.parametrize(
    "mention",
    [
        "Fees are set out in Section 5. ",
        "Fees are set out in\nSection 5. ",
        "Section 5 of the Act applies. ",
        "Section 5.2 applies. ",
        "Section 5, which is long, applies. ",
        "Section 5 (Termination) applies. ",
        "Records are open under 5 U.S.C. § 552. ",
        "Compare Fla. Stat. § 5. ",
        "Article Information follows. ",
        "We are # 1 in town. #hashtag\n",
        "The end.\n\n---\n",
        "RV 1.104 - Dasa\n",
    ],
)
def test_a_mention_is_no_header(mention):
    assert label_of(FEE, "Section 1 Scope\nWork starts now. " + mention + FEE) == "Section 1 - Scope"


def test_evidence_that_begins_with_its_header_is_under_it():
    text = "Section 1 Scope\nWork starts.\n**Section 2** " + FEE
    assert label_of("**Section 2** " + FEE, text) == "Section 2"


def test_a_header_after_the_evidence_never_labels_it():
    assert label_of(FEE, f"{FEE}\n\n## Termination\nEither party may leave.") == "Passage 1"


def test_a_header_far_into_the_chunk_counts():
    assert label_of(FEE, "Words. " * 500 + f"\n## Payment\n{FEE}") == "Payment"


def test_a_section_without_a_title_keeps_the_heading_above_it():
    _, location, _ = place_of(FEE, f"# Terms\nSection 1 Scope\nWork.\nSection 2\n{FEE}")
    assert location == Location(section="Section 2", heading="Terms")


def test_a_section_ends_at_the_next_heading():
    assert place_of(FEE, f"## Section 1 Scope\nWork.\n## Appendix\n{FEE}")[1] == Location(heading="Appendix")


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        ({"title": "Terms.pdf", "metadata": {"page": 5}}, "Terms.pdf, Page 5"),
        ({"title": "Terms", "metadata": {"page": 5, "page_label": "iii"}}, "Terms, Page 5 (printed iii)"),
        ({"title": "Terms", "metadata": {"section": "3.2"}}, "Terms, Section 3.2"),
        ({"title": " Terms\n", "metadata": {"page": 0}}, "Terms"),
        ({"metadata": {"sheet": "Q1"}}, "Sheet Q1"),
        ({"metadata": {"paragraph": 3}, "index": 7}, "Passage 7"),
        ({"title": " ", "metadata": {"page": [1], "heading": {}, "verse_reference": True}}, "Passage 1"),
    ],
)
def test_without_a_header_the_title_and_location_serve(fields, label):
    assert label_of(FEE, source(FEE, **fields)) == label


@pytest.mark.parametrize(
    ("metadata", "label"),
    [
        ({"verse_reference": "RV 7.18"}, "RV 7.18"),
        ({"verse_reference": "RV 7.18", "hymn_title": "Sudas, Indra"}, "RV 7.18 - Sudas"),
        (
            {"verse_reference": "RV 7.18", "hymn_title": "Dawn, child of Heaven"},
            "RV 7.18 - Dawn, child of Heaven",
        ),
    ],
)
def test_metadata_comes_before_a_header(metadata, label):
    assert label_of("These men", source(GRIFFITH, metadata=metadata), "vedic") == label


def test_a_later_header_replaces_the_section_that_the_chunk_began_in():
    chunk = source(f"Work starts.\nSection 4 Fees\n{FEE}", metadata={"section": "3", "page": 2})
    assert place_of(FEE, chunk)[:2] == (
        "Section 4 - Fees",
        Location(page=2, section="Section 4", heading="Fees"),
    )
    assert place_of("Work", chunk)[1] == Location(page=2, section="3")


@pytest.mark.parametrize(
    ("gap", "label"), [(-4, "Payment"), (0, "Payment"), (2, "Payment"), (3, "Passage 1")]
)
def test_only_a_touching_earlier_chunk_lends_its_header(gap, label):
    first, middle = "## Payment\nInvoices come monthly.", "They are in euros. "
    second = 100 + len(first) + 1
    last = (middle[gap:] if gap < 0 else "") + FEE
    chunks = [
        source(last, doc_char_start=second + len(middle) + gap),
        source(first, doc_char_start=100),
        source(middle, doc_char_start=second),
    ]
    assert label_of(FEE, chunks) == label


def test_another_document_lends_no_header():
    chunks = [source("## Payment\n", id="other", doc_char_start=0), source(FEE, doc_char_start=11)]
    assert label_of(FEE, chunks) == "Passage 2"


def test_form_feeds_give_pages_only_in_a_whole_document():
    assert place_of(FEE, f"One.\fTwo.\f{FEE}")[1].page == 3
    assert place_of(FEE, source(f"Two.\f{FEE}", doc_char_start=900))[1].page is None


@pytest.mark.parametrize(
    ("text", "quotation", "label", "verse"),
    [
        (GRIFFITH, "THE altar", "RV 1.104 - Dasa", "1"),
        (GRIFFITH, "2 These men", "RV 1.104 - Dasa", "2"),
        (GRIFFITH, "They seek help", "RV 1.104 - Dasa", "2"),
        (GRIFFITH, "He who hath", "RV 1.104 - Dasa", "3"),
        (GRIFFITH, "WITHIN the waters", "RV 1.105", "1"),
        (GRIFFITH, "Visvedevas", "RV 1.105", None),
        ("[01-033] HYMN XXXIII. [Names: Sudas] Come.", "Come", "RV 1.33 - Sudas", None),
        ("[01-001] HYMN I. 3 Hear. 4 With hymns 1 Invoke thee. 5 Come.", "thee", "RV 1.1", None),
        ("[02-000] RIG VEDA - BOOK THE SECOND\nCome.", "Come", "RV 2", None),
        ("RV 1.104 - Dasa, Dasyu, Indra\nCome.", "Come", "RV 1.104 - Dasa", None),
        ("RV 1.1 - Agni\nGo. RV 1.2 - Vayu. Come.", "Come", "RV 1.2 - Vayu", None),
        ("Rigveda 1.104.3: Come.", "Come", "RV 1.104", "3"),
        ("RV 1.1 - Agni\nSee RV 1.32. RV 1.33 tells more (cf. RV 2.1). Come.", "Come", "RV 1.1 - Agni", None),
        ("YV 3.60 - Rudra\nCome.", "Come", "YV 3.60 - Rudra", "60"),
        ("SB 1.2.3 Come.", "Come", "SB 1.2.3", None),
        ("Satapatha Brahmana 1.8.1.1\nCome.", "Come", "SB 1.8.1.1", None),
        ("BOOK THE FIRST.\nCome.", "Come", "Passage 1", None),
        ("Call [55-123] now. 2 Come.", "Come", "Passage 1", None),
    ],
)
def test_the_vedic_profile(text, quotation, label, verse):
    found, location, _ = place_of(quotation, text, "vedic")
    assert (found, location.verse) == (label, verse)


def test_the_vedic_profile_applies_only_on_request():
    assert label_of("These men", GRIFFITH) == "Passage 1"


def test_the_event_chooses_the_profile():
    text = "RV 1.104 - Dasa\n\nThe altar hath been made for thee to rest on."
    answer = {"answer_id": "a", "answer": text[17:], "sources": [text], "label_profile": "vedic"}
    cited = cite(answer)
    assert cited.spans[0].citations[0].label == cited.references[0].label == "RV 1.104 - Dasa"


NUMBERED = r"""
[[headers]]
pattern = '^(?P<number>\d+\.\d+) (?P<title>[A-Z][a-z]+)$'
reference = "Rule {number}"
title = "{title}"
"""


def test_a_file_adds_a_profile_or_adds_to_one(tmp_path):
    for name, opening in (("rules", ""), ("both", 'extends = ["default"]'), ("default", "")):
        (tmp_path / f"{name}.toml").write_text(opening + NUMBERED)
    files = sorted(tmp_path.iterdir())
    text = f"4.2 Fees\nPay now.\n# Annex\n{FEE}"
    assert label_of(FEE, text, "rules", files) == "Rule 4.2 - Fees"
    for profile in ("both", None):
        assert [label_of(words, text, profile, files) for words in ("Pay", FEE)] == [
            "Rule 4.2 - Fees",
            "Annex",
        ]


def test_an_event_cannot_name_a_path(tmp_path):
    (tmp_path / "rules.toml").write_text(NUMBERED)
    for name in (str(tmp_path / "rules.toml"), str(tmp_path / "rules"), "../labels/vedic", "vedik"):
        with pytest.raises(InvalidEventError, match="expected one of default, vedic") as refused:
            cite({"answer_id": "a", "answer": FEE, "sources": [FEE], "label_profile": name})
        assert refused.value.field_path == "label_profile"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("headers = [", "line 1|end of document"),
        ("header = []", "unknown field `header`"),
        ("format = 2", "format"),
        ('extends = ["legal"]', "neither built in"),
        ("verses = 'x'", "group named number"),
        ("[[headers]]\npattern = '('\ntitle = 'x'", r"headers\[0\].pattern: not a valid"),
        ("[[headers]]\npattern = 'a*'\ntitle = 'x'", "matches empty text"),
        ("[[headers]]\npattern = 'a'", "needs a reference or a title"),
        ("[[markers]]\npattern = 'a'\nreference = '{n}'", r"markers\[0\].*no group"),
        ("[[headers]]\npattern = '(?P<n>a)'\ntitle = '{n:upper}'", "expected number or capitalize"),
    ],
)
def test_a_bad_profile_is_named_with_its_fault(tmp_path, content, cause):
    if content:
        (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(ValueError, match=rf"mine\.toml: .*({cause})"):
        label_of(FEE, FEE, "mine", [tmp_path / "mine.toml"])
