"""Some texts laid end to end. Nothing here depends on an answer, so a prepared corpus does it once."""

from typing import final

from librt.vecs import append, extend, vec
from mypy_extensions import i32, i64

from pincite.core.reading.prepared import PreparedText


@final
class JoinedTexts:
    """Tokens and sentences are numbered across all texts."""

    def __init__(self, texts: list[PreparedText]) -> None:
        tokens = sentences = i64(0)
        for text in texts:
            tokens += text.tokens.count()
            sentences += text.sentence_count()
        self.texts = texts
        self.has_records = any(len(text.fields) > 0 for text in texts)
        self.terms = vec[i64](capacity=tokens)
        self.traits = vec[i32](capacity=tokens)
        self.firsts = vec[i32](capacity=sentences + 1)  # by sentence
        self.text_of = vec[i32](capacity=sentences)  # by sentence
        self.leads = vec[i32](capacity=sentences)  # by sentence, and numbered within its text
        self.records = vec[i32](capacity=sentences)  # likewise
        self.token_base = vec[i64](capacity=len(texts))  # by text
        self.sentence_base = vec[i64](capacity=len(texts) + 1)  # by text
        for text in texts:
            self._append(text)
        self.firsts = append(self.firsts, i32(tokens))
        self.sentence_base = append(self.sentence_base, sentences)

    def _append(self, text: PreparedText) -> None:
        base, number = len(self.terms), i32(len(self.token_base))
        self.token_base = append(self.token_base, base)
        self.sentence_base = append(self.sentence_base, len(self.text_of))
        self.terms = extend(self.terms, text.tokens.terms)
        self.traits = extend(self.traits, text.tokens.traits)
        self.leads, self.records = extend(self.leads, text.leads), extend(self.records, text.records)
        firsts = text.firsts[: text.sentence_count()]
        for sentence in range(len(firsts)):
            firsts[sentence] += i32(base)
        self.firsts = extend(self.firsts, firsts)
        self.text_of = extend(self.text_of, vec[i32]([number] * len(firsts)))
