"""Links that open a source at its evidence."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from pincite.locating.locations import name_in
from pincite.locating.text_fragments import text_directive
from pincite_schemas import Action, Location, Source

SEARCH_FOR = "Search for: "

_OUTLOOK_MESSAGE = "https://outlook.office.com/mail/deeplink/read/"
_LONGEST_ADDRESS = 8192
_HINT_WORDS = 8
_HINT_CHARS = 80
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NEEDS_ENCODING = re.compile(r"[\s\"<>\\`]")
_OFFICE_FILE = re.compile(r"(?:^|&)file=([^&]*)", re.IGNORECASE)

_KIND_BY_EXTENSION = {
    "pdf": "pdf",
    **dict.fromkeys(("doc", "docx", "docm", "dotx", "rtf", "odt"), "word"),
    **dict.fromkeys(("xls", "xlsx", "xlsm", "xlsb", "ods"), "excel"),
    **dict.fromkeys(("ppt", "pptx", "pptm", "ppsx", "odp"), "powerpoint"),
    **dict.fromkeys(("csv", "tsv", "zip", "eml", "msg", "epub", "png", "jpg", "jpeg", "tif", "tiff"), "file"),
    **dict.fromkeys(("html", "htm", "xhtml"), "web"),
}
# SharePoint's sharing links carry the file's kind in place of its name.
_KIND_BY_SHARING_PATH = {"/:b:/": "pdf", "/:w:/": "word", "/:x:/": "excel", "/:p:/": "powerpoint"}
_OPENS_IN = {
    "email": "Outlook",
    "pdf": "PDF viewer",
    "word": "Word",
    "excel": "Excel",
    "powerpoint": "PowerPoint",
}


def web_address(url: str | None) -> str | None:
    """The address, fit to be a link, if it is an http or https one."""
    if not url or len(url) > _LONGEST_ADDRESS:
        return None
    url = url.strip()
    if not url[:8].lower().startswith(("http://", "https://")) or _CONTROL.search(url):
        return None
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if not parts.hostname or _NEEDS_ENCODING.search(parts.netloc):
        return None
    return _NEEDS_ENCODING.sub(lambda found: quote(found[0]), url)


class LinkTarget:
    """Where one source opens, and how to point at a place inside it."""

    def __init__(self, url: str, kind: str) -> None:
        self.url = url
        self.kind = kind

    def deep_link(self, location: Location, text: str, start: int, end: int) -> str:
        """The closest link to `text[start:end]`, which lies at `location`."""
        if self.kind == "pdf" and location.page:
            return _with_page(self.url, location.page)
        if self.kind == "excel" and location.sheet:
            cell = "'" + location.sheet.replace("'", "''") + "'!A1"
            return _with_parameter(self.url, "activeCell", _encoded(cell, keep="!"))
        if self.kind == "powerpoint" and location.slide:
            return _with_parameter(self.url, "wdSlideIndex", str(location.slide))
        if self.kind == "web" and (directive := text_directive(text, start, end)):
            return _with_directive(self.url, directive)
        return self.url

    def action(self, link: str, location: Location, evidence: str) -> Action:
        """What a reader presses, with a hint where the link cannot reach the evidence."""
        label = f"Open in {self._application()}"
        if location.attachment_name:
            return Action(label, link, f"Open the attachment: {location.attachment_name}")
        reaches_evidence = self.kind == "email" or (self.kind in ("pdf", "web") and link != self.url)
        return Action(label, link, None if reaches_evidence else search_hint(evidence))

    def _application(self) -> str:
        host = urlsplit(self.url).hostname or ""
        if self.kind == "email":
            return "Outlook" if "outlook" in host.split(".") else "mail"
        if host.endswith(".sharepoint.com"):
            return "SharePoint"
        return _OPENS_IN.get(self.kind, "browser")


def link_target(source: Source) -> LinkTarget | None:
    """None for a source with nothing to link to."""
    url, metadata = web_address(source.url), source.metadata
    if source.type == "email" or metadata.get("email_id") or metadata.get("email_position"):
        url = url or _outlook_link(source)
        return LinkTarget(url, "email") if url else None
    return LinkTarget(url, _kind_of(url, source.title, metadata)) if url else None


def search_hint(evidence: str) -> str | None:
    """The evidence's first words, from one line so that a viewer's search finds them."""
    lines = evidence.lstrip()[: 4 * _HINT_CHARS].splitlines()
    if not lines:
        return None
    line = next((line for line in lines if len(line.split()) > 2), lines[0])
    return SEARCH_FOR + " ".join(line.split()[:_HINT_WORDS])[:_HINT_CHARS]


def _outlook_link(source: Source) -> str | None:
    """A source's own id is the application's name for it, and need not be one that Outlook knows."""
    message_id = source.metadata.get("email_id")
    if isinstance(message_id, bool) or not isinstance(message_id, str | int):
        return None
    encoded = _encoded(str(message_id).strip())
    return web_address(_OUTLOOK_MESSAGE + encoded) if encoded.strip(".") else None


def _kind_of(url: str, title: str | None, metadata: Mapping[str, Any]) -> str:
    """The address decides; failing that a title that is a file name; failing that the kind of location."""
    parts = urlsplit(url)
    named_in_query = _OFFICE_FILE.search(parts.query)
    kind = (
        _kind_by_name(unquote(parts.path))
        or _KIND_BY_SHARING_PATH.get(parts.path[:5])
        or (named_in_query and _kind_by_name(unquote(named_in_query[1])))
        or (title and _kind_by_name(title))
    )
    if kind:
        return kind
    for key, kind in (("sheet", "excel"), ("slide", "powerpoint"), ("page", "pdf")):
        if name_in(metadata, key):
            return kind
    return "web"


def _kind_by_name(name: str) -> str | None:
    _, dot, extension = name.rpartition(".")
    return _KIND_BY_EXTENSION.get(extension.strip().lower()) if dot else None


def _encoded(value: str, keep: str = "") -> str:
    return quote(value, safe=keep, errors="replace")


def _with_page(url: str, page: int) -> str:
    """Open parameters run left to right, so the page comes last and wins over a named destination."""
    address, _, fragment = url.partition("#")
    kept = [part for part in fragment.split("&") if part and not part.lower().startswith("page=")]
    return f"{address}#" + "&".join([*kept, f"page={page}"])


def _with_parameter(url: str, name: str, value: str) -> str:
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = [part for part in query.split("&") if part and not part.lower().startswith(f"{name.lower()}=")]
    return f"{path}?" + "&".join([*kept, f"{name}={value}"]) + mark + fragment


def _with_directive(url: str, directive: str) -> str:
    """A browser scrolls to the first text directive that matches, so ours goes before any other."""
    address, _, fragment = url.partition("#")
    anchor, _, earlier = fragment.partition(":~:")
    return f"{address}#{anchor}:~:{directive}" + (f"&{earlier}" if earlier else "")
