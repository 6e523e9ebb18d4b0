"""CPU time of the aligner beside cite-right 0.4.0, interleaved in one run.

python -m benchmarks.speed [--data DIR] [--rounds N] [--chart FILE]
"""

import argparse
import gc
import platform
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import cite_right
import msgspec

from benchmarks.peer import peer_sources
from benchmarks.workloads import chat_events, deep_events, json_events, table_events
from pincite import Citer, PreparedCorpus, SourceDocument, align_citations, cite, is_compiled
from pincite_schemas import decode_answer, encode

Job = Callable[[], object]
SLICE = 20  # answers that one side runs before the other gets its turn


def interleaved(sides: Sequence[Sequence[Job]], rounds: int) -> list[list[float]]:
    """Each side's CPU milliseconds a job, for each round. The sides take turns, so that drift hits all alike."""
    times: list[list[float]] = [[] for _ in sides]
    for jobs in sides:
        jobs[0]()
    for _ in range(rounds):
        gc.collect()
        totals = [0.0] * len(sides)
        for start in range(0, len(sides[0]), SLICE):
            for side, jobs in enumerate(sides):
                began = time.process_time()
                for job in jobs[start : start + SLICE]:
                    job()
                totals[side] += time.process_time() - began
        for side, total in enumerate(totals):
            times[side].append(1000 * total / len(sides[side]))
    return times


def our_sources(event: dict) -> list[SourceDocument]:
    return [SourceDocument(source["id"], source["text"]) for source in event["sources"]]


def ours(event: dict) -> Job:
    sources = our_sources(event)
    return lambda: align_citations(event["answer"], sources)


def theirs(event: dict) -> Job:
    sources = peer_sources(event["sources"])
    return lambda: cite_right.align_citations(event["answer"], sources, backend="rust")


def ours_prepared(event: dict) -> Job:
    corpus = PreparedCorpus(our_sources(event))
    return lambda: align_citations(event["answer"], corpus)


def theirs_prepared(event: dict) -> Job:
    corpus = cite_right.PreparedCitationCorpus.from_sources(peer_sources(event["sources"]))
    return lambda: corpus.align(event["answer"], backend="rust")


def with_codec(event: dict, citer: Citer | None = None) -> Job:
    data = msgspec.json.encode(event)
    run = cite if citer is None else citer.cite
    return lambda: encode(run(decode_answer(data)))


def spread(values: Sequence[float], digits: int) -> str:
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def compare(name: str, first: list[float], second: list[float]) -> None:
    ratios = [other / one for one, other in zip(first, second, strict=True)]
    print(
        f"| {name} | {spread(first, 2)} | {spread(second, 2)} | {spread(ratios, 2 if max(ratios) < 2 else 1)} |",
        flush=True,
    )


def draw(results: dict[str, tuple[float, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.4), layout="constrained")
    for axes, (name, times) in zip(figure.subplots(len(results)), results.items(), strict=True):
        bars = axes.barh(["pincite", "cite-right"], times, color=["#1a6b4f", "#9aa0a6"])
        axes.bar_label(bars, [f" {value:.2f} ms" if value < 10 else f" {value:.0f} ms" for value in times])
        axes.set(xlim=(0, 1.15 * times[1]), xticks=[], frame_on=False)
        axes.set_title(name, loc="left", fontsize=10, pad=2)
        axes.invert_yaxis()
        axes.tick_params(length=0)
    figure.supxlabel("CPU time for one answer", fontsize=9)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with the public data sets; else generated text")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path, help="also draw the comparison in this PNG file")
    arguments = parser.parse_args()
    if not is_compiled():
        raise SystemExit("pincite is not compiled")
    chat, deep = chat_events(arguments.data), deep_events(arguments.data)
    print(f"Python {platform.python_version()}; median (least to most) of {arguments.rounds} rounds\n")
    print("| Workload | pincite, ms | cite-right, ms | Ratio |\n|---|--:|--:|--:|")
    results = {}
    for name, events, makers in (
        ("chat", chat, (ours, theirs)),
        ("deep", deep, (ours, theirs)),
        ("deep, prepared corpus", deep, (ours_prepared, theirs_prepared)),
        ("JSON", json_events(arguments.data), (ours, theirs)),
        ("tables", table_events(arguments.data), (ours, theirs)),
    ):
        first, second = interleaved([[make(event) for event in events] for make in makers], arguments.rounds)
        compare(name, first, second)
        results[name] = (statistics.median(first), statistics.median(second))
    print(
        "\n| Chat, with decoding and encoding | `align_citations`, ms | This, ms | Ratio |\n|---|--:|--:|--:|"
    )
    caching = Citer(cache_bytes=64 * 2**20)
    sides = [
        [ours(event) for event in chat],
        *([with_codec(event, citer) for event in chat] for citer in (None, caching)),
    ]
    plain, coded, cached = interleaved(sides, arguments.rounds)
    compare("`cite`", plain, coded)
    compare("`Citer.cite`, sources cached", plain, cached)
    if arguments.chart:
        draw(results, arguments.chart)


if __name__ == "__main__":
    main()
