"""`pincite align`."""

import gzip
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Annotated, BinaryIO, cast

import typer

from pincite import CitationConfig
from pincite_schemas import Limits
from pincite_streams.batch.citing import BatchCiter, Results, Task, small_batches
from pincite_streams.batch.formats import Format, Renderer, format_of, renderer_for
from pincite_streams.batch.progress import progress_on_terminal
from pincite_streams.cli.output import warn
from pincite_streams.errors import SettingsError
from pincite_streams.files import AnswerFile

# What a shell reports for SIGPIPE, so that `| head` is not taken for a bad record.
_EXIT_BROKEN_PIPE = 141

_FileArgument = Annotated[
    str,
    typer.Argument(
        metavar="FILE", help="Answer events as JSON Lines or JSON, plain or in gzip; - for standard input."
    ),
]
_FormatOption = Annotated[
    Format | None,
    typer.Option("--format", help="By default text on a terminal, what --output suggests, or else jsonl."),
]
_OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here; a name that ends in .gz is compressed."),
]
_JobsOption = Annotated[
    int,
    typer.Option("--jobs", "-j", min=1, max=256, metavar="N", help="Processes. The output stays in order."),
]
_CacheOption = Annotated[
    int, typer.Option(min=0, metavar="N", help="Memory in each job for sources that come again.")
]


def command(
    config: CitationConfig,
    limits: Limits,
    file: _FileArgument,
    form: _FormatOption = None,
    output: _OutputOption = None,
    jobs: _JobsOption = 1,
    cache_bytes: _CacheOption = 8 * 1024 * 1024,
) -> None:
    """Cite the answers in a file, without a broker.

    A bad record is named on standard error, the rest go on, and the exit status is 1.
    """
    output = None if output == Path("-") else output
    form = form or (format_of(output) if output else Format.text if sys.stdout.isatty() else Format.jsonl)
    with AnswerFile(file, limits) as answers:
        task = Task(answers.name, config, limits, cache_bytes, form, to_stdout=output is None)
        try:
            refused = _align(task, answers, jobs, output)
        except BrokenPipeError:
            raise typer.Exit(_EXIT_BROKEN_PIPE) from None
    if refused:
        raise typer.Exit(1)


def _align(task: Task, answers: AnswerFile, jobs: int, output: Path | None) -> int:
    with ExitStack() as stack:
        results = _start_citing(task, answers, jobs, stack)
        # Opened last, so that a mistake in the other arguments leaves an existing file alone.
        stream = stack.enter_context(_open_output(output, answers))
        advance = stack.enter_context(progress_on_terminal(answers, stream))
        return _write(results, stream, renderer_for(task.form, task.to_stdout), advance)


def _start_citing(task: Task, answers: AnswerFile, jobs: int, stack: ExitStack) -> Iterator[Results]:
    batches = small_batches(answers.batches())
    if jobs == 1:
        return map(BatchCiter(task).cite, batches)
    from pincite_streams.batch.jobs import Jobs

    return stack.enter_context(Jobs(task, jobs)).cite(batches)


def _open_output(output: Path | None, answers: AnswerFile) -> AbstractContextManager[BinaryIO]:
    if output is None:
        # A buffer of our own: under PYTHONUNBUFFERED, sys.stdout has none and may write only a part.
        return open(1, "wb", closefd=False)
    if output.is_file() and os.path.samestat(output.stat(), answers.status):
        raise SettingsError(f"--output {output} is the input, which it would erase")
    if output.suffix.lower() == ".gz":
        return cast(BinaryIO, gzip.GzipFile(output, "wb", compresslevel=6, mtime=0))
    return output.open("wb")


def _write(
    batches: Iterator[Results], stream: BinaryIO, renderer: Renderer, advance: Callable[[int], None]
) -> int:
    """Write each batch as soon as it is done, and count the refused records."""
    refused = 0
    stream.write(renderer.opening)
    for results in batches:
        for result in results:
            if isinstance(result, bytes):
                stream.write(result)
            else:
                refused += 1
                stream.flush()
                warn(result)
        stream.flush()
        advance(len(results))
    stream.write(renderer.closing)
    stream.flush()
    return refused
