"""Some tokens, with the text that they stand in."""

from librt.vecs import extend, vec
from mypy_extensions import i32, i64, mypyc_attr

from pincite.core.text import traits
from pincite.core.text.chars import code_at, find_code
from pincite.core.text.tokens import Tokens


@mypyc_attr(acyclic=True)
class Run:
    """The tokens `first:last`, numbered from 0. A lead-in may be put before them."""

    def __init__(self, text: str, tokens: Tokens, first: i64, last: i64) -> None:
        self.text = text
        self.language = tokens.language
        self.terms = tokens.terms[first:last]
        self.traits = tokens.traits[first:last]
        self.starts = tokens.starts[first:last]
        self.ends = tokens.ends[first:last]
        self.slots = vec[i32]()  # by token: the number of its word among the answer's words
        self.own: i64 = 0  # the first token after the lead-in

    def length(self) -> i64:
        return len(self.terms)

    def continue_from(self, lead: "Run") -> None:
        """Read a list item as the rest of the sentence that its lead-in begins."""
        self.traits[0] = (self.traits[0] & i32(~traits.PLACEMENT)) | i32(traits.AFTER_PAUSE)
        self.own = lead.length()
        self.terms, self.traits = extend(lead.terms[:], self.terms), extend(lead.traits[:], self.traits)
        self.starts, self.ends = extend(lead.starts[:], self.starts), extend(lead.ends[:], self.ends)
        self.slots = extend(lead.slots[:], self.slots)

    def has(self, token: i64, wanted: i64) -> bool:
        """Whether there is such a token, with one of these traits."""
        return 0 <= token < len(self.traits) and i64(self.traits[token]) & wanted != 0

    def term_at(self, token: i64) -> i64:
        return self.terms[token] if 0 <= token < len(self.terms) else i64(0)

    def following(self, token: i64) -> i64:
        """The next token's term, or 0 where a stop or the end comes first."""
        return i64(0) if self.has(token + 1, traits.CLAUSE_START) else self.term_at(token + 1)

    def is_item_number(self, token: i64) -> bool:
        """The 7 of "7. The tenant", "7(a) A notice" or "7 Preheat the oven"."""
        if (
            not self.has(token, traits.NUMBER)
            or self.has(token, traits.SPELLED)
            or self.has(token + 1, traits.FIGURE)
        ):
            return False
        is_first = token == self.own or self.has(token, traits.AFTER_BREAK) or self.has_mark(token, ".")
        is_short = i64(self.ends[token] - self.starts[token]) <= 2 or "." in self.spelling(token, token)
        return (
            is_first and is_short and (self.has(token + 1, traits.CAPITAL) or self.has_mark(token + 1, "("))
        )

    def spelling(self, first: i64, last: i64) -> str:
        """The text from one token to another, both included."""
        return self.text[i64(self.starts[first]) : i64(self.ends[last])]

    def ends_in(self, token: i64, ending: str) -> bool:
        start = i64(self.ends[token]) - len(ending)
        for at in range(i64(len(ending))):
            if code_at(self.text, start + at) != ord(ending[at]):
                return False
        return True

    def has_mark(self, token: i64, mark: str) -> bool:
        """Whether this character stands between a token and the one before it."""
        if not 0 < token < len(self.terms):
            return False
        return find_code(self.text, ord(mark[0]), i64(self.ends[token - 1]), i64(self.starts[token])) >= 0

    def marks_before(self, token: i64) -> str:
        """What stands between a token and the one before it."""
        return (
            self.text[i64(self.ends[token - 1]) : i64(self.starts[token])]
            if 0 < token < len(self.terms)
            else ""
        )
