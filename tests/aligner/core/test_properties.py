import gc
import os
import random
import subprocess
import sys
from itertools import chain

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from librt.vecs import vec
from mypy_extensions import i32, i64

from benchmarks.workloads import Writer
from pincite import (
    CitationConfig,
    Citer,
    PreparedCorpus,
    SourceChunk,
    align_citations,
    cite,
    is_compiled,
)
from pincite.core.search import alignment
from pincite.engine import plain_loops
from pincite_schemas import encode
from tests.support.requirements import ROOT

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

PIECES = [
    "fee", "lease", "tenant", "pays", "not", "Orlo", "days", "the", "may", "before", "30", "1,5", "$4M", "twenty",
    "oﬃce", "İstanbul", "Straße", "e\u0301te\u0301", "👩\u200d💻", "𝒜", "so\xadft", "ter-\nm", "9:30",
    "租客支付", "किराया", "ค่าน้ำ", "١٥",
    ". ", ".\n\n", ", ", "[1]", "[2-3]", "**", "- ", "\r\n", "\x00", "’s", "n't", "(", ")", ":\n",
    "[t]he", "pay[s]", "[sic]", "(emphasis added)", "and", "respectively", "or more", "to",
]  # fmt: skip
texts = st.lists(
    st.sampled_from(PIECES) | st.text(st.characters(codec="utf-8"), max_size=3), max_size=30
).map(" ".join)
ENCODINGS = {"codepoint": ("utf-32-le", 4), "utf16": ("utf-16-le", 2), "utf8": ("utf-8", 1)}


def cut(text, start, end, unit):
    encoding, width = ENCODINGS[unit]
    return text.encode(encoding)[start * width : end * width].decode(encoding)


def length(text, unit):
    encoding, width = ENCODINGS[unit]
    return len(text.encode(encoding)) // width


def test_the_core_is_compiled():
    assert is_compiled()


@seeded
@given(texts, texts, texts, st.sampled_from(list(ENCODINGS)), st.data())
def test_every_offset_slices_back_to_its_text(before, shared, after, unit, data):
    document, answer = f"{before} {shared} {after}", f"{after}\n\n{shared}"
    edges = sorted(data.draw(st.lists(st.integers(0, len(document)), min_size=3, max_size=3)))
    chunks = [
        {"id": "d", "text": document[start:end], "doc_char_start": length(document[:start], unit)}
        for start, end in ((edges[1], len(document)), (edges[0], edges[2]))
    ]
    cited = cite({"answer_id": "a", "answer": answer, "sources": chunks, "offset_unit": unit})
    for span in cited.spans:
        assert (
            cut(answer, span.answer_span.char_start, span.answer_span.char_end, unit) == span.answer_span.text
        )
        assert 0 <= span.score <= 1
        assert span.citations or span.status in ("unsupported", "not_a_claim") or span.finding == "undecided"
        for citation in span.citations:
            for piece in (citation, *citation.evidence_spans):
                assert piece.evidence == cut(document, piece.char_start, piece.char_end, unit) != ""
                assert citation.char_start <= piece.char_start < piece.char_end <= citation.char_end


@seeded
@given(
    st.lists(st.tuples(st.integers(0, 3), st.sampled_from([1, 3])), max_size=12),
    st.lists(st.integers(-1, 3), max_size=25),
)
def test_compiled_alignment_equals_the_plain_one(query, target):
    arguments = (
        vec[i32]([token for token, _ in query]),
        vec[i32]([reward for _, reward in query]),
        vec[i32](target),
    )
    assert alignment.align(*arguments) == plain_loops.align(*arguments)


@seeded
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=20), st.integers(1, 8))
def test_compiled_top_k_equals_the_plain_one(candidates, k):
    arguments = vec[i64]([score for score, _ in candidates]), vec[i64]([tie for _, tie in candidates]), k
    assert alignment.top_k(*arguments) == plain_loops.top_k(*arguments)


@seeded
@given(texts, st.lists(texts, max_size=3), st.sampled_from(["source_rank", "position"]))
def test_both_backends_give_the_same_results(answer, others, tie_break):
    sources, config = (
        [*others, answer, *others, answer],
        CitationConfig(tie_break=tie_break, max_candidates=2),
    )
    compiled = align_citations(answer, sources, config=config, backend="compiled")
    assert compiled == align_citations(answer, sources, config=config, backend="python")


def test_the_python_backend_really_runs_the_plain_loops(monkeypatch):
    monkeypatch.setattr(plain_loops, "align", None)
    with pytest.raises(TypeError):
        align_citations("Tiles crack.", ["Tiles crack."], backend="python")


def test_results_do_not_depend_on_the_hash_seed():
    cases = ROOT / "tests/aligner/core/judge/hard_cases.jsonl"
    command = [sys.executable, "-m", "pincite_streams", "align", str(cases)]
    outputs = {
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("1", "2", "77")
    }
    assert len(outputs) == 1


def test_a_cache_or_a_prepared_corpus_changes_no_result():
    writer = Writer(seed=3)
    events = [writer.event(f"a{number}", claims=4, sources=3, sentences=6) for number in range(30)]
    citer = Citer(cache_bytes=60_000)
    for event in chain.from_iterable(zip(events, events, strict=True)):
        assert encode(citer.cite(event)) == encode(cite(event))
        assert 0 < citer.cached_bytes <= 60_000
    assert (citer.cache_hits, citer.cache_misses) == (90, 90)
    sources = [source["text"] for source in events[0]["sources"]]
    corpus = PreparedCorpus(sources)
    for event in events[:3]:
        assert align_citations(event["answer"], corpus) == align_citations(event["answer"], sources)


@pytest.mark.parametrize("backend", ["compiled", "python"])
def test_a_call_leaves_no_memory_behind(backend):
    def align_new_words(numbers):
        for number in numbers:
            word = str(number).translate(str.maketrans("0123456789", "abcdefghij"))
            source = SourceChunk(
                "d", f"The {word} kiln cools in {number} hours.", 0, metadata={"title": word}
            )
            align_citations(f"The {word} kiln cools in 9 hours [1].", [source], backend=backend)
        gc.collect()
        return sys.getallocatedblocks()

    settled = align_new_words(range(300))
    assert align_new_words(range(300, 800)) - settled < 100


BOILERPLATE = [
    "This message is confidential and intended only for the named recipient.",
    "The supplier shall perform the services in accordance with this agreement.",
    "All rights are reserved by the supplier and its licensors.",
    "The services may be changed by the supplier at any time.",
]
PLANTED = [
    "The supplier shall replace faulty turbines within 45 days.",
    "Revenue from the services reached $5.2 billion in Lisbon.",
    "The named recipient may audit the warehouse twice a year.",
]


@pytest.mark.parametrize("count", [5, 10, 20, 40, 50])
def test_planted_evidence_is_found_among_boilerplate(count):
    chance = random.Random(count)
    documents = [chance.choices(BOILERPLATE, k=12) for _ in range(count)]
    holders = chance.sample(range(count), len(PLANTED))
    for holder, sentence in zip(holders, PLANTED, strict=True):
        documents[holder].insert(chance.randrange(12), sentence)
    sources = [
        SourceChunk(f"d{number}", " ".join(sentences), 1000) for number, sentences in enumerate(documents)
    ]
    spans = align_citations("\n\n".join(PLANTED).replace(" billion", "B"), sources)
    for span, holder, sentence in zip(spans, holders, PLANTED, strict=True):
        best = span.citations[0]
        assert (span.status, best.source_index, best.evidence) == ("supported", holder, sentence)
        assert best.char_start == 1000 + sources[holder].text.index(sentence)
