"""Verdicts while an answer streams."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pincite import CitationConfig, CitationStream, Citer, cite
from pincite.engine.pipeline import Pipeline
from pincite_schemas import InvalidEventError

SOURCES = [
    "The café 🌍 opens at seven on weekdays. Orlo Inc. pays $3.50 for each crate.",
    "The tenant shall not keep pets or sublet the flat. 咖啡馆七点开门。露台九点关闭。",
]
EVENT = {"answer_id": "a-1", "sources": SOURCES}
OPENS = "The café 🌍 opens at seven on weekdays"
ANSWERS = [
    f"{OPENS}. [1] Orlo Inc. pays $4.50 for each crate.[1][2] Dogs are welcome. (Passage 2) That is all.",
    f"{OPENS}.\n[1]\n\nOrlo Inc. pays $3.50 for each crate. {OPENS} [[1]](https://example.org/a.b). Bye!",
    "The tenant shall not:\n- keep pets [2]\n- sublet the flat [2]\n\nSources:\n[1] Hours\n[2] Lease",
    f"<think>\nMaybe nine [5]. No.\n\nSeven, then. Yes.\n</think>\n{OPENS} [1].\n```\nx = a[1]. B\n```\nDone.",
    f"| Place | Opens |\n|---|---|\n| café | seven [1] |\n\nHours\n=====\n{OPENS}.",
    "咖啡馆七点开门。【2】露台九点关闭。【2】",
    f"{OPENS} [1]. Orlo Inc. pays $4.50 for each crate [1].\n\n" * 28,
]
FRAGMENTS = [
    *(OPENS, "keep pets", "Orlo Inc.", "Yes", "露台九点关闭。", "Sources:", "<think>", "</think>", "```"),
    *("[1]", "[9]", "[", "]", "(", "Passage 2", ". ", ".", "?", " ", "\n", "\n\n", "- ", "|", "---", "# "),
]


def pieces(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    fragments=st.lists(st.sampled_from(FRAGMENTS), max_size=30),
    cuts=st.lists(st.integers(0, 300)),
    granularity=st.sampled_from(["sentence", "clause", "paragraph"]),
    unit=st.sampled_from(["codepoint", "utf16", "utf8"]),
)
def test_the_result_is_that_of_cite_however_the_tokens_were_cut(fragments, cuts, granularity, unit):
    answer, event = "".join(fragments), EVENT | {"offset_unit": unit}
    edges = [0, *sorted(cuts), len(answer) + 300]
    config = CitationConfig(granularity=granularity)
    stream = CitationStream(event, Citer(config))
    early = list(stream.follow(answer[start:end] for start, end in pairwise(edges)))
    assert stream.result == cite(event | {"answer": answer}, config=config)
    encoding, width = {"codepoint": ("utf-32-le", 4), "utf16": ("utf-16-le", 2), "utf8": ("utf-8", 1)}[unit]
    for own in (span.answer_span for span in early):
        assert (
            answer.encode(encoding)[own.char_start * width : own.char_end * width].decode(encoding)
            == own.text
        )
    ends = [span.answer_span.char_end for span in early]
    assert ends == sorted(set(ends))


@pytest.mark.parametrize("answer", ANSWERS, ids=range(len(ANSWERS)))
@pytest.mark.parametrize(
    ("size", "granularity", "unit"),
    [(1, "sentence", "utf8"), (7, "paragraph", "utf16"), (90, "clause", "codepoint")],
)
def test_the_spans_that_come_early_are_those_of_the_result(answer, size, granularity, unit):
    stream = CitationStream(EVENT | {"offset_unit": unit}, Citer(CitationConfig(granularity=granularity)))
    assert list(stream.follow(pieces(answer, size))) == stream.result.spans


def test_a_span_waits_for_its_markers_and_no_longer():
    stream = CitationStream(EVENT)
    assert [stream.feed(token) for token in (OPENS, ". ", None, "[", "1] ", "[2", "] ", "Dogs")] == [[]] * 8
    (span,) = stream.feed(" are")
    assert [marker.index for marker in span.markers] == [1, 2]
    assert [span.answer_span.text for span in stream.finish()] == ["Dogs are"]


async def test_the_async_form_gives_the_same_as_it_goes():
    sent = []

    async def tokens():
        for token in pieces(ANSWERS[0], 3):
            sent.append(token)
            yield token

    stream = CitationStream(EVENT)
    seen = [(span, len(sent)) async for span in stream.afollow(tokens())]
    assert [span for span, _ in seen] == cite(EVENT | {"answer": ANSWERS[0]}).spans == stream.result.spans
    assert seen[0][1] < len(sent) / 2


@pytest.mark.parametrize(
    ("opening", "repeated"),
    [("", f"{OPENS} [1]. "), ("<think>", "Maybe nine. "), ("```\n", "x = 1\n"), ("", "pays 3.50 and ")],
)
def test_the_text_that_is_read_grows_in_step_with_the_answer(opening, repeated, monkeypatch):
    read, layout = [], Pipeline.layout

    def counted(self, text, *others):
        read.append(len(text))
        return layout(self, text, *others)

    monkeypatch.setattr(Pipeline, "layout", counted)
    citer = Citer(cache_bytes=10**6)
    stream, costs = CitationStream(EVENT, citer), []
    stream.feed(opening)
    for _ in range(3):
        for token in pieces(repeated * (2600 // len(repeated)), 200):
            stream.feed(token)
        costs.append(sum(read))
        read.clear()
    stream.finish()
    assert 0 < costs[2] <= 1.2 * costs[1]
    assert (citer.cache_misses, citer.cache_hits) == (len(SOURCES), 0)


def test_misuse_is_named():
    stream = CitationStream(EVENT)
    with pytest.raises(TypeError, match="not bytes"):
        stream.feed(b"The")
    with pytest.raises(InvalidEventError, match="max_answer_chars"):
        stream.feed("a" * 200_001)
    with pytest.raises(RuntimeError, match="has not ended"):
        _ = stream.result
    assert stream.finish() == stream.finish() == []
    with pytest.raises(RuntimeError, match="has ended"):
        stream.feed("More")
    with pytest.raises(ValueError, match="must have no answer"):
        CitationStream(EVENT | {"answer": "Given."})
