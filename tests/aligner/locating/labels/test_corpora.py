"""Labels on real books and contracts, against a reading of them that shares no code with the profiles."""

import gzip
import json
import re

import pytest

from pincite import chunk_document, cite
from tests.support.places import locator_of, source
from tests.support.requirements import shared_file


def read(name):
    return shared_file(f"data/corpora/{name}").read_text(encoding="utf-8")


def hymns_of(text):
    """Each hymn's range and label, found by splitting at square brackets."""
    starts, labels, at = [], [], 0
    for piece in text.split("["):
        inside = piece.partition("]")[0]
        if len(inside) == 6 and inside[2] == "-" and inside.replace("-", "").isdigit():
            book, hymn = map(int, inside.split("-"))
            starts.append(at - 1)
            labels.append(f"RV {book}.{hymn}" if hymn else f"RV {book}")
        elif inside.startswith("Names") and at - starts[-1] < 60:
            labels[-1] += " - " + inside.split(": ")[1].split(",")[0]
        at += len(piece) + 1
    return list(zip(starts, [*starts[1:], len(text)], labels, strict=True))


@pytest.fixture(scope="module")
def rigveda():
    text = read("rigveda-griffith.txt")
    return text, hymns_of(text), chunk_document(text, "rigveda", label_profile="vedic")


def test_every_chunk_has_its_own_hymns_label(rigveda):
    text, hymns, chunks = rigveda
    assert len(hymns) == 627
    assert sum(text[start - 1] != "\n" for start, _, _ in hymns[1:]) == 69
    remaining, seen = iter(hymns), set()
    end = 0
    for chunk in chunks:
        while chunk.doc_char_start >= end:
            _, end, label = next(remaining)
        assert chunk.doc_char_end <= end
        assert chunk.metadata["reference_label"] == locator_of([chunk]).place_source(0)[0] == label
        seen.add(label)
    assert seen == {label for _, _, label in hymns}


def test_a_chunk_from_the_middle_of_a_hymn_is_cited_with_its_verse(rigveda):
    text, _, chunks = rigveda
    words = text[text.index("Come to us; they have called thee Soma-lover") :].partition(".")[0] + "."
    chunk = next(chunk for chunk in chunks if words in chunk.text)
    assert "HYMN" not in chunk.text
    cited = cite({"answer_id": "a", "answer": words, "sources": [chunk], "label_profile": "vedic"})
    citation = cited.spans[0].citations[0]
    assert (citation.label, citation.location.verse) == ("RV 1.104 - Dasa", "9")
    assert text[citation.char_start : citation.char_end] == citation.evidence


def test_the_whole_book_as_one_source(rigveda):
    text, hymns, _ = rigveda
    locator = locator_of([text], "vedic")
    assert [locator.place(0, 0, end - 2, end - 1)[0] for _, end, _ in hymns] == [label for *_, label in hymns]


def test_the_scanned_yajurveda_is_labelled_by_book_despite_its_running_heads():
    text = read("yajurveda-griffith-ocr.txt")
    openings = [
        text.index(f" {word}.\n") - len("BOOK THE")
        for word in ["FIRST", "SECOND", "THIRD", "FOURTH", "FIFTH"]
    ]
    chunks = chunk_document(text, label_profile="vedic")
    expected = [f"YV {sum(start <= chunk.doc_char_start for start in openings)}" for chunk in chunks]
    assert [chunk.metadata["reference_label"] for chunk in chunks] == expected
    assert len(set(expected)) == 5


def test_the_numbered_lines_of_real_contracts_get_their_own_number():
    with gzip.open(shared_file("data/contractnli.jsonl.gz")) as file:
        texts = [json.loads(line)["sources"][0]["text"] for line in file]
    results = []
    for text in texts:
        locator = locator_of([source(text)])
        lines = re.finditer(r"(?m)^ *(\d\d?(?:\.\d+)+|\d\d?(?=\.))\.? +(\S)", text)
        places = [(line[1], locator.place(0, 0, *line.span(2))[1].section or "") for line in lines]
        results.append([section.partition("(")[0] == f"§ {number}" for number, section in places])
    numbered = [lines for lines in results if lines]
    right, total = sum(map(sum, numbered)), sum(map(len, numbered))
    print(f"{sum(map(any, numbered))} of {len(numbered)} contracts, {right} of {total} lines")
    assert sum(map(any, numbered)) >= 0.95 * len(numbered) > 50
    assert right >= 0.97 * total
