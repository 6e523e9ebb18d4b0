"""The `[serve]` section."""

from typing import Annotated

from msgspec import Meta, Struct

from pincite_schemas.answers import about
from pincite_streams.errors import SettingsError
from pincite_streams.settings.fields import Host, OwnToken, Port, TokenFile


class ServeSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings of `pincite serve`."""

    host: Host = "127.0.0.1"
    port: Annotated[Port, about("The port of the API and the status routes.")] = 8081
    token: OwnToken = None
    token_file: TokenFile = None
    publish: Annotated[bool, about("Also send each answer to Kafka, before replying.")] = False
    processes: Annotated[
        Annotated[int, Meta(ge=1, le=1024)] | None,
        about("Child processes that cite. By default two, and the server cites short answers itself."),
    ] = None
    max_requests: Annotated[
        int, Meta(ge=1, description="Small answers that may be in hand at once; more get a 503.")
    ] = 256
    max_large_requests: Annotated[int, Meta(ge=1, description="The same for answers over 64 KiB.")] = 8
    request_timeout: Annotated[
        float, Meta(gt=0, le=3600, description="Seconds after which a request gets a 503.")
    ] = 60.0
    fallback_after: Annotated[
        Annotated[float, Meta(gt=0, le=3600)] | None,
        about("Reply without the LLM judge, and say so, if it is away or takes this many seconds."),
    ] = None

    def __post_init__(self) -> None:
        if self.fallback_after and self.fallback_after >= self.request_timeout:
            raise SettingsError(
                f"fallback_after must be less than request_timeout, which is {self.request_timeout:g}"
            )
