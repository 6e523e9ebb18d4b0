"""Each record of a file as a citation event, or as a problem that names its line."""

from collections.abc import Iterator

from pincite_schemas import CitationEvent, InvalidEventError, Limits, decode
from pincite_streams.files.answers import AnswerFile, Problem

# A citation event can be many times the size of its answer.
_LIMITS = Limits(max_event_bytes=256 * 1024 * 1024)


def read_citations(path: str) -> Iterator[CitationEvent | Problem]:
    """Every record of a file, or of standard input for `-`, in order."""
    with AnswerFile(path, _LIMITS) as file:
        for batch in file.batches():
            for raw in batch:
                try:
                    if isinstance(raw.data, InvalidEventError):
                        raise raw.data
                    yield decode(raw.data, CitationEvent)
                except InvalidEventError as error:
                    yield Problem(file.name, raw.number, raw.line, error)
