"""The rows of evaluation frameworks, as answer events."""

from pincite_schemas.parsing import JsonObject

# RAGAS, then DeepEval. DeepEval's `context` and RAGAS's `reference_contexts` are not what was retrieved.
_COLUMNS = {
    "answer": ("response", "actual_output", "actualOutput"),
    "sources": ("retrieved_contexts", "contexts", "retrieval_context", "retrievalContext"),
    "question": ("user_input", "input"),
}


def as_event_record(row: JsonObject, number: int) -> tuple[JsonObject, dict[str, str]]:
    """The row under an answer event's names, and the column that each renamed field came from."""
    record, columns = dict(row), {}
    if row.get("answer_id") is None and row.get("answerId") is None:
        record["answer_id"] = str(number)
    for field, names in _COLUMNS.items():
        name = next((name for name in (field, *names) if row.get(name) is not None), field)
        # The input of a conversation is a list of turns, which is no reason to refuse the row.
        if name != field and (field != "question" or isinstance(row[name], str)):
            record[field], columns[field] = row[name], name
    if columns.get("sources") == "retrieved_contexts":
        record["sources"] = _named(record["sources"], row.get("retrieved_context_ids"))
    return record, columns


def _named(texts: object, ids: object) -> object:
    if not (isinstance(texts, list) and isinstance(ids, list) and len(texts) == len(ids)):
        return texts
    pairs = zip(ids, texts, strict=True)
    return [{"id": name, "text": text} if isinstance(text, str) else text for name, text in pairs]
