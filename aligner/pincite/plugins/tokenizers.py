"""The default tokenizer, and the bridge from any other to the core."""

from pincite.core.base.terms import spell
from pincite.core.text.chars import fold
from pincite.core.text.language import ENGLISH
from pincite.core.text.tokenizer import Scanner
from pincite.plugins.pickling import RebuiltFromArguments
from pincite.plugins.protocols import Token, Tokenizer


class StandardTokenizer(RebuiltFromArguments):
    """NFKC and casefold, light stemming, and figures by value: `$5.2B` is `5.2 billion dollars`."""

    def __init__(
        self, *, stem: bool = True, fold_diacritics: bool = True, normalize_numbers: bool = True
    ) -> None:
        self._keep_arguments(stem=stem, fold_diacritics=fold_diacritics, normalize_numbers=normalize_numbers)
        self._fold_diacritics = fold_diacritics
        self._scanner = Scanner(ENGLISH, stem, fold_diacritics, normalize_numbers, None)

    def tokenize(self, text: str) -> list[Token]:
        tokens = self._scanner.tokens_of(text)
        return [
            Token(spell(term) or fold(text[start:end], self._fold_diacritics), start, end)
            for term, start, end in zip(tokens.terms, tokens.starts, tokens.ends, strict=True)
        ]


def scanner_for(tokenizer: Tokenizer) -> Scanner:
    """The core's reader for a tokenizer. The standard one runs without making any `Token`."""
    if type(tokenizer) is StandardTokenizer:
        return tokenizer._scanner

    def checked_tokens(text: str) -> list[tuple[str, int, int]]:
        tokens = [(str(form), int(start), int(end)) for form, start, end in tokenizer.tokenize(text)]
        last_start = last_end = 0
        for _, start, end in tokens:
            if not last_start <= start < end <= len(text) or end < last_end:
                raise ValueError(
                    f"tokenizer: the token at {start}:{end} is empty, out of order or outside the text"
                )
            last_start, last_end = start, end
        return tokens

    return Scanner(ENGLISH, getattr(tokenizer, "stem_forms", False), False, True, checked_tokens)
