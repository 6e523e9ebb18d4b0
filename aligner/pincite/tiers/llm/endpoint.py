"""Asks an OpenAI-compatible endpoint, and tells its outages from its failures on one answer."""

import logging
import os
import threading
from collections import Counter
from functools import lru_cache
from typing import Annotated, Any, Final, NamedTuple

import msgspec
from msgspec import Meta, Struct

from pincite.plugins.extras import import_extra
from pincite.tiers.opinions import JudgeUnavailableError

KEY_VARIABLES: Final = ("PINCITE_LLM_API_KEY", "OPENAI_API_KEY")
# What this process has used so far, for the services' metrics.
TOKENS_USED: Final = Counter({"prompt": 0, "completion": 0})
_RETRIES: Final = 2
_REFUSES_THE_ANSWER: Final = (400, 413, 422)  # too long for the model, or stopped by a content filter
_ADVICE: Final = {
    401: f"check the key in {KEY_VARIABLES[0]}",
    403: f"check the key in {KEY_VARIABLES[0]}",
    404: "check llm_model, and that llm_url ends before /chat/completions",
    429: "the rate limit or the quota is reached",
}
_counting = threading.Lock()
_log = logging.getLogger(__name__)


class Request(NamedTuple):
    instructions: str
    data: str
    schema: dict[str, Any]
    max_tokens: int


class Endpoint:
    """Errors carry a status and never the endpoint's own words, which may repeat the key or a document."""

    def __init__(self, url: str, model: str, key: str, concurrency: int, timeout: float) -> None:
        self._openai = import_extra("openai", "llm")
        # At debug level the client logs each prompt, and so the documents.
        logging.getLogger("openai").setLevel(logging.WARNING)
        self._client = self._openai.OpenAI(base_url=url, api_key=key, timeout=timeout, max_retries=_RETRIES)
        self._url = url
        self._model = model
        self._places = threading.BoundedSemaphore(concurrency)
        # Reasoning models refuse both of these. Their limit on tokens would also have to cover the reasoning.
        self._takes_plain_limits = True

    def ask(self, request: Request) -> str | None:
        """The reply's text; None if it is refused or cut off. An outage raises `JudgeUnavailableError`."""
        with self._places:
            try:
                return self._ask_or_give_up(request)
            except self._openai.APIStatusError as error:
                advice = _ADVICE.get(error.status_code, "try again later")
                message = f"llm_url: {self._url} answers with status {error.status_code}; {advice}"
                wait = error.response.headers.get("retry-after", "")
                raise JudgeUnavailableError(message, float(wait) if wait.isdecimal() else None) from None
            except self._openai.APITimeoutError:
                raise JudgeUnavailableError(
                    f"llm_url: {self._url} gave no reply within llm_timeout"
                ) from None
            except self._openai.APIConnectionError:
                raise JudgeUnavailableError(f"llm_url: cannot reach {self._url}") from None

    def _ask_or_give_up(self, request: Request) -> str | None:
        try:
            return self._complete(request)
        except self._openai.APIStatusError as error:
            if error.status_code != 500:
                raise
        # Some servers fail on one prompt every time. If another prompt works, waiting would never end.
        self._complete(request._replace(data="{}", max_tokens=1))
        try:
            return self._complete(request)
        except self._openai.APIStatusError as error:
            if error.status_code != 500:
                raise
        _log.warning("%s fails on one answer with status 500", self._url)
        return None

    def _complete(self, request: Request) -> str | None:
        limits = {"temperature": 0, "max_tokens": request.max_tokens} if self._takes_plain_limits else {}
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[
                    {"role": "system", "content": request.instructions},
                    {"role": "user", "content": request.data},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "findings", "strict": True, "schema": request.schema},
                },
                **limits,
            )
        except self._openai.APIStatusError as error:
            if error.status_code not in _REFUSES_THE_ANSWER:
                raise
            if error.param in limits and str(error.code).startswith("unsupported"):
                self._takes_plain_limits = False
                return self._complete(request)
            _log.warning("%s refuses an answer with status %d", self._url, error.status_code)
            return None
        return _text_of(response.content)


Count = Annotated[int, Meta(ge=0)]


class _Usage(Struct):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None


class _ChatMessage(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _ChatMessage
    finish_reason: str | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


def _text_of(body: bytes) -> str | None:
    """The client does not check what it is sent, so the body is decoded here."""
    try:
        completion = msgspec.json.decode(body, type=_Completion)
    except (ValueError, RecursionError):
        return None
    usage, choice = completion.usage or _Usage(), completion.choices[0]
    with _counting:
        TOKENS_USED.update(prompt=usage.prompt_tokens or 0, completion=usage.completion_tokens or 0)
    is_whole = choice.finish_reason not in ("length", "content_filter") and not choice.message.refusal
    return choice.message.content if is_whole else None


def endpoint_for(url: str, model: str, concurrency: int, timeout: float) -> Endpoint:
    """One for all the citers of a process, so that `concurrency` bounds them together."""
    name = next((name for name in KEY_VARIABLES if os.environ.get(name, "").strip()), None)
    key = os.environ[name].strip() if name else "none"  # local servers need none, but the client wants one
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"{name}: holds a character that no key has")
    return _shared(url, model, key, concurrency, timeout)


_shared = lru_cache(maxsize=16)(Endpoint)
