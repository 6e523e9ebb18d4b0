"""`pincite traces`."""

from pincite.plugins.extras import import_extra
from pincite_schemas import Limits
from pincite_streams.settings import KafkaSettings, Settings
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.settings.traces import TracesSettings
from pincite_streams.web.access import read_token


def command(
    traces: TracesSettings, kafka: KafkaSettings, stream: StreamSettings, limits: Limits, settings: Settings
) -> None:
    """Take OpenTelemetry traces on POST /v1/traces, and write their answers to Kafka."""
    for module in ("opentelemetry.proto", "google.rpc"):
        import_extra(module, "otel")
    from pincite_streams.traces.app import Traces

    Traces(traces, read_token(traces, settings), kafka, stream, limits).run()
