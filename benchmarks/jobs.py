"""How much faster `pincite align --jobs 2` is than one job, in wall time, start-up included."""

import argparse
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.workloads import chat_events

TARGET = 1.7


def run(answers: Path, jobs: int, output: Path) -> tuple[float, float]:
    """The wall time and the CPU time of one run, in seconds."""
    command = [sys.executable, "-m", "pincite_streams", "align", answers, "--jobs", str(jobs), "-o", output]
    started, cpu_before = time.perf_counter(), _cpu_of_children()
    subprocess.run(command, check=True)
    return time.perf_counter() - started, _cpu_of_children() - cpu_before


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with ragtruth.jsonl.gz; else generated answers")
    parser.add_argument("--answers", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    events = chat_events(options.data)
    with TemporaryDirectory() as scratch:
        answers = Path(scratch, "answers.jsonl")
        with answers.open("w") as file:
            for number in range(options.answers):
                print(json.dumps(events[number % len(events)] | {"answer_id": str(number)}), file=file)
        outputs = {jobs: Path(scratch, f"{jobs}.jsonl") for jobs in (1, 2)}
        rounds = [
            {jobs: run(answers, jobs, outputs[jobs]) for jobs in outputs} for _ in range(options.rounds)
        ]
        if outputs[1].read_bytes() != outputs[2].read_bytes():
            sys.exit("the outputs of one job and of two differ")
    print("| Jobs | Wall, s | CPU, s | Answers a second |\n|--:|--:|--:|--:|")
    for jobs in outputs:
        wall, cpu = (median(each[jobs][column] for each in rounds) for column in (0, 1))
        print(f"| {jobs} | {wall:.2f} | {cpu:.2f} | {options.answers / wall:,.0f} |")
    ratios = [each[1][0] / each[2][0] for each in rounds]
    print(
        f"\nTwo jobs: {median(ratios):.2f}x one ({min(ratios):.2f} to {max(ratios):.2f}); target {TARGET}x."
    )


if __name__ == "__main__":
    main()
