"""Hostile inputs under an address-space cap, growth with size, and peak memory. Needs Linux.

Each event is decoded, cited and encoded in a process of its own. The exit status is 1 if a target is missed.
"""

import argparse
import ctypes
import json
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.hostile import CLAIM, PASSAGE, cases
from benchmarks.workloads import Writer, as_json, as_table, deep_events
from pincite import cite
from pincite_schemas import InvalidEventError, decode_answer, encode

ADDRESS_SPACE = 1 << 30
MOST_SECONDS = 5
MOST_BYTES_A_CHARACTER = 20
# Ten times the input may cost this much more before growth no longer counts as linear.
MOST_GROWTH = 20

_ROOT = Path(__file__).resolve().parents[1]
_GIVE_UP_SECONDS = 30
_REPEAT_SECONDS = 0.2


class Run(NamedTuple):
    """`seconds` is CPU time; `peak_bytes` is resident memory over the idle process."""

    outcome: str
    seconds: float = float("inf")
    peak_bytes: int = 0
    output_bytes: int = 0


def measure(event: dict) -> Run:
    command = [sys.executable, "-m", "benchmarks.limits", "--child"]
    data = json.dumps(event, ensure_ascii=False).encode()
    try:
        done = subprocess.run(command, input=data, capture_output=True, cwd=_ROOT, timeout=_GIVE_UP_SECONDS)
    except subprocess.TimeoutExpired:
        return Run(f"stopped after {_GIVE_UP_SECONDS} s")
    if done.returncode:
        return Run((done.stderr.decode().splitlines() or [f"status {done.returncode}"])[-1][:60])
    return Run(*json.loads(done.stdout))


def _run_in_this_process() -> Run:
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    cite({"answer_id": "warm-up", "answer": CLAIM, "sources": [PASSAGE]})
    # Pages left over from start-up would hide what the event needs.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
    idle = _memory("VmRSS")
    data = sys.stdin.buffer.read()
    runs = [_process(data)]
    peak = _memory("VmHWM") - idle
    while sum(run.seconds for run in runs) < _REPEAT_SECONDS:
        runs.append(_process(data))
    return min(runs)._replace(peak_bytes=peak)


def _process(data: bytes) -> Run:
    started = time.process_time()
    try:
        outcome, size = "cited", len(encode(cite(decode_answer(data))))
    except InvalidEventError as error:
        outcome, size = f"refused: {error.reason}", 0
    return Run(outcome, time.process_time() - started, output_bytes=size)


def _memory(name: str) -> int:
    return 1024 * int(re.findall(rf"{name}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0])


def hostile_inputs(only: str) -> Iterator[bool]:
    _header("Input", "Outcome", "CPU, s", "Peak, MB", "Output, MB")
    for name, build in cases().items():
        if re.search(only, name):
            run = measure(build())
            sizes = (f"{size / 1e6:.1f}" for size in (run.peak_bytes, run.output_bytes))
            yield _row(run.seconds <= MOST_SECONDS, name, run.outcome, f"{run.seconds:.2f}", *sizes)


def _prose(grown: list[str], factor: int) -> dict:
    usual = {"claims": 6, "sources": 3, "sentences": 9}
    return Writer(seed=5).event("grown", **usual | {key: usual[key] * factor for key in grown})


def _records(form: Callable[[list[dict]], str], grown: list[str], factor: int) -> dict:
    usual = {"claims": 6, "rows": 20}
    return Writer(seed=5).records_event("grown", form, **usual | {key: usual[key] * factor for key in grown})


def _growing() -> dict[str, Callable[[int], dict]]:
    return {
        "the answer": partial(_prose, ["claims"]),
        "each source": partial(_prose, ["sentences"]),
        "the number of sources": partial(_prose, ["sources"]),
        "the answer and each source": partial(_prose, ["claims", "sentences"]),
        "a JSON source": partial(_records, as_json, ["rows"]),
        "the answer and a JSON source": partial(_records, as_json, ["claims", "rows"]),
        "a table": partial(_records, as_table, ["rows"]),
        "the answer and a table": partial(_records, as_table, ["claims", "rows"]),
    }


def growth() -> Iterator[bool]:
    _header("What grows", "Size", "CPU, ms", "Peak, MB")
    for name, event_of in _growing().items():
        before = None
        for factor in (1, 10, 100):
            run = measure(event_of(factor))
            linear = before is None or (
                run.seconds <= MOST_GROWTH * before.seconds
                # Under a quarter of a megabyte, the allocator's spare pages hide what is used.
                and run.peak_bytes <= MOST_GROWTH * max(before.peak_bytes, 250_000)
            )
            yield _row(linear, name, f"{factor}x", f"{run.seconds * 1e3:.2f}", f"{run.peak_bytes / 1e6:.2f}")
            before = run


def peak_memory(data_dir: Path | None) -> Iterator[bool]:
    _header("Sources", "Characters", "Peak, MB", "Bytes a character")
    for name, event in {
        "50 pages": deep_events(data_dir, count=1)[0],
        "one of 5 MB": Writer(seed=6).event("one", claims=20, sources=1, sentences=45_000),
        "1,000 of 5 KB": Writer(seed=7).event("many", claims=20, sources=1_000, sentences=45),
    }.items():
        run, characters = measure(event), sum(len(source["text"]) for source in event["sources"])
        share = run.peak_bytes / characters
        met = run.outcome == "cited" and share <= MOST_BYTES_A_CHARACTER
        yield _row(met, name, f"{characters:,}", f"{run.peak_bytes / 1e6:.1f}", f"{share:.1f}")


def _header(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} | Target |\n|{'---|' * (len(titles) + 1)}")


def _row(met: bool, *cells: str) -> bool:
    print(f"| {' | '.join(cells)} | {'met' if met else 'MISSED'} |", flush=True)
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with wice.jsonl.gz; else generated pages")
    parser.add_argument("--only", metavar="REGEX", help="run just the hostile inputs whose names match")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(_run_in_this_process()))
        return
    met = list(hostile_inputs(options.only or ""))
    if not options.only:
        met += [*growth(), *peak_memory(options.data)]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
