"""The `[analytics]` section."""

from typing import Annotated

from msgspec import Meta, Struct

from pincite_streams.settings.fields import Port


class AnalyticsSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings of `pincite analytics`."""

    port: Annotated[Port, Meta(description="The port of /metrics, /healthz and /readyz.")] = 8080
