"""Chooses the tokenizer and segmenters that a configuration asks for."""

from pincite.config import CitationConfig
from pincite.preparing import Preparer
from pincite.protocols import SourceSegmenter, Tokenizer
from pincite.tokenizers import StandardTokenizer, scanner_for


def make_preparer(
    config: CitationConfig,
    segmenter: SourceSegmenter | None = None,
    tokenizer: Tokenizer | None = None,
    cache_bytes: int = 0,
) -> Preparer:
    if tokenizer is None:
        tokenizer = StandardTokenizer(
            stem=config.stem,
            fold_diacritics=config.fold_diacritics,
            normalize_numbers=config.normalize_numbers,
        )
    return Preparer(scanner_for(tokenizer), segmenter, cache_bytes)
