"""Who may use the API: the holder of the token, or without one, this machine's own user."""

import hmac
import ipaddress
from typing import Final

from aiohttp import web

_SAFE_METHODS: Final = ("GET", "HEAD")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def has_token(request: web.Request, token: str) -> bool:
    scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
    matches = hmac.compare_digest(offered.strip().encode(errors="surrogateescape"), token.encode())
    return matches and scheme.lower() == "bearer"


def comes_from_another_site(request: web.Request) -> bool:
    """Whether some other page made a browser send this. Loopback alone does not keep those out.

    Such a page can post a form here, which shows in `Origin`, or point its own host name at
    127.0.0.1 and read the replies, which shows in `Host`.
    """
    try:
        host = request.url.host or ""
    except ValueError:
        return True
    if not is_loopback(host):
        return True
    own_origin = f"http://{request.host}"
    return request.method not in _SAFE_METHODS and request.headers.get("Origin", own_origin) != own_origin
