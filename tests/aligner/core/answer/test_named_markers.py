import pytest

from pincite import align_citations
from pincite_schemas import Source

KILN, LOOM = "The kiln cools overnight", "The loom needs weekly oiling"
SOURCES = [
    Source(id="kiln", text=f"{KILN}.", title="Kiln guide.pdf", url="https://www.example.com/kiln"),
    Source(id="loom", text=f"{LOOM}.", title="loom.docx", url="https://example.com/loom?v=2"),
]


def read(answer, sources=SOURCES):
    spans = [span for span in align_citations(answer, sources) if span.status != "not_a_claim"]
    return [span.status for span in spans], [(m.index, m.verdict) for span in spans for m in span.markers]


@pytest.mark.parametrize(
    "marker",
    [
        "[loom]", "[loom.docx]", "[loom.docx, p. 4]", "[loom.docx#page=2]", "(Source: loom.docx)", "(loom.docx)",
        "[Quelle: loom]", "(loom, clause 9)", "[S2]", "[2, cl. 6.2]", "[web:2]", "{{cite:2}}",
        "%[2]%", "##1$$", "【3:7†loom.docx】",
        "([example.com](https://example.com/loom?v=2&utm_source=chat))", "[source](http://example.com/loom/?v=2#top)",
        "(https://example.com/loom?v=2)", "[[1]](https://example.com/loom?v=2)",
    ],
)  # fmt: skip
@pytest.mark.parametrize("shape", ["{claim} {marker}.", "{claim}. {marker}"])
def test_a_source_is_checked_by_whatever_names_it(marker, shape):
    assert read(shape.format(claim=LOOM, marker=marker)) == (["supported"], [(2, "ok")])
    assert read(shape.format(claim=KILN, marker=marker)) == (["supported"], [(2, "weak_support")])


@pytest.mark.parametrize(
    "marker",
    ["[rules.pdf]", "(Source: rules.pdf)", "【3:7†rules.pdf】", "([example.org](https://example.org/rules))"],
)
def test_a_name_that_no_source_has_is_missing(marker):
    assert read(f"{KILN} {marker}.") == (["supported"], [(0, "missing_source")])


def test_an_unknown_id_is_missing_where_the_answer_cites_by_id():
    assert read(f"{KILN} [kiln]. {LOOM} [manual].")[1] == [(1, "ok"), (0, "missing_source")]
    assert read(f"{KILN} [1]. {LOOM} [manual].")[1] == [(1, "ok")]


def test_a_bracket_may_list_names():
    assert read(f"{KILN} and {LOOM.lower()} [kiln; loom.docx].")[1] == [(1, "ok"), (2, "ok")]


def test_the_words_of_a_link_stay_in_the_claim():
    assert read("The loom needs [weekly oiling](https://example.com/loom?v=2).") == (
        ["supported"],
        [(2, "ok")],
    )
    assert read("The loom needs [daily oiling](https://example.com/loom?v=2).")[0] == ["unsupported"]


@pytest.mark.parametrize(
    "answer",
    [
        "Pass the name as argv[2][1] to it.",
        "It cools overnigt [sic].",
        "Send it to [name] at once.",
        "The kiln (a large oven) cools.",
        "Book it at https://example.org/booking today.",
        "Save it as notes.txt first.",
    ],
)
def test_other_names_are_no_markers(answer):
    assert read(answer)[1] == []
