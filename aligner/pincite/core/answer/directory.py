"""The ways in which an answer can name a source: its number, id, title, file name or address."""

import re
from typing import Final, final
from urllib.parse import unquote

from pincite.sources.forms import citing_index
from pincite_schemas import Source

Positions = tuple[int, ...]

FILE_ENDING: Final = r"\.(?:pdf|docx?|xlsx?|pptx?|txt|md|html?|csv|json|rtf|odt|eml|msg)"
_FILE: Final = re.compile(rf"{FILE_ENDING}\Z", re.I)
_FILE_KEYS: Final = ("file_name", "filename", "file_path", "source", "attachment_name")
_SCHEME: Final = re.compile(r"\Ahttps?://(?:www\.)?|\Awww\.", re.I)
_TRACKING: Final = ("utm_", "gclid=", "fbclid=")
_PLACE: Final = re.compile(
    r"#|, ?| ?§|:| [–—-] | \(| (?:pp?|cl|para|sec|art|s)\.| (?:page|section|clause|at) \d", re.I
)
_DIGITS: Final = re.compile(r"\d+")
_MAX_PLACES: Final = 4


@final
class Directory:
    """`positions` are by number. The other names are collected when an answer first seems to use one."""

    def __init__(self, sources: list[Source]) -> None:
        self.sources = sources
        self.indexes = [citing_index(source, position) for position, source in enumerate(sources)]
        sharing: dict[int, list[int]] = {}
        for position, index in enumerate(self.indexes):
            sharing.setdefault(index, []).append(position)
        self.positions = {index: tuple(positions) for index, positions in sharing.items()}
        self._names: Names | None = None
        self._titled: dict[str, Positions] = {}

    def titled(self, word: str) -> Positions:
        """The sources that have this word, which is in lower case, in one of their names."""
        if word not in self._titled:
            names = [" ".join(_names_of(source)).lower() for source in self.sources]
            self._titled[word] = tuple([position for position, name in enumerate(names) if word in name])
        return self._titled[word]

    def names(self) -> "Names":
        if self._names is None:
            self._names = Names(self.sources)
        return self._names


@final
class Names:
    def __init__(self, sources: list[Source]) -> None:
        ids: dict[str, list[int]] = {}
        others: dict[str, list[int]] = {}
        addresses: dict[str, list[int]] = {}
        self.has_files = False
        self.has_titles = False
        self.id_shapes: set[str] = set()
        for position, source in enumerate(sources):
            if source.id != f"source-{position + 1}":  # what a bare string is given, and no model has seen
                _add(ids, source.id.casefold(), position)
                self.id_shapes.add(shape_of(source.id))
            _add(ids, (source.chunk_id or "").casefold(), position)
            self.has_titles = self.has_titles or bool(source.title)
            for name in _names_of(source):
                _add(others, name.casefold(), position)
                if _SCHEME.match(name):
                    _add(addresses, _address_key(name), position)
                file = _file_key(name)
                if is_file(file):
                    self.has_files = True
                    _add(others, file, position)
                    _add(others, file.rpartition(".")[0], position)
        self.has_addresses = bool(addresses)
        self._ids = _frozen(ids)
        self._others = _frozen(others)
        self._addresses = _frozen(addresses)

    def with_id(self, name: str) -> Positions:
        return self._ids.get(name.casefold(), ())

    def at(self, address: str) -> Positions:
        """The sources at an address, whatever its scheme, fragment and tracking parameters."""
        if not _SCHEME.match(address):
            return self.called(address)
        return self._addresses.get(_address_key(address), ())

    def called(self, written: str) -> Positions:
        """The sources that have this name, which may go on with a place in them: "lease.pdf, p. 4"."""
        written = written.strip(' *_`"“”^')
        if _SCHEME.match(written):
            return self.at(written)
        cuts = [found.start() for found in _PLACE.finditer(written)][:_MAX_PLACES]
        for end in [len(written), *reversed(cuts)]:
            name = written[:end].strip(' *_`"“”').casefold()
            found = self._ids.get(name) or self._others.get(name)
            if found is None and is_file(name):
                found = self._others.get(_file_key(name))
            if found is not None:
                return found
        return ()


def is_file(name: str) -> bool:
    return _FILE.search(name) is not None


def without_place(written: str) -> str:
    found = None if _SCHEME.match(written) else _PLACE.search(written)
    return (written if found is None else written[: found.start()]).strip(' *_`"“”^')


def shape_of(name: str) -> str:
    """What "msa-6" and "msa-12" share."""
    return _DIGITS.sub("0", name.casefold())


def _names_of(source: Source) -> list[str]:
    stated = [source.id, source.title, source.url, *[source.metadata.get(key) for key in _FILE_KEYS]]
    return [name.strip() for name in stated if isinstance(name, str)]


def _file_key(name: str) -> str:
    path = name.partition("#")[0].partition("?")[0]
    return unquote(path.replace("\\", "/").rpartition("/")[2]).casefold()


def _address_key(address: str) -> str:
    path, _, query = _SCHEME.sub("", address).partition("#")[0].partition("?")
    kept = sorted([part for part in query.split("&") if part and not part.startswith(_TRACKING)])
    return unquote(f"{path.rstrip('/')}?{'&'.join(kept)}").casefold()


def _add(table: dict[str, list[int]], name: str, position: int) -> None:
    if name:
        positions = table.setdefault(name, [])
        if not positions or positions[-1] != position:
            positions.append(position)


def _frozen(table: dict[str, list[int]]) -> dict[str, Positions]:
    return {name: tuple(positions) for name, positions in table.items()}
