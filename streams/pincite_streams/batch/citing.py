"""From unparsed records to the bytes to write. All of it can run in a job's process."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pincite_schemas import CitationEvent, InvalidEventError, Limits
from pincite_streams.batch.formats import Format, renderer_for
from pincite_streams.citing.apps import AppCiter
from pincite_streams.citing.processing import cite_together
from pincite_streams.files import Answer, Problem, RawRecord, read_answer
from pincite_streams.settings.apps import AppConfigs

# Enough to hide the cost of a hand-over, and few enough to keep every job busy on a short file.
_RECORDS_IN_BATCH = 32


class Rendered(NamedTuple):
    """What to write for one answer, and its `summary.decision`."""

    output: bytes
    decision: str | None


Results = list[Rendered | Problem]


class Task(NamedTuple):
    """All that a process needs to know to cite the records of one file."""

    file_name: str
    configs: AppConfigs
    limits: Limits
    cache_bytes: int
    form: Format
    to_stdout: bool


class BatchCiter:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._citer = AppCiter(task.configs, cache_bytes=task.cache_bytes)
        self._render = renderer_for(task.form, task.to_stdout).render

    def cite(self, batch: list[RawRecord]) -> Results:
        answers = [read_answer(raw, self._task.file_name, self._task.limits) for raw in batch]
        together: Iterator[CitationEvent | InvalidEventError] = iter(())
        if any(config.has_second_opinion for config in self._task.configs.all()):
            events = [answer.event for answer in answers if not isinstance(answer, Problem)]
            together = iter(cite_together(self._citer, events))
        return [
            answer if isinstance(answer, Problem) else self._rendered(answer, next(together, None))
            for answer in answers
        ]

    def _rendered(
        self, answer: Answer, cited: CitationEvent | InvalidEventError | None
    ) -> Rendered | Problem:
        if isinstance(cited, InvalidEventError):
            return answer.problem(cited)
        try:
            cited = cited or self._citer.cite(answer.event)
            return Rendered(self._render(answer, cited), cited.summary.decision)
        except InvalidEventError as error:
            return answer.problem(error)
        except Exception as error:
            if os.environ.get("PINCITE_TRACEBACK"):
                raise
            # Our own fault must not cost the other records. Its message could quote the document.
            message = f"pincite failed with {type(error).__name__}; PINCITE_TRACEBACK=1 shows where"
            return answer.problem(InvalidEventError("internal_error", message))


def small_batches(batches: Iterable[list[RawRecord]]) -> Iterator[list[RawRecord]]:
    for batch in batches:
        for at in range(0, len(batch), _RECORDS_IN_BATCH):
            yield batch[at : at + _RECORDS_IN_BATCH]
