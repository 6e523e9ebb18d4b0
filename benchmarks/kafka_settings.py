"""The worker through Kafka with one setting changed at a time."""

import argparse
import statistics
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.kafka_bench import open_bench, print_table, spread, take, traffic
from benchmarks.workloads import chat_events

VARIANTS = {
    "baseline (`--compression lz4`)": ["worker"],
    **{f"`--compression {name}`": ["worker", "--compression", name] for name in ("none", "zstd", "gzip")},
    **{f"`--fetch-wait {wait}`": ["worker", "--fetch-wait", wait] for wait in (0.02, 1.5)},
    "`--buffer-bytes` 1 MiB": ["worker", "--buffer-bytes", 2**20],
    "1 MiB and `--fetch-wait 1.5`": ["worker", "--buffer-bytes", 2**20, "--fetch-wait", 1.5],
}
BASELINE = ["--cache-bytes", 0, "--compression", "lz4"]
IDLE_SECONDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="the folder of ragtruth.jsonl.gz; else answers are generated"
    )
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    records, results = traffic(chat_events(options.data)), defaultdict(list)
    with open_bench() as bench:
        subjects = {name: bench.start(kind, *BASELINE, *flags) for name, (kind, *flags) in VARIANTS.items()}
        for number in range(options.rounds + 1):
            backlog = take(records, 2000 if number else 500)
            for name, subject in subjects.items():
                results[name].append(subject.drain(backlog))
        backlog = take(records, 4000)
        one_busy = {
            name: subject.drain(backlog, partition=0).per_second for name, subject in subjects.items()
        }
        before = {name: subject.cpu_seconds() for name, subject in subjects.items()}
        time.sleep(IDLE_SECONDS)
        rows = [
            [
                name,
                spread([result.cpu_ms for result in results[name][1:]]),
                f"{statistics.median(result.per_second for result in results[name][1:]):,.0f}",
                f"{one_busy[name]:,.0f}",
                f"{subject.output_bytes_per_answer():,.0f}",
                f"{(subject.cpu_seconds() - before[name]) / IDLE_SECONDS:.1%}",
            ]
            for name, subject in subjects.items()
        ]
    header = ["CPU ms an answer", "Answers a second", "With one busy partition", "Output bytes", "Idle CPU"]
    print_table(["Setting", *header], rows)


if __name__ == "__main__":
    main()
