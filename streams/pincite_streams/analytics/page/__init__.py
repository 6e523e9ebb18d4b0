"""The one page. It holds no data: its script asks the API, with the token where one is needed."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import NamedTuple

from pincite.rendering import viewer_script, viewer_style


class Page(NamedTuple):
    html: str
    content_security_policy: str


def build_page() -> Page:
    style = viewer_style() + _asset("page.css")
    script = viewer_script() + _asset("page.js")
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    return Page(Template(_asset("page.html")).substitute(style=style, script=script), policy)


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
