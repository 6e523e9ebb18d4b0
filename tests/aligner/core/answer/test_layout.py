"""Whatever the pieces of an answer, its spans and markers stay exact and in order."""

from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz.targets import assert_exact
from pincite import cite
from pincite_schemas import AnswerEvent, Attribution, Source

PIECES = [
    "Yes", "No", ".", ",", ":", "\n", "\n\n", "**", "**Fee:**", "**Fee.**", "- ", "## ", "|", "\n|---|---|\n", "(", ")",
    "[1]", "[lease]", "[x.pdf]", "[a](https://a.example/x)", "<think>", "</think>", "<details>", "Sources:", "fee",
    "\n| | fee | 40 |\n|-|-|-|\n| fee | ",
    "40", "is due", "or", "but", "the sources do not mention", "is not stated in the documents", "let me know",
    "Die Frist ist nicht", "ein", "Jahr", "Kündigungsfrist", "1.", "1.250", "ne", "que", "le loyer est", "treinta y",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map(" ".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=300, phases=["generate"])
@given(texts, texts, st.sampled_from([None, "Is the fee due?", "Wie lang ist die Frist?"]), st.booleans())
def test_any_answer_is_read_exactly(answer, text, question, is_attributed):
    event = AnswerEvent(
        answer_id="a",
        answer=answer,
        question=question,
        sources=[Source(id="lease", text=text, url="https://a.example/x")],
        attributions=[Attribution(char_start=0, char_end=len(answer) // 2 + 1, index=1)]
        if is_attributed
        else None,
    )
    cited = cite(event)
    assert_exact(event, cited)
    edges = [
        edge for span in cited.spans for edge in (span.answer_span.char_start, span.answer_span.char_end)
    ]
    assert edges == sorted(edges)
    for span in cited.spans:
        assert all(reason.answer_words is None or reason.answer_words for reason in span.reasons)
