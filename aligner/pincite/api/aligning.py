"""`align_citations`, and the prepared corpus that it can reuse."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from msgspec import to_builtins

from pincite.config import DEFAULT_CONFIG, CitationConfig
from pincite.engine.parts import make_preparer
from pincite.engine.pipeline import Backend, Grounds, Pipeline
from pincite.engine.preparing import Preparer
from pincite.locating.locator import Locator
from pincite.plugins.pickling import RebuiltFromArguments
from pincite.plugins.protocols import AnswerSegmenter, Embedder, SourceSegmenter, Tokenizer
from pincite.sources.forms import SourceLike, as_sources, check_sources
from pincite.sources.stretches import join_sources
from pincite_schemas import OffsetUnit, SpanCitations, Turn, convert_answer

# A corpus is read with these once, so a later call cannot change them.
_FIXED_BY_CORPUS = (
    "stem",
    "fold_diacritics",
    "normalize_numbers",
    "spacy",
    "spacy_model",
    "label_profile",
    "label_profile_files",
)


@cache
def _standard_preparer() -> Preparer:
    """The default parts hold nothing of any text, so every call can share them."""
    return make_preparer(DEFAULT_CONFIG)


@cache
def _standard_pipeline() -> Pipeline:
    return Pipeline(DEFAULT_CONFIG, _standard_preparer().scanner)


class _Sources:
    def __init__(
        self,
        sources: Sequence[SourceLike],
        config: CitationConfig | None,
        segmenter: SourceSegmenter | None,
        tokenizer: Tokenizer | None,
        unit: OffsetUnit,
    ) -> None:
        self.config = config = config or DEFAULT_CONFIG
        self.unit = unit
        plain = as_sources(sources)
        check_sources(plain)
        stretches = join_sources(plain, unit)
        self.is_standard = config is DEFAULT_CONFIG and segmenter is None and tokenizer is None
        preparer = _standard_preparer() if self.is_standard else make_preparer(config, segmenter, tokenizer)
        self.scanner = preparer.scanner
        self.corpus = preparer.corpus(plain, stretches)
        self.locator = Locator(plain, stretches, config.label_profile, config.label_profile_files)

    def agree(self, config: CitationConfig | None) -> CitationConfig:
        if config is None or config is self.config:
            return self.config
        for name in _FIXED_BY_CORPUS:
            if getattr(config, name) != getattr(self.config, name):
                raise ValueError(f"config.{name}: differs from the setting that the corpus was prepared with")
        return config


class PreparedCorpus(RebuiltFromArguments):
    """Sources that are segmented and tokenized once. Pass it as `sources` for any number of answers."""

    def __init__(
        self,
        sources: Sequence[SourceLike],
        *,
        config: CitationConfig | None = None,
        source_segmenter: SourceSegmenter | None = None,
        tokenizer: Tokenizer | None = None,
        offset_unit: OffsetUnit = "codepoint",
    ) -> None:
        if offset_unit not in ("codepoint", "utf16", "utf8"):
            raise ValueError(f"offset_unit: must be 'codepoint', 'utf16' or 'utf8', not {offset_unit!r}")
        self._sources = _Sources(sources, config, source_segmenter, tokenizer, offset_unit)
        self._sources.locator.read_ahead()
        parts = {"source_segmenter": source_segmenter, "tokenizer": tokenizer}
        self._keep_arguments(self._sources.corpus.sources, config=config, offset_unit=offset_unit, **parts)


def align_citations(
    answer: str,
    sources: Sequence[SourceLike] | PreparedCorpus,
    *,
    config: CitationConfig | None = None,
    answer_segmenter: AnswerSegmenter | None = None,
    source_segmenter: SourceSegmenter | None = None,
    tokenizer: Tokenizer | None = None,
    embedder: Embedder | None = None,
    backend: Backend = "auto",
    question: str | None = None,
    conversation: Sequence[Turn | Mapping[str, Any]] = (),
) -> list[SpanCitations]:
    """Every span of the answer with its verdict, evidence and marker checks. Keeps nothing between calls.

    Offsets are in code points, or in the `offset_unit` of a `PreparedCorpus`.
    """
    if not isinstance(answer, str):
        raise TypeError(f"answer must be a str, not {type(answer).__name__}")
    if not isinstance(sources, PreparedCorpus):
        read = _Sources(sources, config, source_segmenter, tokenizer, "codepoint")
    elif source_segmenter is None and tokenizer is None:
        read = sources._sources
    else:
        raise ValueError("source_segmenter, tokenizer: give these to the PreparedCorpus instead")
    config = read.agree(config)
    has_own_parts = answer_segmenter is not None or embedder is not None or backend != "auto"
    if read.is_standard and config is DEFAULT_CONFIG and not has_own_parts:
        pipeline = _standard_pipeline()
    else:
        pipeline = Pipeline(config, read.scanner, answer_segmenter, embedder, backend)
    case = pipeline.open(
        answer, Grounds(read.corpus, read.locator, question, _turns(conversation)), read.unit, ""
    )
    pipeline.panel.review([case])
    return pipeline.close(case)


def _turns(conversation: Sequence[Turn | Mapping[str, Any]]) -> Sequence[Turn]:
    """Turns may be written in every form that an answer event takes."""
    if not conversation:
        return ()
    if all(isinstance(turn, Turn) for turn in conversation):
        return [turn for turn in conversation if isinstance(turn, Turn)]
    event = {"answer_id": "-", "answer": "", "sources": [], "conversation": to_builtins(conversation)}
    return convert_answer(event).conversation or ()
