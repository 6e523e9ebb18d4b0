"""A real chat model behind a local server. It is too small to judge well, so only the promises are checked."""

import pytest

from pincite import CitationConfig, cite
from tests.support.chat_server import ChatServer, completion

SOURCE = "Tiles crack in frost. The kiln cools overnight."
EVENT = {"answer_id": "a", "answer": "The kiln stays hot for weeks.", "sources": [SOURCE]}


@pytest.mark.extras
def test_whatever_it_replies_the_evidence_is_exact_or_the_core_stands():
    from transformers import pipeline

    model, said = pipeline("text-generation", "HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32"), []

    def reply(_):
        [result] = model(chat.requests[-1]["messages"], max_new_tokens=40, do_sample=False)
        said.append(result["generated_text"][-1]["content"])
        return completion(said[-1])

    with ChatServer(reply) as chat:
        (span,) = cite(
            EVENT, config=CitationConfig(llm_url=chat.url, llm_model="small", llm_timeout=600)
        ).spans
    assert len(said) == 1 and said[0]
    assert all(SOURCE[each.char_start : each.char_end] == each.evidence for each in span.citations)
    if span.judged_by is None:
        assert span.reasons.pop().code == "second_opinion_failed"
        assert [span] == cite(EVENT).spans
