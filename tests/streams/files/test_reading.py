"""Files as users have them give the same events as a clean one, or name the line and the cause."""

import bz2
import gzip
import io
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pincite_schemas import Limits, Source, convert_answer
from pincite_streams.files import Answer, read_answer, read_answers
from pincite_streams.files.decoding import text_blocks
from pincite_streams.files.splitting import split_records

ROWS = [
    {
        "answer_id": "a",
        "answer": 'He said "}]" \\ [1].\n{',
        "sources": [{"id": "d", "text": "Café 😀\u2028"}],
    },
    {"answer_id": "b", "answer": "\\", "sources": ["one", "two"], "labels": [{"x": [{}]}]},
    {"answer_id": "c", "answer": "", "sources": []},
]
EVENTS = [convert_answer(row) for row in ROWS]
A, B, C = (json.dumps(row, ensure_ascii=False) for row in ROWS)
LINES = f"{A}\n{B}\n{C}\n"


def pretty(value, indent=2):
    return json.dumps(value, indent=indent)


LAYOUTS = {
    "lines": LINES,
    "no last line end": LINES.rstrip(),
    "blank lines": f"\n  \n{A}\n\n\t\n  {B}  \n{C}\n\n",
    "crlf": LINES.replace("\n", "\r\n"),
    "cr": LINES.replace("\n", "\r"),
    "joined files with marks": f"{A}\n\ufeff{B}\n\ufeff{C}",
    "array": json.dumps(ROWS),
    "array of lines": f"[\n{A},\n{B},\n{C},\n]\n",
    "pretty array": pretty(ROWS),
    "unindented array": pretty(ROWS, 0),
    "two arrays": f"[{A}]\n[]\n[{B}, {C}]",
    "pretty objects": "\n".join(map(pretty, ROWS)),
    "unindented objects": "".join(pretty(row, 0) for row in ROWS),
    "lines, then a pretty object": f"{A}\n{B}\n{pretty(ROWS[2])}",
    "wrapped by hand": "\n".join([A.replace('"sources": [', '"sources": [\n'), B, C]),
}
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def read(data, block=1 << 20, **limits):
    data = data.encode() if isinstance(data, str) else data
    texts = text_blocks(io.BufferedReader(io.BytesIO(data)))
    blocks = (text[at : at + block] for text in texts for at in range(0, len(text), block))
    batches = split_records(blocks, Limits(**limits))
    return [read_answer(raw, "f", Limits(**limits)) for batch in batches for raw in batch]


def outline(items):
    return [
        item.event.answer_id if isinstance(item, Answer) else (item.line, item.error.reason) for item in items
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_in_every_encoding(layout):
    for encoding in ENCODINGS:
        plain = LAYOUTS[layout].encode(encoding)
        for data in (
            plain,
            gzip.compress(plain),
            gzip.compress(plain[:51]) + gzip.compress(plain[51:]) + b"\0",
        ):
            for block in (1, 7, 1 << 20):
                items = read(data, block)
                assert [item.event for item in items] == EVENTS, (encoding, block)
                assert [item.record for item in items] == ROWS


# The bytes are the test's id, so a timestamp in them would differ between pytest's workers.
@pytest.mark.parametrize("data", [b"", b"\n\n", b"[]", b"\xef\xbb\xbf", gzip.compress(b"", mtime=0)])
def test_a_file_without_records(data):
    assert read(data) == []


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_line_cut_anywhere_costs_only_that_line(ending):
    for cut in range(1, len(A)):
        for position in range(3):
            lines = [B, C]
            lines.insert(position, A[:cut])
            expected = ["b", "c"]
            expected.insert(position, (position + 1, "invalid_json"))
            assert outline(read(ending.join(lines), block=5)) == expected, A[:cut]


@pytest.mark.parametrize("junk", ["not json", "{broken", "[INFO] started", "[[[[", "}", "42", '"text"', "\0"])
def test_a_line_of_something_else(junk):
    first, *good, last = outline(read(f"{junk}\n{A}\n{B}\n{junk}"))
    assert (first[0], good, last[0]) == (1, ["a", "b"], 4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"[{A}, 5, null, [1], {B}]", ["a", *[(1, "invalid_field")] * 3, "b"]),
        (f"[{A[:-1]}, {B}, {C[:-1]}]\n", [(1, "invalid_json"), "b", (1, "invalid_json")]),
        (f"[{A}}}, {B}]", ["a", (1, "invalid_json"), "b"]),
        (f"[\n {A[:-1]},\n {B}\n]", [(2, "invalid_json"), "b"]),
        (f"[\n {A[:20]}\n {B}\n]", [(2, "invalid_json"), "b"]),
        (f"[\n{A},\n{B}", ["a", "b", (3, "invalid_json")]),
        (pretty(ROWS).replace('"b",', '"b"'), ["a", (14, "invalid_json"), "c"]),
        (pretty(ROWS).replace('"b",', '"b,'), ["a", (13, "invalid_json"), "c"]),
        (pretty(ROWS[0])[:-1] + pretty(ROWS[2]), [(9, "invalid_json"), "c"]),
    ],
)
def test_a_broken_item_is_named_by_the_line_of_its_fault(text, expected):
    assert outline(read(text)) == outline(read(text, block=1)) == expected


def test_bad_characters_cost_only_their_record():
    latin = f"{B}\n".encode() + '{"answer": "café", "sources": []}\n'.encode("cp1252") + C.encode()
    halved = f'{B}\n{{"answer": "\ud83d", "sources": []}}\n{C}'.encode("utf-16", "surrogatepass")
    assert outline(read(latin)) == outline(read(halved)) == ["b", (2, "invalid_unicode"), "c"]


@pytest.mark.parametrize(
    ("data", "good", "cause"),
    [
        (gzip.compress(LINES.encode())[:-4], 3, "gzip file is cut short"),
        (gzip.compress(LINES.encode()) + b"junk", 3, "gzip file is damaged"),
        (LINES.encode("utf-16") + b"x", 3, "not valid UTF-16"),
        (bz2.compress(LINES.encode()), 0, "bzip2"),
        (b"%PDF-1.7\n1 0 obj\n", 0, "pincite chunk"),
    ],
    ids=["cut", "damaged", "odd byte", "bzip2", "pdf"],
)
def test_a_file_that_cannot_be_read_to_its_end(data, good, cause):
    *answers, problem = read(data)
    assert [answer.event for answer in answers] == EVENTS[:good]
    assert cause in str(problem)


@pytest.mark.parametrize(
    "row",
    [
        {"user_input": "Q?", "response": "A.", "retrieved_contexts": ["S."], "reference_contexts": ["no"]},
        {"question": "Q?", "answer": "A.", "contexts": ["S."], "ground_truth": "no"},
        {"input": "Q?", "actual_output": "A.", "retrieval_context": ["S."], "context": ["no"]},
        {"input": "Q?", "actualOutput": "A.", "retrievalContext": ["S."], "answer_id": None},
    ],
)
def test_rows_of_evaluation_frameworks(row):
    *_, item = read(f"{A}\n\nbad\n{json.dumps(row)}")
    assert item.event == convert_answer(
        {"answer_id": "3", "question": "Q?", "answer": "A.", "sources": ["S."]}
    )
    assert (item.record, item.line) == (row, 4)


def test_ragas_context_ids_name_the_sources():
    [item] = read(json.dumps({"response": "A.", "retrieved_contexts": ["S."], "retrieved_context_ids": [7]}))
    assert item.event.sources == [Source(id="7", text="S.")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (
            {"answer_id": "x", "answer": "A.", "soruces": ["S."]},
            "f, line 2 (record 1, answer_id x): sources: is required, and is missing or null; "
            "is 'soruces' a misspelling of it? [missing_field]",
        ),
        (
            {"actual_output": "A.", "retrieval_context": None, "context": ["S."]},
            "f, line 2 (record 1): sources: is required, and is missing or null [missing_field]",
        ),
        (
            {"response": "A.", "retrieved_contexts": [5]},
            "f, line 2 (record 1): retrieved_contexts[0]: "
            "expected string or object, got integer [invalid_field]",
        ),
    ],
)
def test_a_problem_names_the_line_the_field_and_the_cause(row, message):
    assert [str(item) for item in read("\n" + json.dumps(row))] == [message]


@pytest.mark.parametrize("block", [1, 1 << 20])
def test_the_size_limit_is_exact(block):
    size = len(A.encode())
    for text in (f"{A}\r\n{C}", f"[{A}, {C}]"):
        assert outline(read(text, block, max_event_bytes=size)) == ["a", "c"]
        assert outline(read(text, block, max_event_bytes=size - 1)) == [(1, "max_event_bytes"), "c"]


@pytest.mark.parametrize(
    ("start", "end"),
    [('{"answer": "', f'"}}\n{C}'), ('[{"answer": "', f'"}},{C}]'), ('{\n"answer": "', f'"\n}}\n{C}')],
    ids=["line", "array", "pretty"],
)
def test_a_huge_record_is_refused_without_being_held(tmp_path, start, end):
    path = tmp_path / "huge.json.gz"
    path.write_bytes(gzip.compress(start.encode() + b"x" * 30_000_000 + end.encode(), 1))
    tracemalloc.start()
    try:
        items = list(read_answers(path, Limits(max_event_bytes=1000)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert outline(items) == [(1, "max_event_bytes"), "c"]
    assert peak < 3_000_000


@pytest.mark.parametrize("opening", ["", "["])
def test_a_record_is_handed_over_before_more_is_read(opening):
    def blocks():
        yield f"{opening}{A}\n"
        pytest.fail("read on before handing over the first record")

    assert next(split_records(blocks(), Limits()))[0].data == A


PIECES = [*'{}[]",:\\\n\r ', "\ufeff", "1", "x", A, C]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20), st.integers(1, 9))
def test_the_size_of_the_reads_changes_nothing(pieces, block):
    text = "".join(pieces)
    assert list(map(str, read(text, block))) == list(map(str, read(text)))
