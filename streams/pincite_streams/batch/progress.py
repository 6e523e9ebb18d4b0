"""A line of progress on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from pincite_streams.files import AnswerFile


@contextmanager
def progress_on_terminal(file: AnswerFile, output: BinaryIO) -> Iterator[Callable[[int], None]]:
    """A function to call with each number of records done. Nothing shows unless the terminal is free."""
    if not sys.stderr.isatty() or file.is_terminal or output.isatty():
        yield lambda records: None
        return
    from rich.console import Console
    from rich.progress import Progress, TaskProgressColumn, TimeElapsedColumn

    columns = TaskProgressColumn(), "{task.fields[records]:,} records, in", TimeElapsedColumn()
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=file.size, records=0)
        yield lambda records: bar.update(
            task, completed=file.bytes_read, records=bar.tasks[0].fields["records"] + records
        )
