"""Does the worker's memory stay flat while every second brings new words, documents and model names?"""

import argparse
import json
import sys
import time

from benchmarks.kafka_bench import Record, open_bench
from benchmarks.workloads import Writer

FLAT_WITHIN = 0.05


def new_answers(second: int, count: int) -> list[Record]:
    writer = Writer(seed=second)
    events = [writer.event(f"{second}-{number}", claims=6, sources=3, sentences=9) for number in range(count)]
    return [(e["answer_id"].encode(), json.dumps({**e, "model": f"model-{second}"}).encode()) for e in events]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument("--rate", type=int, default=100, help="answers a second")
    options = parser.parse_args()
    peaks = []
    with open_bench() as bench:
        worker, started = bench.start("worker"), time.monotonic()
        for minute in range(options.minutes):
            sizes = []
            for second in range(60 * minute, 60 * minute + 60):
                time.sleep(max(0.0, started + second - time.monotonic()))
                worker.send(new_answers(second, options.rate))
                sizes.append(worker.megabytes())
            peaks.append(max(sizes))
            print(f"minute {minute + 1:2}: {worker.sent:7,} answers, peak RSS {peaks[-1]:.1f} MB", flush=True)
        worker.wait_until_done()
    # The first third fills the source cache and the aligner's vocabulary.
    third = max(1, len(peaks) // 3)
    growth = max(peaks[-third:]) / max(peaks[:-third] or peaks) - 1
    print(f"the peak of the last third is {growth:+.1%} on the peak before it")
    return int(growth > FLAT_WITHIN)


if __name__ == "__main__":
    sys.exit(main())
