"""Markers that name a source by its address, file name, id or title.

A missing source fails an answer, so a name that no source has is a marker only where it is plainly meant as one.
"""

import re
from typing import Final, final

from pincite.core.answer.cues import Cue, Cues, word_before
from pincite.core.answer.directory import Positions, is_file, shape_of, without_place
from pincite.core.text import traits
from pincite.core.text.language import ENGLISH

_SOURCE: Final = r"(?:sources?|src|refs?|references?|citations?|cite|quellen?|fuentes?)"
_ANNOUNCED: Final = re.compile(rf"[*_]{{0,2}}{_SOURCE} ?:[*_]{{0,2}} ?", re.I)
_POINTER: Final = re.compile(r"(?:see(?: also)?|per|from|cf\.|doc(?:ument)?:|file:|id:) ?", re.I)
_OPENING: Final = re.compile(rf"[(\[](?:{_SOURCE} ?: ?|(see(?: also)?) )?\Z", re.I)
_SOURCE_WORD: Final = re.compile(rf"{_SOURCE}(?: ?:.*| \d+)?", re.I)
_SITE: Final = re.compile(r"(?:https?://)?(?:[\w-]{1,63}\.){1,6}[a-z]{2,12}(?:/\S*)?")
_PINNED: Final = re.compile(r", (?:[A-Za-z.]{1,10} |§ ?)[0-9]")
_WEB: Final = ("http://", "https://")
_SLUG: Final = re.compile(r"[^\W\d][\w.:/-]{1,80}")
_CLOSES: Final = re.compile(r"[*_]{0,2} ?(?:[.;|\[\r\n]|, ?\[|\Z)")
_SEPARATOR: Final = re.compile(r"; ?|, (?:and )?|,| and ")
_EDITORIAL_WORDS: Final = """sic redacted omitted deleted reserved inaudible illegible unknown unclear
date name address amount insert link tbd tbc todo draft optional required edit note"""
_EDITORIAL: Final = frozenset(_EDITORIAL_WORDS.split())


@final
class NameReader:
    def __init__(self, cues: Cues) -> None:
        self._cues = cues
        self._answer = cues.answer
        self._in_doubt: list[tuple[str, Cue]] = []  # markers only if the answer cites a source in that form
        self._forms: set[str] = set()
        self._group_end = -9  # of the last link in brackets that are still open

    def settle(self) -> None:
        for form, cue in self._in_doubt:
            if form in self._forms:
                self._cues.take(cue)

    def bracket(self, start: int, end: int, written: str) -> bool:
        """Take what stands in brackets, if it names sources."""
        announced = _ANNOUNCED.match(written)
        lead = announced or _POINTER.match(written)
        is_square = self._answer[start] != "("
        if not is_square and announced is None and "." not in written and not _PINNED.search(written):
            return False
        names = self._listed(written, 0 if lead is None else lead.end())
        if announced is None and not is_square:  # words in round brackets are mostly an aside
            names = (
                names
                if all(_is_file_or_address(name) or _is_pinned(name, found) for name, found in names)
                else []
            )
        taken = [
            (name, found) for name, found in names if found or self._is_missing(name, is_square, announced)
        ]
        if written == "x" or not (taken or self._may_be_an_id(start, end, written)):
            return False
        if not taken:
            self._in_doubt.append(("id", self._cues.named(start, end, written, ())))
            return True
        if is_square and any(self._cues.directory.names().with_id(name) for name, _ in taken):
            self._forms.add("id")
        self._cues.found += [self._cues.named(start, end, name, found) for name, found in taken]
        self._cues.hidden.append((start, end))
        return True

    def link(self, start: int, end: int, words: str, address: str) -> int:
        """Take a Markdown link or a bare address, and return its end. Words that are a part of the claim stay."""
        cues, names = self._cues, self._cues.directory.names()
        positions = names.at(address)
        low, high, is_aside = self._with_brackets(start, end)
        by_name = names.called(words) if words else ()
        is_label = not words or by_name != () or _is_label(words)
        is_enclosed = (low, high) != (start, end)
        is_apart = is_enclosed or self._stands_apart(start, end)
        cue = cues.named(low, high, address, positions or (by_name if is_apart else ()))
        if cue.positions:
            self._forms.add("link")
            cues.found.append(cue)
            if is_enclosed or not words or (is_apart and (is_label or self._follows_a_stop(start))):
                cues.hidden.append((low, high))
                return high
        elif is_apart and self._is_unknown(address) and not is_aside:
            if is_enclosed or (words and is_label):
                cues.take(cue)
                return high
            if words and not self._follows_a_stop(start) and words[0].isupper() and " " in words:
                self._in_doubt.append(("link", cue))
        elif is_enclosed and is_label:
            cues.hidden.append((low, high))
            return high
        if words:
            cues.hidden.append((start + len(words) + 2, end))
        return end

    def _listed(self, written: str, start: int) -> list[tuple[str, Positions]]:
        """The names in a bracket, each with its sources. What follows a comma may be a place, or the next name."""
        names = self._cues.directory.names()
        listed: list[tuple[str, Positions]] = []
        for part in written[start:].split(";"):
            items = [(item.strip(), names.called(item)) for item in _SEPARATOR.split(part)]
            named = [item for item in items if item[1] or _is_file_or_address(item[0])]
            if len(named) > 1:
                listed += named
            elif part.strip():
                listed.append((part.strip(), names.called(part) or (names.called(written) if start else ())))
        return listed

    def _is_missing(self, written: str, is_square: bool, announced: re.Match[str] | None) -> bool:
        """Whether the sources have names of this kind, so that one which they lack is surely wrong."""
        names, name = self._cues.directory.names(), without_place(written)
        if name.startswith(_WEB):
            return self._is_unknown(name)
        if is_file(name):
            is_known_kind = names.has_files or (
                (is_square or announced is not None) and bool(names.id_shapes)
            )
        elif shape_of(name) in names.id_shapes:
            is_known_kind = True
        else:
            is_known_kind = (
                announced is not None and bool(names.id_shapes) and name.islower() and " " not in name
            )
        return is_known_kind and not self._cues.is_quoted(name)

    def _is_unknown(self, address: str) -> bool:
        names = self._cues.directory.names()
        if not address.startswith(_WEB):
            return names.has_files and is_file(without_place(address))
        return names.has_addresses and not self._cues.is_quoted(address.partition("?")[0].rstrip("/"))

    def _may_be_an_id(self, start: int, end: int, written: str) -> bool:
        if self._answer[start] != "[" or not _SLUG.fullmatch(written) or written.lower() in _EDITORIAL:
            return False
        return self._stands_apart(start, end) and not self._cues.is_quoted(f"[{written}]")

    def _stands_apart(self, start: int, end: int) -> bool:
        """Whether the sentence is whole without this: it comes last, and no "the" or "at" leads to it."""
        answer = self._answer
        if self._follows_a_stop(start):
            return _CLOSES.match(answer, end) is not None or (
                answer[end + 1 : end + 2].isupper() and answer[start - 2] == "."
            )
        word = word_before(answer, start - 1).lower()
        leads_on = word in ("see", "visit") or (
            word != "" and ENGLISH.look_up(word)[1] & traits.FUNCTION != 0
        )
        is_first = not answer[max(0, start - 3) : start].strip(" -*:") or answer[start - 1] == "\n"
        return (
            _CLOSES.match(answer, end) is not None
            and not leads_on
            and not is_first
            and answer[start - 2] != ":"
        )

    def _follows_a_stop(self, start: int) -> bool:
        return self._answer[max(0, start - 3) : start].rstrip(" ").endswith((".", "!", "。", ")", "|"))

    def _with_brackets(self, start: int, end: int) -> tuple[int, int, bool]:
        """The range of a link with the brackets around it or its group, and whether they only say "see"."""
        answer = self._answer
        opening = _OPENING.search(answer, max(0, start - 16), start)
        closes = answer[end : end + 1] in (")", "]")
        goes_on = answer.startswith((", [", "; [", " [", ", http", "; http"), end)
        if (opening is None and start > self._group_end + 2) or not (closes or goes_on):
            return start, end, False
        low = self._group_end if opening is None else opening.start()
        self._group_end = -9 if closes else end
        return low, end + closes, opening is not None and opening[1] is not None


def _is_file_or_address(written: str) -> bool:
    return written.startswith(_WEB) or is_file(without_place(written))


def _is_pinned(written: str, found: Positions) -> bool:
    """A source's name with a place in it, as in "(Office Lease, clause 9)"."""
    return found != () and _PINNED.search(written) is not None and without_place(written) != written


def _is_label(words: str) -> bool:
    return (
        _SOURCE_WORD.fullmatch(words) is not None
        or _SITE.fullmatch(words) is not None
        or is_file(without_place(words))
    )
