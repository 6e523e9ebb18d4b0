"""Where a passage lies in the sources."""

from mypy_extensions import i64

from pincite.core.pairing.match import Match
from pincite.core.search.corpus import Corpus


def stretch_of(match: Match) -> i64:
    return i64(match.index.text_of[match.first_sentence])


def position_of(match: Match, corpus: Corpus) -> int:
    """The 0-based position of the source that the passage lies in."""
    start, end = sentence_edges(match)
    return corpus.holder_of(stretch_of(match), start, end)


def sentence_edges(match: Match) -> tuple[i64, i64]:
    text, first = match.text(), match.index.local_sentence(match.first_sentence)
    return i64(text.starts[first]), i64(text.ends[first + match.last_sentence - match.first_sentence])
