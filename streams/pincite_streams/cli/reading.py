"""The slow steps that `calibrate` and `train` share, with a progress bar on a terminal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Final

from rich.console import Console
from rich.progress import Progress

from pincite import CitationConfig, Citer
from pincite.evaluation.labels import LabelledAnswer
from pincite.evaluation.reader_fitting import ReaderExample, examples_of
from pincite.tiers.reader.cuts import Reading
from pincite.tiers.reader.judge import Reader
from pincite.tiers.reader.model import ReadingModel
from pincite_streams.settings.apps import core_only

_READ_TOGETHER: Final = 32


@contextmanager
def step_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """A function to call with the steps done and the steps in all."""
    console = Console(stderr=True)
    with Progress(console=console, disable=not console.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def read_examples(
    config: CitationConfig, reader: Reader, answers: Iterable[LabelledAnswer]
) -> list[ReaderExample]:
    return list(examples_of(Citer(core_only(config)), reader, answers))


def read_with_bar(model: ReadingModel, examples: Sequence[ReaderExample]) -> list[Reading]:
    readings: list[Reading] = []
    with step_bar("Reading") as on_step:
        while batch := examples[len(readings) : len(readings) + _READ_TOGETHER]:
            readings += model.read([each.pair for each in batch])
            on_step(len(readings), len(examples))
    return readings
