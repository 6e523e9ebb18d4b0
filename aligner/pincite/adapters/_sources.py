"""Matches the sources that a response names with those that the caller gives, and numbers them."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from itertools import count, zip_longest
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from msgspec.structs import replace

from pincite.locating.links import web_address
from pincite.sources.forms import SourceLike, as_sources, citing_index
from pincite_schemas import Limits, Source, convert_answer

#: Sources in any form that an event or the library takes, or their texts by id, address or title.
GivenSources = Sequence[SourceLike | Mapping[str, Any]] | Mapping[str, str]

# The limits are for whoever cites the event to apply.
_NO_LIMITS = Limits(max_event_bytes=sys.maxsize, max_sources=sys.maxsize)


class NamedSource:
    """A source as the response knows it. `position` is its place in the caller's list, if that is known."""

    def __init__(self, name: str, title: str, url: str, position: int | None) -> None:
        self.name = name
        self.title = title
        self.url = url
        self.position = position
        self.number: int | None = None  # by which the answer's text cites it
        self.host = ""  # of the page, where `url` only redirects to it
        self.chunks: dict[tuple[str, int | None], Source] = {}

    def add_chunk(self, text: str, start: int | None = None, /, **metadata: Any) -> None:
        """Text that the model was given."""
        if text.strip():
            chunk = self._described(text)
            chunk.metadata = {key: value for key, value in metadata.items() if value is not None}
            if start is None:
                chunk.offsets_relative_to = "chunk"
            else:
                chunk.doc_char_start, chunk.doc_char_end = start, start + len(text)
            self.chunks.setdefault((text, start), chunk)

    def add_excerpt(
        self, text: str, start: int | None = None, end: int | None = None, page: int | None = None
    ) -> None:
        """Less than the model was given. A wrong start is worse than none, so the range must fit the text."""
        if not self.lacks_text:
            return
        fits = start is not None and end == start + len(text)
        self.add_chunk(text, start if fits else None, excerpt=True, page=page)

    @property
    def lacks_text(self) -> bool:
        return all(chunk.metadata.get("excerpt") for chunk in self.chunks.values())

    def own_sources(self) -> list[Source]:
        return list(self.chunks.values()) or [self._described("")]

    def _described(self, text: str) -> Source:
        return Source(id=self.name, text=text, title=self.title or None, url=web_address(self.url))


class SourceList:
    """The sources that the caller gives, and those that the response names.

    With `keeps_numbers` the response's come first, in its order, as the `[n]` in its text needs.
    With `by_order`, bare strings stand for the response's sources in turn, if there is one for each.
    """

    def __init__(
        self, given: GivenSources | None, *, keeps_numbers: bool = False, by_order: bool = False
    ) -> None:
        self._given, self._unnamed = _read(given or [])
        self._keeps_numbers = keeps_numbers
        self._by_order = by_order
        self._named: dict[Hashable, NamedSource] = {}
        self._by_id: dict[str, list[int]] = {}
        for position, source in enumerate(self._given):
            self._by_id.setdefault(source.id, []).append(position)
        self._ids = {
            _without_tracking(name): source.id
            for field in ("title", "url", "id")
            for source in reversed(self._given)
            if (name := getattr(source, field))
        }

    def named(
        self, key: Hashable, name: str = "", *, title: str = "", url: str = "", position: int | None = None
    ) -> NamedSource:
        """The source with this key, which is added if it is new."""
        if key not in self._named:
            name = name or _without_tracking(url) or title or f"cited-{len(self._named) + 1}"
            self._named[key] = NamedSource(name, title, url, position)
        return self._named[key]

    def page(self, url: str, title: str = "") -> NamedSource:
        return self.named(_without_tracking(url), title=title, url=url)

    def numbered_page(self, number: int | None, url: str, title: str) -> NamedSource:
        """A later search may find a page again, under another number."""
        page = self.page(url, title)
        if page.number not in (None, number):
            page = self.named(("number", number), title=title, url=url)
        if all(other.number != number for other in self._named.values()):
            page.number = number
        return page

    def document(self, position: int, title: str, name: str = "") -> NamedSource:
        """One of the request's documents. Their titles may repeat, so a title is no id."""
        return self.named(
            ("document", position), name or f"source-{position + 1}", title=title, position=position
        )

    def tool_result(self, call: str, text: str) -> None:
        if text.strip():
            self.named(("tool", call), call).add_chunk(text)

    def holds(self, position: int, words: str) -> bool:
        return any(words in source.text for source in self._given[position : position + 1])

    def search_result(self, number: int, name: str, title: str, excerpt: str) -> NamedSource:
        """The request counts these apart from its documents, so the quoted words settle which one is meant."""
        key = ("search result", number)
        if key in self._named:
            return self._named[key]
        words = excerpt.strip()
        likely_first = [*range(len(self._given))[number : number + 1], *range(len(self._given))]
        position = next((at for at in likely_first if words and words in self._given[at].text), None)
        return self.named(key, name, title=title, url=name, position=position)

    def settle(self) -> tuple[list[Source], dict[NamedSource, int]]:
        """The event's sources, and the number of each that the response names."""
        matches = self._matches()
        given = list(self._given)
        for named, positions in matches.items():
            for at in positions:
                given[at] = replace(
                    given[at],
                    id=named.name if at in self._unnamed else given[at].id,
                    title=given[at].title or named.title or None,
                    url=given[at].url or (named.host and web_address(given[at].id)) or web_address(named.url),
                )
        arrange = self._response_first if self._keeps_numbers and self._named else self._given_first
        return arrange(given, matches)

    def _response_first(
        self, given: list[Source], matches: dict[NamedSource, list[int]]
    ) -> tuple[list[Source], dict[NamedSource, int]]:
        groups = [
            [given[at] for at in matches[named]] if named in matches else named.own_sources()
            for named in self._named.values()
        ]
        used = {at for positions in matches.values() for at in positions}
        groups += [[source] for at, source in enumerate(given) if at not in used]
        stated = [named.number for named in self._named.values()]
        free = count(max(filter(None, stated), default=0) + 1)
        numbers = [next(free) if number is None else number for number, _ in zip_longest(stated, groups)]
        sources = [replace(each, index=n) for n, group in zip(numbers, groups, strict=True) for each in group]
        return sources, dict(zip(self._named.values(), numbers, strict=False))

    def _given_first(
        self, given: list[Source], matches: dict[NamedSource, list[int]]
    ) -> tuple[list[Source], dict[NamedSource, int]]:
        sources = [replace(source, index=citing_index(source, at)) for at, source in enumerate(given)]
        highest = max((citing_index(source, at) for at, source in enumerate(given)), default=0)
        for first, *others in matches.values():
            for at in others:
                sources[at].index = sources[first].index
        indexes = {named: citing_index(sources[first], first) for named, (first, *_) in matches.items()}
        unmatched = (each for each in self._named.values() if each not in matches)
        for index, named in enumerate(unmatched, highest + 1):
            indexes[named] = index
            sources += [replace(source, index=index) for source in named.own_sources()]
        return sources, indexes

    def _matches(self) -> dict[NamedSource, list[int]]:
        """For each source whose text the response lacks, the given ones that hold it."""
        lacking = [named for named in self._named.values() if named.lacks_text]
        matches = {named: found for named in lacking if (found := self._match(named))}
        for wanted in (list(self._named.values()), lacking):
            if self._by_order and not matches and len(wanted) == len(self._unnamed):
                pairs = zip(wanted, sorted(self._unnamed), strict=True)
                matches = {named: [at] for named, at in pairs}
        return matches

    def _match(self, named: NamedSource) -> list[int]:
        if named.position is not None:
            return [named.position] if named.position < len(self._given) else []
        for name in map(_without_tracking, filter(None, (named.name, named.url, named.title))):
            if name in self._ids and self._by_id[self._ids[name]][0] not in self._unnamed:
                return self._by_id[self._ids[name]]
        return self._match_by_host(named.host) if named.host else []

    def _match_by_host(self, host: str) -> list[int]:
        """Only where the site has one page on either side, since the redirect does not say which is meant."""
        ids = {
            source.id for source in self._given if f".{host_of(source.url or source.id)}".endswith(f".{host}")
        }
        is_alone = sum(named.host == host for named in self._named.values()) == len(ids) == 1
        return self._by_id[ids.pop()] if is_alone else []


def host_of(url: str | None) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.") if url and web_address(url) else ""


def _without_tracking(url: str) -> str:
    """OpenAI adds `utm_source` to the addresses that it cites, but not to those of its search results."""
    if "utm_" not in url or not web_address(url):
        return url
    parts = urlsplit(url)
    kept = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if not pair[0].startswith("utm_")]
    return parts._replace(query=urlencode(kept)).geturl()


def _read(given: GivenSources) -> tuple[list[Source], set[int]]:
    """The sources, and the positions of those that were bare strings."""
    if isinstance(given, str):
        raise TypeError("sources must be a list of sources, not one string")
    items = (
        [{"id": name, "text": text} for name, text in given.items()] if isinstance(given, Mapping) else given
    )
    records = [item if isinstance(item, Mapping) else "" for item in items]
    decoded = convert_answer({"answer_id": "-", "answer": "", "sources": records}, _NO_LIMITS).sources
    forms = [read if isinstance(item, Mapping) else item for item, read in zip(items, decoded, strict=True)]
    return as_sources(forms), {at for at, item in enumerate(items) if isinstance(item, str)}
