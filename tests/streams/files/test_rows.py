"""Ids, and other programs' names for answers and sources."""

import json

import pytest

from pincite_schemas import Limits
from pincite_streams.files import AnswerFile, RawRecord, read_answer

ROW = {"answer": "A.", "contexts": ["One.", "Two."]}


def read(row):
    return read_answer(RawRecord(5, 5, json.dumps(row)), "f", Limits())


@pytest.mark.parametrize(
    ("ids", "expected"),
    [({"id": "req-77"}, "req-77"), ({"id": 0}, "0"), ({"id": "x", "answer_id": "a"}, "a"), ({"id": {}}, "5")],
)
def test_an_id_column_names_the_answer(ids, expected):
    assert read(ROW | ids).event.answer_id == expected


@pytest.mark.parametrize("column", ["contexts", "retrieved_contexts", "retrieval_context", "sources"])
@pytest.mark.parametrize("ids", [["p", "msa"], "p, msa"])
def test_context_ids_name_the_sources(column, ids):
    event = read({"answer": "A.", column: ["One.", "Two."], "retrieved_context_ids": ids}).event
    assert [(source.id, source.text) for source in event.sources] == [("p", "One."), ("msa", "Two.")]


def test_ids_and_contexts_must_agree_in_number():
    problem = read(ROW | {"retrieved_context_ids": ["msa"]})
    assert "retrieved_context_ids: the ids and the contexts differ in number: 1 and 2" in str(problem)


def test_a_table_in_joined_contexts_is_not_cut_at_its_bars():
    problem = read({"actual_output": "A.", "retrieval_context": "| a | b |\n|---|---|\n| 1 | 2 |"})
    assert "holds a table" in str(problem)


FIELDS = {"page_content": "One.", "metadata": {"source": "a.pdf"}}


@pytest.mark.parametrize(
    "document",
    [
        {"id": None, **FIELDS, "type": "Document"},
        {"lc": 1, "type": "constructor", "id": ["langchain", "schema", "Document"], "kwargs": FIELDS},
        {"pageContent": "One.", "metadata": {"source": "a.pdf"}},
    ],
)
def test_a_langchain_document_is_a_source(document):
    first, second = read({"answer": "A.", "sources": ["Zero.", document]}).event.sources
    assert (first, second.id, second.text) == ("Zero.", "a.pdf", "One.")


def test_ids_for_kafka_differ_between_files_and_stay_for_one_file(tmp_path):
    def ids(name, *answers):
        (tmp_path / name).write_text("\n".join(json.dumps(ROW | {"answer": each}) for each in answers))
        with AnswerFile(tmp_path / name, Limits()) as file:
            return [file.unique_id(raw) for batch in file.batches() for raw in batch]

    first = ids("a", "A.", "A.")
    assert len({*first, *ids("b", "A.", "A."), *ids("a", "B.")}) == 5
    assert ids("a", "A.", "A.", "More.")[:2] == first
