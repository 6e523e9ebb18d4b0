"""The steps from an answer and its prepared sources to graded spans."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Final, Literal, NamedTuple

from pincite.config import CitationConfig
from pincite.core.answer.cues import Cue
from pincite.core.answer.layout import AnswerLayout
from pincite.core.base.build import is_compiled
from pincite.core.base.options import Options
from pincite.core.judge.checker import Checker
from pincite.core.judge.verdicts import Verdicts
from pincite.core.reading.prepared import PreparedText
from pincite.core.report.results import ResultBuilder
from pincite.core.search.corpus import Corpus
from pincite.core.text.detection import languages_in
from pincite.core.text.glossary import has_glossary
from pincite.core.text.tokenizer import Scanner
from pincite.engine import plain_loops
from pincite.engine.calibration import Calibration, load_calibration
from pincite.engine.paragraphs import merge_paragraphs
from pincite.engine.parts import make_answer_segmenter, make_mender, make_proposer
from pincite.engine.preparing import checked_edges
from pincite.locating.locator import Locator
from pincite.plugins.protocols import AnswerSegmenter, Embedder
from pincite.sources.offsets import Ruler
from pincite.tiers.case import Case
from pincite.tiers.panel import Panel
from pincite_schemas import Attribution, OffsetUnit, SpanCitations, Turn

Backend = Literal["auto", "compiled", "python"]

_CONVERSATION_CHARS: Final = 20_000  # the latest are read


class Grounds(NamedTuple):
    """What an answer is checked against."""

    corpus: Corpus
    locator: Locator
    question: str | None
    conversation: Sequence[Turn]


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
        self._segmenter = answer_segmenter or make_answer_segmenter(config)
        self._merges_paragraphs = config.granularity == "paragraph" and answer_segmenter is None
        self._mender = make_mender(config)
        self._proposer = make_proposer(config, embedder)
        self.panel = Panel(config)
        calibration = load_calibration(config.calibration)
        self._scorer = calibration.scorer
        self._options = _options(config, calibration, backend)

    def open(
        self,
        answer: str,
        grounds: Grounds,
        unit: OffsetUnit,
        id_prefix: str,
        attributions: Sequence[Attribution] = (),
    ) -> Case:
        """The core's verdicts on a whole answer."""
        verdicts = self.judge(answer, grounds, unit, attributions)
        builder = ResultBuilder(verdicts, grounds.locator, unit, id_prefix, 0)
        return Case(
            verdicts.checker, builder, range(len(verdicts.grades)), grounds.question, grounds.conversation
        )

    def judge(
        self, answer: str, grounds: Grounds, unit: OffsetUnit, attributions: Sequence[Attribution]
    ) -> Verdicts:
        layout = self.layout(answer, grounds)
        if grounds.question:
            layout.complete_short_reply()
        checker = self._checker_of(layout, grounds)
        if attributions:
            layout.attribute(_attribution_cues(answer, attributions, unit, grounds.corpus))
        return Verdicts(checker)

    def open_some(
        self,
        layout: AnswerLayout,
        wanted: range,
        grounds: Grounds,
        unit: OffsetUnit,
        id_prefix: str,
        spans_before: int,
    ) -> Case:
        """Of the other spans, only the claims that a wanted marker may cover are looked at."""
        spans = layout.spans
        uncovered = max((number + 1 for number in range(wanted.start) if spans[number].cues), default=0)
        for span in (*spans[:uncovered], *spans[wanted.stop :]):
            span.last, span.cues, span.lack = span.first, [], None
        verdicts = Verdicts(self._checker_of(layout, grounds))
        builder = ResultBuilder(verdicts, grounds.locator, unit, id_prefix, spans_before)
        return Case(verdicts.checker, builder, wanted, grounds.question, grounds.conversation)

    def close(self, case: Case) -> list[SpanCitations]:
        """The results, once the panel has been heard."""
        if self._merges_paragraphs:
            layout, wanted = case.layout, case.wanted
            return merge_paragraphs(layout.answer, layout.spans[wanted.start : wanted.stop], case.spans)
        return case.spans

    def layout(self, answer: str, grounds: Grounds) -> AnswerLayout:
        corpus, locator = grounds.corpus, grounds.locator
        language, spoken = languages_in(answer)
        # An answer that is too short to tell is read in the language of its sources.
        home = language or next((each for each in corpus.spoken if each.bit_count() == 1), 0)
        scanner = self._scanner.for_languages(home, reduce(or_, corpus.spoken, spoken))
        layout = AnswerLayout(answer, corpus.directory, _label_cues(answer, corpus, locator), scanner)
        layout.language, layout.tokens.spoken = language, spoken
        if grounds.question:
            layout.ask(grounds.question[-_CONVERSATION_CHARS:])
        if self._segmenter is None:
            layout.split(self._config.granularity == "clause")
        else:
            given = list(self._segmenter.segment(answer))
            ranges = [(span.char_start, span.char_end) for span in given]
            checked_edges(ranges, len(answer), "answer_segmenter")
            layout.split_as_given(given)
        return layout

    def _checker_of(self, layout: AnswerLayout, grounds: Grounds) -> Checker:
        corpus = grounds.corpus
        if has_glossary(layout.scanner.home):
            corpus = corpus.read_in(layout.scanner.home)
        mends = [] if self._mender is None else self._mender.mends(layout.answer, corpus)
        turns = [PreparedText(text, None, layout.scanner) for text in _users_words(grounds)]
        checker = Checker(layout, turns, corpus, self._options, self._scorer, mends)
        if self._proposer is not None:
            self._proposer.prepare(checker)
        return checker


def _users_words(grounds: Grounds) -> list[str]:
    """The latest turns of the user and the system, ending with the question."""
    if not (grounds.conversation or grounds.question):
        return []
    texts = [turn.text for turn in grounds.conversation if turn.role != "assistant"]
    kept, room = [], _CONVERSATION_CHARS
    for text in reversed([*texts, grounds.question]):
        if text and room > 0:
            kept.append(text[-room:])
            room -= len(text)
    return kept[::-1]


def _options(config: CitationConfig, calibration: Calibration, backend: Backend) -> Options:
    if backend not in ("auto", "compiled", "python"):
        raise ValueError(f"backend: must be 'auto', 'compiled' or 'python', not {backend!r}")
    if backend == "compiled" and not is_compiled():
        raise RuntimeError(
            "backend: this copy of pincite is not compiled; install it with pip and a C compiler"
        )
    threshold = getattr(calibration.thresholds, config.preset)
    loops = plain_loops if backend == "python" else None
    return Options(config, threshold, loops)


def _attribution_cues(
    answer: str, attributions: Sequence[Attribution], unit: OffsetUnit, corpus: Corpus
) -> list[Cue]:
    """An offset inside a character or past the end moves to the nearest place after it that the answer has."""
    ruler = Ruler(answer, unit)
    cues = []
    for given in dict.fromkeys(attributions):
        start, end = sorted((ruler.place(given.char_start), ruler.place(given.char_end)))
        cues.append(Cue(start, end, given.index, corpus.positions.get(given.index, ()), None))
    return cues


def _label_cues(answer: str, corpus: Corpus, locator: Locator) -> list[Cue]:
    cues = []
    for start, end, label, positions in locator.label_markers(answer):
        cue = Cue(start, end, corpus.indexes[positions[0]] if positions else 0, positions, label)
        cue.in_prose = answer[start] not in "[("
        cues.append(cue)
    return cues
