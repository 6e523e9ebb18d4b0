"""How often one planted error in a real, good sentence goes unnoticed.

python -m benchmarks.planted DATA_DIR

It edits the RAGTruth sentences that both the annotators and pincite accept. A few edits leave a sentence true.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.workloads import read_records
from pincite import PreparedCorpus, align_citations

NUMBER = re.compile(r"(?<=[ $])\d{2,4}(?=[ %]|[.,](?: |$))")
NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{3,}(?= [a-z])")
AUXILIARY = re.compile(r"\b(?:is|are|was|were|can|will|should)\b(?! not| no\b|')")
NEGATION = re.compile(r" not\b(?! only)")
PAIRS = "before/after more/less increased/decreased higher/lower with/without above/below first/last won/lost"
OPPOSITES = {one: other for pair in PAIRS.split() for one, other in (pair.split("/"), pair.split("/")[::-1])}
OPPOSITE = re.compile(rf"\b(?:{'|'.join(OPPOSITES)})\b")


def edits(sentence: str, sources: str, chance: random.Random) -> Iterator[tuple[str, re.Match, str]]:
    """Each kind of error that fits the sentence: its name, what it replaces, and with what."""
    for kind, pattern, invented in (("number", NUMBER, "7319"), ("name", NAME, "Varnholt")):
        if (found := pattern.search(sentence)) and found[0] in sources:
            yield f"a {kind} that no source has", found, invented
            if others := sorted({other for other in pattern.findall(sources) if other not in sentence}):
                yield f"another {kind} of the sources", found, chance.choice(others)
    if found := AUXILIARY.search(sentence):
        yield 'an added "not"', found, f"{found[0]} not"
    if found := NEGATION.search(sentence):
        yield 'a dropped "not"', found, ""
    if found := OPPOSITE.search(sentence):
        yield "an opposite word", found, OPPOSITES[found[0]]


def is_accepted(sentence: str, corpus: PreparedCorpus) -> bool:
    return {span.status for span in align_citations(sentence, corpus)} == {"supported"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    chance, planted, missed = random.Random(0), Counter(), Counter()
    for record in read_records(parser.parse_args().data_dir / "ragtruth.jsonl.gz"):
        texts = [source["text"] for source in record["sources"]]
        corpus = PreparedCorpus(texts)
        for label in record["labels"]:
            sentence = record["answer"][label["char_start"] : label["char_end"]]
            if label["status"] == "supported" and is_accepted(sentence, corpus):
                for kind, found, words in edits(sentence, " ".join(texts), chance):
                    planted[kind] += 1
                    missed[kind] += is_accepted(
                        sentence[: found.start()] + words + sentence[found.end() :], corpus
                    )
    print("| Planted error | Sentences | Missed, % |\n|---|--:|--:|")
    for kind in sorted(planted, key=lambda kind: missed[kind] / planted[kind]):
        print(f"| {kind} | {planted[kind]:,} | {100 * missed[kind] / planted[kind]:.0f} |")


if __name__ == "__main__":
    main()
