"""The worker through Kafka: CPU beside the peer and beside bare Faust, latency and memory."""

import argparse
import pickle
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.kafka_bench import Record, Subject, open_bench, print_table, spread, take, traffic
from benchmarks.workloads import chat_events
from pincite import Citer
from pincite_schemas import Limits, decode_answer, encode
from pincite_streams.citing.processing import Processor

ON, OFF, PEER, BARE = (
    "worker, cache on",
    "worker, cache off",
    "the same loop with cite-right",
    "bare Faust agent",
)
ALONE = "`cite` and the codec alone, cache off"


def outputs_of(records: list[Record]) -> dict[bytes, tuple[bytes, bytes]]:
    process = Processor(Citer(), Limits()).process
    outcomes = {key.rpartition(b"/")[0]: process(value, time.time()) for key, value in records}
    return {key: (encode(outcome.citation), encode(outcome.metrics)) for key, outcome in outcomes.items()}


def cite_and_codec_ms(citer: Citer, records: list[Record]) -> float:
    started = time.process_time()
    for _, value in records:
        encode(citer.cite(decode_answer(value)))
    return 1000 * (time.process_time() - started) / len(records)


def measure_cpu(
    subjects: dict[str, Subject], records: Iterator[Record], size: int, rounds: int
) -> dict[str, float]:
    """Prints the CPU tables, and returns each subject's answers a second."""
    cpu, rate, citer = defaultdict(list), defaultdict(list), Citer()
    for number in range(rounds + 1):
        backlog = take(records, size)
        drained = {name: subject.drain(backlog) for name, subject in subjects.items()}
        alone = cite_and_codec_ms(citer, backlog)
        # The first round warms everything up.
        if number:
            cpu[ALONE].append(alone)
            for name, result in drained.items():
                cpu[name].append(result.cpu_ms)
                rate[name].append(result.per_second)
    print_table(
        ["Process", "CPU ms an answer", "Answers a CPU-second", "Answers a second"],
        [
            [
                name,
                spread(ms),
                f"{1000 / statistics.median(ms):,.0f}",
                spread(rate[name], ",.0f") if name in rate else "",
            ]
            for name, ms in cpu.items()
        ],
    )
    beyond = [
        (ours - alone) / bare for ours, alone, bare in zip(cpu[OFF], cpu[ALONE], cpu[BARE], strict=True)
    ]
    speedups = {
        name: [peer / ours for peer, ours in zip(cpu[PEER], cpu[name], strict=True)] for name in (ON, OFF)
    }
    print_table(
        ["Ratio", "Measured", "Target"],
        [
            *(
                [f"{name}, against cite-right", spread(ratios), "at least 3.5"]
                for name, ratios in speedups.items()
            ),
            ["CPU beyond `cite` and the codec, against bare Faust", spread(beyond), "at most 1.2"],
        ],
    )
    return {name: statistics.median(rates) for name, rates in rate.items()}


def latency_row(name: str, subject: Subject, records: list[Record], per_second: float) -> list[str]:
    found = subject.latencies(records, per_second)
    cuts = statistics.quantiles(found, n=100, method="inclusive")
    figures = [f"{ms:.1f}" for ms in (cuts[49], cuts[98], max(found))]
    return [name, f"{per_second:,.0f}", f"{len(found):,}", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="the folder of ragtruth.jsonl.gz; else answers are generated"
    )
    parser.add_argument("--rounds", type=int, default=4)
    options = parser.parse_args()
    events = chat_events(options.data)
    records = traffic(events)
    with open_bench() as bench:
        outputs = bench.directory / "outputs.pickle"
        outputs.write_bytes(pickle.dumps(outputs_of(take(records, len(events)))))
        subjects = {
            ON: bench.start("worker"),
            OFF: bench.start("worker", "--cache-bytes", 0),
            PEER: bench.start("peer"),
            BARE: bench.start("bare", "--outputs", outputs),
        }
        rates = measure_cpu(subjects, records, 2000, options.rounds)
        for name in (PEER, BARE):
            subjects.pop(name).child.kill()
        rows = [
            latency_row(f"{name}, half load", subject, take(records, int(rates[name] * 6)), rates[name] / 2)
            for name, subject in subjects.items()
        ]
        rows.append(latency_row(f"{ON}, idle", subjects[ON], take(records, 150), 8))
        print_table(
            ["Produce to citation", "Answers a second", "Answers", "p50 ms", "p99 ms", "Worst ms"], rows
        )
        for subject in subjects.values():
            subject.drain(take(records, 6000))
        print_table(
            ["Process", "Answers so far", "Peak RSS, MB"],
            [[name, f"{s.sent:,}", f"{s.peak_megabytes:.0f}"] for name, s in subjects.items()],
        )


if __name__ == "__main__":
    main()
