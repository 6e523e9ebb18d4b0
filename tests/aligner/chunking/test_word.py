"""A DOCX file gives the text that Word shows."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pincite import chunk_document
from pincite.chunking.word.text import word_to_text
from tests.support.word_files import level, make_docx, numbered, paragraph, run, values

NUMBERING = f"""
<w:abstractNum w:abstractNumId="0">
  {level(0, "decimal", "%1.", pStyle="H1")}{level(1, "decimal", "%1.%2", pStyle="H2")}
  {level(2, "lowerLetter", "(%3)")}{level(3, "lowerRoman", "(%4)")}
</w:abstractNum>
<w:abstractNum w:abstractNumId="1">
  {level(0, "upperRoman", "Article %1")}{level(1, "decimalZero", "Section %1.%2", isLgl=1)}
  {level(2, "bullet", "o")}
</w:abstractNum>
<w:num w:numId="1">{values(abstractNumId=0)}</w:num>
<w:num w:numId="2">{values(abstractNumId=1)}</w:num>
<w:num w:numId="3">
  {values(abstractNumId=0)}<w:lvlOverride w:ilvl="0">{values(startOverride=7)}</w:lvlOverride>
</w:num>
"""
STYLES = f"""
<w:style w:type="paragraph" w:styleId="H1">
  {values(name="heading 1")}<w:pPr><w:numPr>{values(numId=1)}</w:numPr></w:pPr>
</w:style>
<w:style w:type="paragraph" w:styleId="H2">{values(name="heading 2", basedOn="H1")}</w:style>
<w:style w:type="paragraph" w:styleId="Own">{values(name="Own")}<w:pPr>{values(outlineLvl=2)}</w:pPr></w:style>
<w:style w:type="character" w:styleId="Up">
  {values(name="Up", basedOn="Up")}<w:rPr>{values(vertAlign="superscript")}</w:rPr>
</w:style>
"""
CLAUSE = "The fee is due within thirty days of the invoice."


def blocks(*body, **parts):
    return word_to_text(make_docx("".join(body), styles=STYLES, numbering=NUMBERING, **parts)).split("\n\n")


def test_styles_give_headings_and_numbers_but_a_clause_is_no_heading():
    assert blocks(
        paragraph("Fees", values(pStyle="H1")),
        paragraph("Payment", values(pStyle="H2")),
        paragraph(CLAUSE, values(pStyle="H2")),
        paragraph("Annex", values(pStyle="H1") + numbered(0)),
        paragraph("Prices", values(pStyle="Own")),
    ) == ["# 1. Fees", "## 1.1 Payment", f"1.2 {CLAUSE}", "# Annex", "### Prices"]


@pytest.mark.parametrize(
    ("places", "numbers"),
    [
        ("10 11 12 13 13 12 11 12 10 11", "1., 1.1, (a), (i), (ii), (b), 1.2, (a), 2., 2.1"),
        ("20 21 20 21 22 21", "Article I, Section 1.01, Article II, Section 2.01, -, Section 2.02"),
        ("10 20 10 30 31 30", "1., Article I, 2., 7., 7.1, 8."),
        ("11 10", "1.1, 2."),
    ],
)
def test_numbers_are_counted_as_word_counts_them(places, numbers):
    body = [paragraph("x", numbered(*place)) for place in places.split()]
    assert blocks(*body) == [f"{number} x" for number in numbers.split(", ")]


def test_tracked_changes_are_accepted_and_hidden_text_is_left_out():
    deleted = "<w:del><w:r><w:delText>50</w:delText></w:r></w:del>"
    field = "<w:r><w:instrText>REF x</w:instrText></w:r>"
    changed = (
        f"{run('Now ')}{deleted}<w:ins>{run('4')}</w:ins><w:hyperlink>{run('0', vanish=0)}</w:hyperlink>"
    )
    assert blocks(
        paragraph(deleted, numbered(1) + "<w:rPr><w:del/></w:rPr>"),
        paragraph(changed + field + run("9", vanish=1) + run("8", strike="true"), numbered(1)),
        f"<w:sdt><w:sdtContent>{paragraph('In a form.')}</w:sdtContent></w:sdt>",
        f"<w:moveFrom>{paragraph('Moved.')}</w:moveFrom>",
    ) == ["1. Now 40", "In a form."]


def test_notes_and_powers_do_not_join_a_figure():
    note = '<w:r><w:footnoteReference w:id="5"/></w:r>'
    text = (
        run("$50")
        + note
        + run(" for 10")
        + run("6", rStyle="Up")
        + run(" of CO")
        + run("2", vertAlign="subscript")
    )
    notes = "".join(f'<w:footnote w:id="{n}">{paragraph(f"Note {n}.")}</w:footnote>' for n in (4, 5))
    assert blocks(paragraph(text), footnotes=notes) == ["$50¹ for 10⁶ of CO₂", "# Notes", "¹ Note 5."]


def test_a_text_box_is_read_once():
    box = f"<w:txbxContent>{paragraph('10 items')}</w:txbxContent>"
    both = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    assert blocks(paragraph(f"{run('Fee 5')}<w:r>{both}</w:r>")) == ["Fee 5", "10 items"]


def test_a_table_keeps_its_columns():
    def cell(*texts, span=1):
        return f"<w:tc><w:tcPr>{values(gridSpan=span)}</w:tcPr>{''.join(map(paragraph, texts))}</w:tc>"

    rows = [
        cell("Plan") + cell("Seats") + cell("Fee"),
        cell("A|B") + cell("5", "10") + cell("$9"),
        "<w:trPr><w:del/></w:trPr>" + cell("Old"),
        cell("Total", span=2) + cell("$9"),
    ]
    [table] = blocks("<w:tbl>", *(f"<w:tr>{row}</w:tr>" for row in rows), "</w:tbl>")
    assert table.splitlines() == [
        "| Plan | Seats | Fee |",
        "| --- | --- | --- |",
        r"| A\|B | 5 10 | $9 |",
        "| Total |  | $9 |",
    ]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda: " " * 40_000_000, "would unpack to 40,00"),
        (lambda: "<w:p/>" * 1_000_000, "XML tags; the limit"),
        (lambda: "<w:p>", "damaged"),
        (lambda: "<w:sdt>" * 5000 + "</w:sdt>" * 5000, "damaged"),
    ],
)
def test_a_file_that_is_refused(body, cause):
    with pytest.raises(ValueError, match=f"is not a readable DOCX file: .*{cause}"):
        chunk_document(make_docx(body()))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 1), max_size=20))
def test_numbers_rise_without_a_gap(depths):
    expected, section, clause = [], 0, 0
    for depth in (0, *depths):
        section, clause = (section, clause + 1) if depth else (section + 1, 0)
        expected.append(f"{section}.{clause or ''} x")
    assert blocks(*(paragraph("x", numbered(1, depth)) for depth in (0, *depths))) == expected
