"""`build_context` and the Web Annotation selectors."""

import pytest

from pincite import SourceDocument, build_context, chunk_document, cite, web_annotation_selectors
from pincite_schemas import encode
from tests.support.places import source

FEE = "The yearly fee is due within thirty days."
RETRIEVED = [
    chunk_document(["Section 3.2 Payment\nInvoices come monthly.", FEE], title="Terms")[1],
    "Cars stand in the yard.",
    SourceDocument("memo", "Keys are at the desk.", {"title": "Memo [draft]"}),
]


def test_the_block_numbers_and_labels_each_source():
    context = build_context(RETRIEVED)
    assert context.block == (
        f"[1] Terms · Section 3.2 - Payment · Page 2\n{FEE}\n\n"
        "[2] Passage 2\nCars stand in the yard.\n\n"
        "[3] Memo [draft]\nKeys are at the desk."
    )
    assert "like [1]" in context.instruction and context.prompt.endswith(context.block)
    assert [source.index for source in context.sources] == [1, 2, 3]
    assert RETRIEVED[0].index is None


@pytest.mark.parametrize("cite_by", ["number", "label"])
def test_what_the_block_shows_is_what_is_verified(cite_by):
    context = build_context(RETRIEVED, cite_by=cite_by)
    entries = [entry.split("\n") for entry in context.block.split("\n\n")]
    shown = [caption[: caption.index("]") + 1] for caption, _ in entries]
    assert shown == ["[Section 3.2 - Payment]" if cite_by == "label" else "[1]", "[2]", "[3]"]
    answer = " ".join(f"{text[:-1]} {marker}." for marker, (_, text) in zip(shown, entries, strict=True))
    cited = cite({"answer_id": "a", "answer": answer, "sources": context.sources})
    assert [(m.index, m.verdict) for span in cited.spans for m in span.markers] == [
        (n, "ok") for n in (1, 2, 3)
    ]


def selectors_of(chunk, unit="codepoint"):
    answer = {"answer_id": "a", "answer": FEE, "sources": [chunk], "offset_unit": unit}
    found = web_annotation_selectors(answer, cite(answer).spans[0].citations[0])
    assert encode(found)
    return {selector.pop("type"): selector for selector in found}


@pytest.mark.parametrize("unit", ["codepoint", "utf16", "utf8"])
def test_selectors_count_code_points_in_every_unit(unit):
    selectors = selectors_of(f"Café 😀 opens. {FEE} Bye now.", unit)
    assert selectors["TextQuoteSelector"] == {
        "exact": FEE,
        "prefix": "Café 😀 opens. ",
        "suffix": " Bye now.",
    }
    assert selectors["TextPositionSelector"] == {"start": 14, "end": 14 + len(FEE)}
    assert selectors.get("DataPositionSelector") == (
        {"start": 18, "end": 18 + len(FEE)} if unit == "utf8" else None
    )


def test_a_position_is_given_only_where_it_is_known():
    chunk = source(FEE, doc_char_start=900, metadata={"page": 4})
    assert selectors_of(chunk)["TextPositionSelector"]["start"] == 900
    assert selectors_of(chunk)["FragmentSelector"]["value"] == "page=4"
    assert "TextPositionSelector" not in selectors_of(chunk, "utf16")
    assert list(selectors_of(source(FEE, offsets_relative_to="chunk"))) == ["TextQuoteSelector"]


def test_the_context_keeps_letters_with_their_marks():
    accents = "e\u0301" * 30
    quote = selectors_of(f"A{accents}x. {FEE} Ab{accents}.")["TextQuoteSelector"]
    assert quote["prefix"].startswith("e") and quote["suffix"].endswith("\u0301")
