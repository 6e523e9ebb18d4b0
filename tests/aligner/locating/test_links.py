"""Deep links, and the references that carry them."""

import pytest

from pincite import cite
from pincite.locating.links import web_address
from pincite.locating.text_fragments import text_directive
from pincite_schemas import Action
from tests.support.places import place_of, source

FEE = "The fee is due in thirty days."
QUOTED = "text=The%20fee%20is%20due%20in%20thirty%20days."
SITE = "https://example.com"
OUTLOOK = "https://outlook.office.com/mail/deeplink/read/"
SEARCH = f"Search for: {FEE}"


def cited(answer, *sources):
    return cite({"answer_id": "a", "answer": answer, "sources": list(sources)})


@pytest.mark.parametrize(
    ("path", "metadata", "link"),
    [
        ("/a.pdf", {"page": 5}, "/a.pdf#page=5"),
        ("/A.PDF?web=1&v=%20", {"page": "5"}, "/A.PDF?web=1&v=%20#page=5"),
        ("/a.pdf#page=2&zoom=150", {"page": 5}, "/a.pdf#zoom=150&page=5"),
        ("/my terms (2).pdf", {"page": 5, "page_label": "iii"}, "/my%20terms%20(2).pdf#page=5"),
        ("/a.pdf", {}, "/a.pdf"),
        ("/a.pdf", {"page": 0}, "/a.pdf"),
        ("/a.pdf", {"page_label": "iii"}, "/a.pdf"),
        ("/download/17", {"page": 5}, "/download/17#page=5"),
        ("/a.pdf.docx", {"page": 5}, "/a.pdf.docx"),
        ("/:w:/s/legal/EaBc?e=1", {"page": 5}, "/:w:/s/legal/EaBc?e=1"),
        ("/Doc.aspx?id=1&file=a.docx", {"page": 5}, "/Doc.aspx?id=1&file=a.docx"),
        (
            "/a.xlsx?web=1#top",
            {"sheet": "Q1 R&D's"},
            "/a.xlsx?web=1&activeCell=%27Q1%20R%26D%27%27s%27!A1#top",
        ),
        ("/a.pptx?wdSlideIndex=1&web=1", {"slide": 7}, "/a.pptx?web=1&wdSlideIndex=7"),
        ("/terms?lang=en", {}, f"/terms?lang=en#:~:{QUOTED}"),
        ("/a.pdf/terms.html#fees", {"page": 5}, f"/a.pdf/terms.html#fees:~:{QUOTED}"),
        ("/terms#fees:~:text=old", {}, f"/terms#fees:~:{QUOTED}&text=old"),
    ],
)
def test_the_link_points_into_the_document(path, metadata, link):
    assert place_of(FEE, source(FEE, url=SITE + path, metadata=metadata))[2] == SITE + link


def test_each_citation_links_to_its_own_page():
    late = "Late payment carries interest at two percent."
    pages = [
        source(text, url=f"{SITE}/a.pdf", doc_char_start=start, metadata={"page": page})
        for text, start, page in ((FEE + " ", 0, 1), (late, len(FEE) + 1, 2))
    ]
    links = [span.citations[0].deep_link for span in cited(f"{late} {FEE}", *pages).spans]
    assert links == [f"{SITE}/a.pdf#page=2", f"{SITE}/a.pdf#page=1"]


@pytest.mark.parametrize(
    "url",
    [
        "javascript:alert(1)//https://example.com",
        " JavaScript:alert(1)",
        "data:text/html,x",
        "file:///terms.pdf",
        "//example.com/a",
        "terms.pdf",
        "https://",
        "https://[oops/",
        "https://exam ple.com/",
        "https://example.com/a\nb",
    ],
)
def test_only_http_and_https_become_links(url):
    event = cited(FEE, source(FEE, url=url, metadata={"page": 1}))
    reference = event.references[0]
    links = reference.web_url, reference.deep_link, reference.display.action.url
    assert (*links, event.spans[0].citations[0].deep_link) == (None,) * 4


def test_an_address_cannot_leave_its_attribute():
    assert web_address('HTTP://example.com/"><b> é') == "HTTP://example.com/%22%3E%3Cb%3E%20é"


@pytest.mark.parametrize(
    ("before", "quotation", "directive"),
    [
        ("", "Net-30, R&D at 5%", "Net%2D30%2C%20R%26D%20at%205%25"),
        ("", "a b c d e f g h i j k l m n o p q r s t", "a%20b%20c%20d%20e%20f,o%20p%20q%20r%20s%20t"),
        ("", "one two three\n- four five six", "one%20two%20three,four%20five%20six"),
        ("", "The **fee is due** [now](https://example.com)", "fee%20is%20due"),
        ("A: it is due. Then in part B: ", "it is due.", "in%20part%20B%3A-,it%20is%20due."),
        ("", "付款", "%E4%BB%98%E6%AC%BE"),
    ],
)
def test_text_directives(before, quotation, directive):
    assert text_directive(before + quotation, len(before), len(before + quotation)) == f"text={directive}"


@pytest.mark.parametrize(
    ("fields", "action"),
    [
        ({"url": f"{SITE}/a.docx"}, Action("Open in Word", f"{SITE}/a.docx", SEARCH)),
        ({"url": f"{SITE}/7", "title": "a.DOCX"}, Action("Open in Word", f"{SITE}/7", SEARCH)),
        ({"url": f"{SITE}/a.pdf"}, Action("Open in PDF viewer", f"{SITE}/a.pdf", SEARCH)),
        ({"url": SITE}, Action("Open in browser", f"{SITE}#:~:{QUOTED}")),
        (
            {"url": "https://acme.sharepoint.com/a.pdf", "metadata": {"page": 2}},
            Action("Open in SharePoint", "https://acme.sharepoint.com/a.pdf#page=2"),
        ),
        (
            {"type": "email", "metadata": {"email_id": "AAMk/a+b=="}},
            Action("Open in Outlook", f"{OUTLOOK}AAMk%2Fa%2Bb%3D%3D"),
        ),
        (
            {
                "type": "email",
                "url": "https://outlook.office365.com/owa/?ItemID=1",
                "metadata": {"email_id": "x"},
            },
            Action("Open in Outlook", "https://outlook.office365.com/owa/?ItemID=1"),
        ),
        (
            {
                "metadata": {
                    "email_id": "x",
                    "email_position": "attachment",
                    "attachment_name": "a.pdf",
                    "page": 2,
                }
            },
            Action("Open in Outlook", f"{OUTLOOK}x", "Open the attachment: a.pdf"),
        ),
        ({"type": "email"}, Action("Show source", None)),
    ],
)
def test_the_action_says_where_it_opens(fields, action):
    assert cited(FEE, source(FEE, **fields)).references[0].display.action == action


def test_references_list_only_the_sources_in_use():
    unused, wrong = "Bananas ripen in spring.", "  Section 9 Parking\nCars stand in the yard."
    terms = source(
        f"Hello there. {FEE}", title="Terms", chunk_id="c1", metadata={"page": 5}, doc_char_start=100
    )
    event = cited(f"{FEE[:-1]} [2][7].", unused, source(wrong, id="yard", url=f"{SITE}/yard"), terms)
    marked, found = event.references
    assert (marked.index, marked.document_id, marked.label) == (2, "yard", "Section 9 - Parking")
    assert (marked.snippet, marked.display.snippet_highlight, marked.citation_id) == (wrong.strip(), "", None)
    assert marked.deep_link == f"{SITE}/yard"
    assert (found.index, found.document_title, found.chunk_id, found.snippet) == (3, "Terms", "c1", FEE)
    assert (found.char_start, found.char_end) == (113, 113 + len(FEE))
    assert found.citation_id == event.spans[0].citations[0].citation_id
    assert (found.display.title, found.display.location) == ("Terms", "Page 5")
    assert found.display.snippet_highlight.startswith("The fee is due in thirty days")


def test_a_long_snippet_is_cut_between_words():
    sentence = "The supplier " + " ".join(f"delivers{letter * 3}" for letter in "abcdefghijklmnopqrst") + "."
    reference = cited(sentence, sentence).references[0]
    assert sentence.startswith(reference.snippet + " ")
    assert reference.display.snippet == reference.snippet + "…"
    assert 180 < len(reference.display.snippet) <= 200
    assert reference.display.snippet_highlight == reference.snippet
