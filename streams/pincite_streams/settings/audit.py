"""The `[audit]` section."""

from typing import Annotated

from msgspec import Meta, Struct

from pincite_streams.settings.fields import MetricsHost, MetricsPort


class AuditSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings of `pincite audit`."""

    sample: Annotated[
        float, Meta(ge=0, le=1, description="The share of the answers to audit, chosen by answer_id.")
    ] = 1.0
    metrics_port: MetricsPort = 9466
    metrics_host: MetricsHost = "127.0.0.1"
