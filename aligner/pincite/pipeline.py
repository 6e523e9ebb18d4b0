"""The steps from an answer and its prepared sources to graded spans."""

from typing import Literal

from pincite import reference
from pincite.config import CitationConfig
from pincite.core.build import is_compiled
from pincite.core.checker import Checker
from pincite.core.corpus import Corpus
from pincite.core.layout import Layout
from pincite.core.markers import Cue
from pincite.core.options import Options
from pincite.core.results import ResultBuilder
from pincite.core.tokenizer import Scanner
from pincite.core.tokens import Tokens
from pincite.core.verification import check_markers
from pincite.paragraphs import merge_paragraphs
from pincite.places import Locator
from pincite.preparing import checked_edges
from pincite.protocols import AnswerSegmenter, Embedder
from pincite_schemas import OffsetUnit, SpanCitations

Backend = Literal["auto", "compiled", "python"]


class Pipeline:
    """Holds settings and loaded models, and nothing of any answer."""

    def __init__(
        self,
        config: CitationConfig,
        scanner: Scanner,
        answer_segmenter: AnswerSegmenter | None = None,
        embedder: Embedder | None = None,
        backend: Backend = "auto",
    ) -> None:
        self._config = config
        self._scanner = scanner
        self._segmenter = answer_segmenter
        self._options = _options(config, backend)

    def run(
        self,
        answer: str,
        question: str | None,
        corpus: Corpus,
        locator: Locator,
        unit: OffsetUnit,
        id_prefix: str,
    ) -> list[SpanCitations]:
        checker = self.checker(answer, question, corpus, locator)
        spans = checker.layout.spans
        grades = [
            checker.grade(span, span.first, span.last, None) if span.first < span.last else None
            for span in spans
        ]
        checks = [check_markers(checker, span) if span.cues else [] for span in spans]
        builder = ResultBuilder(checker, locator, unit, id_prefix)
        graded = list(map(builder.build, range(len(spans)), spans, grades, checks))
        if self._config.granularity == "paragraph" and self._segmenter is None:
            return merge_paragraphs(answer, spans, graded)
        return graded

    def checker(self, answer: str, question: str | None, corpus: Corpus, locator: Locator) -> Checker:
        """Read the answer, and index the sources by its words."""
        labels = [
            Cue(start, end, corpus.indexes[positions[0]] if positions else 0, positions, label)
            for start, end, label, positions in locator.label_markers(answer)
        ]
        layout = Layout(answer, corpus.positions, labels, self._scanner)
        if self._segmenter is None:
            layout.split(self._config.granularity == "clause")
        else:
            given = list(self._segmenter.segment(answer))
            checked_edges(
                ((span.char_start, span.char_end) for span in given), len(answer), "answer_segmenter"
            )
            layout.split_as_given(given)
        asked = Tokens(0)
        if question:
            self._scanner.scan(question, 0, len(question), asked)
        return Checker(layout, asked, corpus, self._options)


def _options(config: CitationConfig, backend: Backend) -> Options:
    if backend == "python":
        return Options(config, reference)
    if backend not in ("auto", "compiled"):
        raise ValueError(f"backend: must be 'auto', 'compiled' or 'python', not {backend!r}")
    if backend == "compiled" and not is_compiled():
        raise RuntimeError(
            "backend: this copy of pincite is not compiled; install it with pip and a C compiler"
        )
    return Options(config, None)
