"""Who may use the API: the holder of the token, or without one, this machine's own user."""

import hmac
import ipaddress
import re
from typing import Final

from aiohttp import web

from pincite_streams.errors import SettingsError
from pincite_streams.settings import read_secret
from pincite_streams.settings.analytics import AnalyticsSettings

_SAFE_METHODS: Final = ("GET", "HEAD")


def read_token(settings: AnalyticsSettings) -> str | None:
    token = read_secret(settings.token, settings.token_file) or None
    if token is None and not _is_loopback(settings.host):
        raise SettingsError(
            f"other machines may reach {settings.host}, so a token is required: "
            "pass --token-file or set PINCITE_ANALYTICS_TOKEN"
        )
    if token is not None and not re.fullmatch("[!-~]+", token):
        raise SettingsError("the token goes into a header, so it must be printable ASCII without spaces")
    return token


def _is_loopback(host: str) -> bool:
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
    if not _is_loopback(host):
        return True
    own_origin = f"http://{request.host}"
    return request.method not in _SAFE_METHODS and request.headers.get("Origin", own_origin) != own_origin
