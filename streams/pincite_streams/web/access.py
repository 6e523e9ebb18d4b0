"""Who may use the API: the holder of the token, or without one, this machine's own user."""

import hmac
import ipaddress
import re
from functools import lru_cache
from typing import Final

from aiohttp import web

from pincite_streams.errors import SettingsError
from pincite_streams.settings import Settings, read_secret
from pincite_streams.settings.analytics import AnalyticsSettings
from pincite_streams.settings.loader import SECTION_NAMES
from pincite_streams.settings.serve import ServeSettings
from pincite_streams.settings.traces import TracesSettings
from pincite_streams.web.replies import error_reply

# They hold no ids or text, and probes and scrapers have no token.
_OPEN_PATHS: Final = ("/metrics", "/healthz", "/readyz")
_SAFE_METHODS: Final = ("GET", "HEAD")


def read_token(
    own: AnalyticsSettings | ServeSettings | TracesSettings, settings: Settings | None = None
) -> str | None:
    """The server's own token, or else the one that `settings` gives analytics."""
    holder = settings.section(AnalyticsSettings) if settings and not (own.token or own.token_file) else own
    token = read_secret(holder.token, holder.token_file) or None
    has_users = isinstance(own, AnalyticsSettings) and own.users
    if token is None and not has_users and not _is_loopback(own.host):
        variable = f"PINCITE_{SECTION_NAMES[type(own)].upper()}_TOKEN"
        raise SettingsError(
            f"other machines may reach {own.host}, so a token is required: pass --token-file or set {variable}"
        )
    if token is not None and not re.fullmatch("[!-~]+", token):
        raise SettingsError("the token goes into a header, so it must be printable ASCII without spaces")
    return token


@lru_cache(maxsize=64)
def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def refusal(request: web.Request, *tokens: str | None) -> web.Response | None:
    """The reply to a request that may not pass."""
    if request.path in _OPEN_PATHS:
        return None
    accepted = [token.encode() for token in tokens if token]
    if not accepted and _comes_from_another_site(request):
        return error_reply(403, "cross_site", "without a token, only this server's own page may call it")
    offered = offered_token(request).encode(errors="surrogateescape")
    if accepted and not any(hmac.compare_digest(offered, token) for token in accepted):
        response = error_reply(401, "unauthorized", "send the token as `Authorization: Bearer TOKEN`")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    return None


def offered_token(request: web.Request) -> str:
    scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
    return offered.strip() if scheme.lower() == "bearer" else ""


def _comes_from_another_site(request: web.Request) -> bool:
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
