"""The `[analytics]` section."""

from typing import Annotated

from msgspec import Meta, Struct

from pincite_schemas.answers import about
from pincite_streams.settings.fields import Host, Port, Secret, TokenFile


class AnalyticsSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings of `pincite analytics`."""

    host: Host = "127.0.0.1"
    port: Annotated[Port, about("The port of the page, the API and the status routes.")] = 8080
    data_dir: Annotated[
        str, Meta(min_length=1, description="Where to keep the counters, and the archive without a database.")
    ] = "pincite-analytics-data"
    database: Annotated[
        str | None, about("The archive's URL, postgresql://USER@HOST/NAME. By default it is a file.")
    ] = None
    keep_days: Annotated[
        float,
        Meta(gt=0, le=100_000, description="Days after which an answer is deleted, unless it has a review."),
    ] = 90.0
    expire_reviewed: Annotated[bool, about("Delete reviewed answers after keep_days too.")] = False
    users: Annotated[str | None, about("A TOML file of users, with their tokens and apps.")] = None
    token: Annotated[Secret, about("The bearer token of an admin.")] = None
    token_file: TokenFile = None
    dedupe_window: Annotated[
        float, Meta(ge=1, description="For how many seconds a repeated answer or feedback event is known.")
    ] = 86_400.0
