"""Tokens for SASL OAUTHBEARER: from an OIDC token endpoint, or from a function of the user's."""

import asyncio
import inspect
import pkgutil
import time
from base64 import b64encode
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote_plus

import aiohttp
import msgspec
from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import KafkaConnectionError

from pincite_streams.errors import SettingsError
from pincite_streams.settings import KafkaSettings, read_secret

# A connection is given a token with at least half of its life left.
_REUSED_SHARE = 0.5


class TokenError(KafkaConnectionError):  # type: ignore[misc]
    """To aiokafka it is a failed connection, which it tries again. Any other error would end its tasks."""

    def __init__(self, cause: str, *, lasting: bool) -> None:
        super().__init__(cause)
        self.cause, self.lasting = cause, lasting


class _Grant(msgspec.Struct):
    access_token: str = ""
    expires_in: float = 0.0
    error: str = ""


class TokenSource(AbstractTokenProvider):  # type: ignore[misc]
    """aiokafka asks it for each new connection, and a broker closes one whose token has run out."""

    def __init__(self, kafka: KafkaSettings) -> None:
        self._kafka = kafka
        self._provider = _import_provider(kafka.sasl_oauth_provider) if kafka.sasl_oauth_provider else None
        self._read_secret()
        self._token, self._fresh_until = "", 0.0

    def _read_secret(self) -> str:
        """Each time, because a secret's file may be replaced while we run."""
        kafka = self._kafka
        return read_secret(kafka.sasl_oauth_client_secret, kafka.sasl_oauth_client_secret_file) or ""

    def extensions(self) -> dict[str, str]:
        return dict(each.split("=", 1) for each in self._kafka.sasl_oauth_extensions)

    async def token(self) -> str:
        if self._provider:
            return await self._ask_provider(self._provider)
        if (now := time.monotonic()) >= self._fresh_until:
            grant = await self._ask_endpoint()
            self._token, self._fresh_until = grant.access_token, now + _REUSED_SHARE * grant.expires_in
        return self._token

    async def _ask_provider(self, provider: Callable[[], object]) -> str:
        name = f"sasl_oauth_provider {self._kafka.sasl_oauth_provider}"
        try:
            async with asyncio.timeout(self._kafka.connect_timeout):
                # In a thread, because loading a cloud's credentials blocks.
                given = await asyncio.to_thread(provider)
                given = await given if isinstance(given, Awaitable) else given
        except Exception as error:
            raise TokenError(f"{name} raised {error!r}", lasting=not isinstance(error, OSError)) from error
        # Signers such as Amazon's give the expiry too.
        token = given[0] if isinstance(given, tuple) and given else given
        if not (token and isinstance(token, str)):
            raise TokenError(f"{name} must return a token as str, not {type(token).__name__}", lasting=True)
        return token

    async def _ask_endpoint(self) -> _Grant:
        kafka = self._kafka
        name = f"the token endpoint {kafka.sasl_oauth_token_url}"
        try:
            status, body = await self._post_credentials()
        except (aiohttp.ClientError, TimeoutError, SettingsError) as error:
            lasting = isinstance(error, aiohttp.ClientSSLError)
            raise TokenError(
                f"{name} cannot be reached: {str(error) or 'no reply'}", lasting=lasting
            ) from error
        try:
            grant = msgspec.json.decode(body, type=_Grant, strict=False)
        except (msgspec.DecodeError, UnicodeError):
            grant = _Grant()
        if status == 200 and grant.access_token:
            return grant
        problem = f"{name} answered {status} without a token" + (
            f" ({grant.error[:80]!r})" if grant.error else ""
        )
        if status >= 500 or status in (408, 429):
            raise TokenError(problem, lasting=False)
        raise TokenError(f"{problem}; check sasl_oauth_client_id, its secret and the scope", lasting=True)

    async def _post_credentials(self) -> tuple[int, bytes]:
        """The client credentials grant of RFC 6749, section 4.4."""
        kafka = self._kafka
        form = {"grant_type": "client_credentials"}
        if kafka.sasl_oauth_scope:
            form["scope"] = kafka.sasl_oauth_scope
        client = f"{quote_plus(kafka.sasl_oauth_client_id or '')}:{quote_plus(self._read_secret())}"
        headers = {"Authorization": f"Basic {b64encode(client.encode()).decode()}"}
        url = kafka.sasl_oauth_token_url or ""
        timeout = aiohttp.ClientTimeout(total=kafka.connect_timeout)
        # A proxy would read the secret of a plain request.
        async with (
            aiohttp.ClientSession(timeout=timeout, trust_env=url.startswith("https:")) as session,
            session.post(url, data=form, headers=headers, allow_redirects=False) as reply,
        ):
            return reply.status, await reply.read()


def _import_provider(path: str) -> Callable[[], object]:
    """A function, or an object or class with a `token` method, as aiokafka's providers have."""
    try:
        found: Any = pkgutil.resolve_name(path)
        found = found() if inspect.isclass(found) else found
    except Exception as error:
        raise SettingsError(f"sasl_oauth_provider: cannot load {path}: {error!r}") from None
    provider = getattr(found, "token", found)
    if not callable(provider):
        raise SettingsError(f"sasl_oauth_provider: {path} is not a function; expected MODULE:FUNCTION")
    return provider  # type: ignore[no-any-return]
