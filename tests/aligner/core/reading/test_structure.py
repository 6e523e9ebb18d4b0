import csv
import io
import json
import random

import pytest

from fuzz.targets import records
from pincite.core.reading.fields import KEY
from pincite.core.reading.prepared import PreparedText
from pincite.core.reading.wording import in_words
from pincite.core.text.language import ENGLISH
from pincite.core.text.tokenizer import Scanner

SCANNER = Scanner(ENGLISH, True, True, True, None)
HEADINGS = ["Depot", "Vans", "Drivers", "Routes", "Parcels"]
LABELS = ["Ghent", "Lyon", "Porto", "Turin", "Graz", "Cork"]


def delimited(rows, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue()


def markdown(rows, joint="\n"):
    return joint.join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


FORMATS = {
    "markdown": markdown,
    "markdown on one line": lambda rows: markdown(rows, " "),
    "csv": lambda rows: delimited(rows, ","),
    "semicolons": lambda rows: delimited(rows, ";"),
    "tabs": lambda rows: delimited(rows, "\t"),
    "aligned": lambda rows: "\n".join("".join(cell.ljust(12) for cell in row) for row in rows),
    "spaces": lambda rows: "\n".join(" ".join(row) for row in rows),
    "html": lambda rows: "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows),
    "json": lambda rows: json.dumps(objects(rows)),
    "indented json": lambda rows: json.dumps({"result": objects(rows)}, indent=2),
    "json lines": lambda rows: "\n".join(map(json.dumps, objects(rows))),
    "json rows": lambda rows: json.dumps({"columns": rows[0], "rows": rows[1:]}),
    "json in json": lambda rows: json.dumps({"text": json.dumps(objects(rows))}),
    "python": lambda rows: repr(objects(rows)),
    "keyed lines": lambda rows: "\n".join(f"{k}: {v}" for each in objects(rows) for k, v in each.items()),
}


def random_rows(chance):
    width = chance.randint(3, len(HEADINGS))
    labels = chance.sample(LABELS, chance.randint(2, len(LABELS)))
    return [
        HEADINGS[:width],
        *([each, *(str(chance.randint(101, 999)) for _ in range(width - 1))] for each in labels),
    ]


def prepared(text):
    return PreparedText(text, None, SCANNER)


def figures_by_place(text):
    fields = prepared(text).fields

    def written(field):
        return text[field.start : field.end]

    return {
        (written(fields[field.record.label]), written(field.key)): written(field)
        for field in fields
        if field.kind != KEY and written(field).isdigit()
    }


@pytest.mark.parametrize("name", FORMATS)
def test_each_figure_is_found_in_its_row_and_column(name):
    for seed in range(8):
        rows = random_rows(random.Random(seed))
        wanted = {(row[0], rows[0][at]): row[at] for row in rows[1:] for at in range(1, len(row))}
        text = f"The fleet is listed below.\n\n{FORMATS[name](rows)}\n\nIt is counted each spring."
        assert figures_by_place(text) == wanted, text


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_table_is_still_cited_exactly(name):
    chance = random.Random(name)
    for _ in range(12):
        text = list(FORMATS[name](random_rows(chance)))
        for _ in range(4):
            text[chance.randrange(len(text))] = chance.choice(["", *'"\\|{}[]<&$\n,:', "&amp;", "\\u00e9"])
        start = chance.randrange(30)
        records(f"Lyon has 12 more vans than Porto, 340 in total.\0{''.join(text)[start:]}".encode())


@pytest.mark.parametrize(
    "prose",
    [
        "Ann: We should ship on Friday.\nBo: I would rather wait a week.\nAnn: Then let us wait.",
        "The fee is $5, or $7 with delivery, and\nthe rest is $20, or $30 in May, and\nit is due in 3, 4 or 5 days.",
        "1.\tThe tenant shall pay the rent.\n2.\tThe landlord shall insure the building.",
        "See [1] and {the annex}, where a < b.",
    ],
)
def test_prose_is_no_table(prose):
    assert prepared(prose).fields == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            '{"seatsInUse": 37, "auto_renew": false, "note": "caf\\u00e9"}',
            "seats In Use: 37; auto renew: no; note: café.",
        ),
        (
            "Sales (in thousands)\n\n| Region | 2024 |\n|---|---|\n| North | 48,200 |",
            "Region: North; 2024: 48,200 thousand.",
        ),
        ("<p>Fish &amp; chips cost &pound;9.</p>", "Fish & chips cost £9."),
    ],
)
def test_the_last_sentence_in_words(text, words):
    source = prepared(text)
    assert in_words(source, source.sentence_count() - 1) == words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("10⁶ cells", "1,000,000 cells"),
        ("2.5 × 10⁻³ g", "0.0025 g"),
        ("2.5e-3 g", "0.0025 g"),
        ("10<sup>3</sup> cells", "1000 cells"),
        ("dose ≤ 5 mg", "dose under 5 mg"),
        ("9:0-17:30", "9 am - 5:30 pm"),
        ("2025-02-11T09:30:00Z", "2025-02-11 9:30"),
    ],
)
def test_notation_is_read_as_what_it_means(one, other):
    assert list(prepared(one).tokens.terms) == list(prepared(other).tokens.terms)
