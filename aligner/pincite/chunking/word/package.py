"""The XML parts of a DOCX file, and the properties in them."""

import posixpath
import zlib
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from lxml import etree

from pincite.chunking.archives import open_archive

Element = etree._Element


def read_parts(data: bytes) -> dict[str, Element]:
    """The document and its styles, numbering and notes, by the name of each one's root."""
    archive = open_archive(BytesIO(data))
    try:
        paths = _related(archive, "", {"officeDocument"})
        for main in paths[:1]:
            paths += _related(archive, main, {"styles", "numbering", "footnotes", "endnotes"})
        return {name_of(root): root for root in (_parse(archive, path) for path in dict.fromkeys(paths))}
    except (BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, OSError, etree.XMLSyntaxError):
        raise ValueError("it is damaged or cut short") from None


def _related(archive: ZipFile, part: str, kinds: set[str]) -> list[str]:
    folder, name = posixpath.split(part)
    path = posixpath.join(folder, "_rels", f"{name}.rels")
    return [
        posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        for link in (_parse(archive, path) if path in archive.namelist() else ())
        if link.get("Type", "").rpartition("/")[2] in kinds
    ]


def _parse(archive: ZipFile, path: str) -> Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    with archive.open(path) as member:
        return etree.parse(member, parser).getroot()


def name_of(element: Element) -> str:
    """Without the namespace, of which Word's two standards have one each."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, name: str) -> str | None:
    return element.get(str(element.tag).rpartition("}")[0] + "}" + name)


def children(element: Element | None, name: str) -> list[Element]:
    return [] if element is None else list(element.iterchildren("{*}" + name))


def properties(element: Element | None, *groups: str) -> dict[str, str]:
    """The value of each child, with the named groups opened. A switch without a value is "1"."""
    found: dict[str, str] = {}
    for child in () if element is None else element:
        name = name_of(child)
        if name in groups:
            found |= properties(child, *groups)
        else:
            value = attribute(child, "val")
            found[name] = "1" if value is None else value
    return found


def number_in(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default
