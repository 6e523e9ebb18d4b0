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

ONE, TWO, APART = "one job", "`--jobs 2`", "two commands, each on half of the file"


def run(files: list[Path], jobs: int) -> tuple[float, float]:
    """The wall time and the CPU time, in seconds, of aligning all the files at once."""
    align = [sys.executable, "-m", "pincite_streams", "align", "--jobs", str(jobs)]
    started, cpu_before = time.perf_counter(), _cpu_of_children()
    running = [subprocess.Popen([*align, file, "-o", output_of(file, jobs)]) for file in files]
    if {command.wait() for command in running} != {0}:
        sys.exit("a run failed")
    return time.perf_counter() - started, _cpu_of_children() - cpu_before


def output_of(answers: Path, jobs: int) -> Path:
    return answers.with_suffix(f".{jobs}.jsonl")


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
    lines = [
        json.dumps(events[number % len(events)] | {"answer_id": str(number)}) + "\n"
        for number in range(options.answers)
    ]
    with TemporaryDirectory() as scratch:
        whole, *halves = files = [Path(scratch, f"{name}.jsonl") for name in ("whole", "first", "second")]
        middle = len(lines) // 2
        for file, part in zip(files, (lines, lines[:middle], lines[middle:]), strict=True):
            file.write_text("".join(part))
        # The two commands share nothing, so they show what this machine's second core is worth.
        ways = {ONE: ([whole], 1), TWO: ([whole], 2), APART: (halves, 1)}
        rounds = [{name: run(*way) for name, way in ways.items()} for _ in range(options.rounds)]
        if output_of(whole, 1).read_bytes() != output_of(whole, 2).read_bytes():
            sys.exit("the outputs of one job and of two differ")
    print("| | Wall, s | CPU, s | Answers a second | Times one job |\n|---|--:|--:|--:|--:|")
    for name in ways:
        wall, cpu = (median(each[name][column] for each in rounds) for column in (0, 1))
        ratios = [each[ONE][0] / each[name][0] for each in rounds]
        gain = f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"| {name} | {wall:.2f} | {cpu:.2f} | {options.answers / wall:,.0f} | {gain} |")


if __name__ == "__main__":
    main()
