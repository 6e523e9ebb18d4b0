"""What Spark, Ray and multiprocessing need."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

from pincite import CitationConfig, Citer, PreparedCorpus, SourceChunk, StandardTokenizer, align_citations
from pincite.embeddings import EmbeddingIndex

TEXT = "The café 🌍 opens at seven. Dogs are welcome."
ANSWER = "The cafe opens at seven [1]. Dogs are not welcome."
EVENT = {"answer_id": "a-1", "answer": ANSWER, "sources": [TEXT]}


class Lengths:
    def encode(self, texts):
        return [[len(text), 1] for text in texts]


def test_a_citer_and_a_corpus_give_the_same_in_another_process():
    config = CitationConfig(granularity="paragraph")
    citer = Citer(config, cache_bytes=10**6)
    tokenizer = StandardTokenizer(fold_diacritics=False)
    corpus = PreparedCorpus(
        [SourceChunk("d", TEXT, 40)], config=config, tokenizer=tokenizer, offset_unit="utf8"
    )
    expected = (citer.cite(EVENT), align_citations(ANSWER, corpus))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        results = (pool.submit(citer.cite, EVENT), pool.submit(align_citations, ANSWER, corpus))
        assert tuple(result.result() for result in results) == expected


def test_a_pickle_keeps_the_size_of_a_cache_and_not_its_contents():
    citer, index = Citer(cache_bytes=10**6), EmbeddingIndex(Lengths(), capacity=2)
    citer.cite(EVENT), index.encode(["a"])
    citer, index = pickle.loads(pickle.dumps((citer, index)))
    assert (citer.cached_bytes, len(index)) == (0, 0)
    citer.cite(EVENT), index.encode(["a", "bb", "ccc"])
    assert citer.cached_bytes > 0 and len(index) == 2
