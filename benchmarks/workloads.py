"""The answers that the benchmarks run on: public data from a folder, or generated text of the same shape."""

import gzip
import json
import random
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

_FUNCTION_WORDS = ("the", "the", "of", "and", "to", "a", "in", "is", "for", "with", "that", "on", "by", "was")
_SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]


def read_records(path: Path) -> list[dict]:
    with gzip.open(path, "rb") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def _unlabelled(path: Path) -> list[dict]:
    return [{key: value for key, value in record.items() if key != "labels"} for record in read_records(path)]


def chat_events(data_dir: Path | None) -> list[dict]:
    """Answer events of about six sentences, each with about 3 KB of sources."""
    if data_dir is not None:
        return _unlabelled(data_dir / "ragtruth.jsonl.gz")
    writer = Writer(seed=1)
    return [writer.event(f"chat-{number}", claims=6, sources=3, sentences=9) for number in range(1000)]


def deep_events(data_dir: Path | None, count: int = 5) -> list[dict]:
    """Answer events of 20 claims, each with 50 sources of 4 to 20 KB."""
    if data_dir is None:
        writer = Writer(seed=2)
        return [
            writer.event(f"deep-{number}", claims=20, sources=50, sentences=90) for number in range(count)
        ]
    records = read_records(data_dir / "wice.jsonl.gz")
    pages = [record for record in records if 4000 <= len(record["sources"][0]["text"]) <= 20_000]
    events = []
    for number in range(count):
        chosen = random.Random(number).sample(pages, 50)
        sources = [{"id": page["answer_id"], "text": page["sources"][0]["text"]} for page in chosen]
        answer = "\n\n".join(page["answer"] for page in chosen[:20])
        events.append({"answer_id": f"deep-{number}", "answer": answer, "sources": sources})
    return events


def json_events(data_dir: Path | None) -> list[dict]:
    """Answers that describe one JSON source."""
    if data_dir is not None:
        return _unlabelled(data_dir / "train" / "ragtruth_data2txt.jsonl.gz")
    writer = Writer(seed=8)
    return [writer.records_event(f"json-{number}", as_json, claims=6, rows=20) for number in range(500)]


def table_events(data_dir: Path | None) -> list[dict]:
    """Statements about one table."""
    if data_dir is not None:
        return _unlabelled(data_dir / "train" / "tabfact.jsonl.gz")[::8]
    writer = Writer(seed=9)
    return [writer.records_event(f"table-{number}", as_table, claims=1, rows=15) for number in range(1000)]


def as_json(rows: list[dict]) -> str:
    return json.dumps(rows)


def as_table(rows: list[dict]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


class Writer:
    """Makes up prose with a natural spread of word frequencies, and answers that reword it."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._words = ["".join(self._random.choices(_SYLLABLES, k=2 + n % 3)) for n in range(20_000)]
        self._weights = list(accumulate(1 / (rank + 20) for rank in range(len(self._words))))

    def event(self, answer_id: str, claims: int, sources: int, sentences: int) -> dict:
        documents = [[self._sentence() for _ in range(sentences)] for _ in range(sources)]
        answer = []
        for _ in range(claims):
            cited = self._random.randrange(sources)
            answer.append(_written(self._reworded(self._random.choice(documents[cited])), f" [{cited + 1}]."))
        return {
            "answer_id": answer_id,
            "answer": " ".join(answer),
            "sources": [
                {"id": f"{answer_id}-{number}", "text": " ".join(_written(words, ".") for words in document)}
                for number, document in enumerate(documents)
            ],
        }

    def records_event(
        self, answer_id: str, form: Callable[[list[dict]], str], claims: int, rows: int
    ) -> dict:
        """Each claim gives one figure of one row."""
        keys = self._random.sample(self._words, 5)
        records = [
            {
                "name": self._random.choice(self._words).title(),
                **{key: self._random.randrange(2, 900) for key in keys},
            }
            for _ in range(rows)
        ]
        stated = [(self._random.choice(records), self._random.choice(keys)) for _ in range(claims)]
        answer = " ".join(f"The {key} of {record['name']} is {record[key]} [1]." for record, key in stated)
        return {
            "answer_id": answer_id,
            "answer": answer,
            "sources": [{"id": answer_id, "text": form(records)}],
        }

    def _word(self) -> str:
        draw = self._random.random()
        if draw < 0.4:
            return self._random.choice(_FUNCTION_WORDS)
        if draw < 0.43:
            return str(self._random.randrange(2, 2000))
        return self._random.choices(self._words, cum_weights=self._weights)[0]

    def _sentence(self) -> list[str]:
        return [self._word() for _ in range(self._random.randint(10, 28))]

    def _reworded(self, words: list[str]) -> list[str]:
        return [self._word() if self._random.random() < 0.15 else word for word in words]


def _written(words: list[str], ending: str) -> str:
    return " ".join(words).capitalize() + ending
