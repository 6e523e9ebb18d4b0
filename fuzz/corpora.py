"""The committed inputs: a file for each target, with one JSON string a line."""

import json
from collections.abc import Iterable
from pathlib import Path

FOLDER = Path(__file__).with_name("corpus")
TARGET_NAMES = sorted(path.stem for path in FOLDER.glob("*.jsonl"))


def load(target: str) -> list[bytes]:
    lines = (FOLDER / f"{target}.jsonl").read_text().splitlines()
    return [json.loads(line).encode(errors="surrogateescape") for line in lines]


def append(target: str, inputs: Iterable[bytes]) -> None:
    with (FOLDER / f"{target}.jsonl").open("a") as file:
        file.writelines(json.dumps(data.decode(errors="surrogateescape")) + "\n" for data in inputs)
