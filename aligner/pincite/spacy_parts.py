"""Segmenters and a tokenizer that use spaCy. The names in `__all__` are public, and need the `spacy` extra."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, Final, Literal

from pincite.config import DEFAULT_CONFIG
from pincite.core.text.chars import HIDDEN
from pincite.plugins.extras import import_extra
from pincite.plugins.protocols import Token
from pincite.plugins.segmenters import read_layout, sentence_ranges
from pincite.plugins.tokenizers import StandardTokenizer
from pincite_schemas import AnswerSpan

__all__ = ["SpacyAnswerSegmenter", "SpacySourceSegmenter", "SpacyTokenizer"]

_MAX_PARSED: Final = 100_000  # characters; parsing takes about 1 GB for as many
# Of a gap, only its last space is kept.
_WORD_OR_SPACE: Final = re.compile(rf"[^\s{HIDDEN}]+|\s(?=[^\s{HIDDEN}])")
_SUBJECTS: Final = ("nsubj", "nsubjpass", "csubj", "expl")


@lru_cache(maxsize=2)
def _load(model: str) -> Any:
    try:
        return import_extra("spacy", "spacy").load(model, exclude=["ner"])
    except OSError as error:
        raise ValueError(
            f"spacy_model: {model!r} is not installed; try `python -m spacy download {model}`"
        ) from error


class SpacySourceSegmenter:
    """Sentences by spaCy's parser. A source of over 100,000 characters is cut by the standard rules."""

    def __init__(self, model: str = DEFAULT_CONFIG.spacy_model) -> None:
        self._nlp = _load(model)

    def segment(self, text: str) -> list[tuple[int, int]]:
        if len(text) > _MAX_PARSED:
            return sentence_ranges(text)
        return list(_ranges(text, [sentence.start_char for sentence in self._nlp(text).sents]))


class SpacyAnswerSegmenter:
    """Sentences or clauses by spaCy's parser, inside the answer's Markdown blocks."""

    def __init__(
        self, kind: Literal["sentence", "clause"] = "sentence", model: str = DEFAULT_CONFIG.spacy_model
    ) -> None:
        self._kind = kind
        self._nlp = _load(model)

    def segment(self, text: str) -> list[AnswerSpan]:
        layout = read_layout(text)
        spans = []
        for block in layout.blocks:
            prose = layout.prose[block.start : block.end]
            starts = self._starts(prose) if block.is_prose and len(prose) <= _MAX_PARSED else []
            for low, high in _ranges(prose, starts):
                start, end = block.start + low, block.start + high
                spans.append(AnswerSpan(text[start:end], start, end, self._kind, block.paragraph))
        return spans

    def _starts(self, prose: str) -> list[int]:
        """Markers and runs of white space mislead the parser, so it reads the text without them."""
        kept = [at for found in _WORD_OR_SPACE.finditer(prose) for at in range(*found.span())]
        parsed = self._nlp("".join(prose[at] for at in kept))
        firsts = [sentence.start for sentence in parsed.sents]
        if self._kind == "clause":
            firsts += [_clause_start(token) for token in parsed if _heads_a_clause(token)]
        return sorted({kept[parsed[first].idx] for first in firsts})


class SpacyTokenizer:
    """The standard tokens, with each word's lemma as its form."""

    stem_forms = True

    def __init__(self, model: str = DEFAULT_CONFIG.spacy_model) -> None:
        self._nlp = _load(model)
        self._standard = StandardTokenizer(stem=False)

    def tokenize(self, text: str) -> list[Token]:
        parsed = self._nlp(text[:_MAX_PARSED], disable=["parser"])
        # The verdicts rest on function words as they are written: "least" is not "little".
        lemmas = {word.idx: word for word in parsed if word.is_alpha and word.is_ascii and not word.is_stop}
        tokens = []
        for token in self._standard.tokenize(text):
            word = lemmas.get(token.start)
            tokens.append(
                token._replace(form=word.lemma_.lower())
                if word is not None and word.lower_ == token.form
                else token
            )
        return tokens


def _heads_a_clause(token: Any) -> bool:
    return token.dep_ == "conj" and any(child.dep_ in _SUBJECTS for child in token.children)


def _clause_start(head: Any) -> int:
    first = int(head.left_edge.i)
    return first - 1 if first and head.doc[first - 1].dep_ == "cc" else first


def _ranges(text: str, starts: list[int]) -> Iterator[tuple[int, int]]:
    """The text between each two starts, without the white space around it."""
    for start, end in pairwise([0, *starts, len(text)]):
        piece = text[start:end]
        if piece.strip():
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
