"""`pincite analytics`."""

from pincite_schemas import Limits
from pincite_streams.analytics.app import Analytics
from pincite_streams.settings import KafkaSettings
from pincite_streams.settings.analytics import AnalyticsSettings
from pincite_streams.settings.stream import StreamSettings


def command(
    analytics: AnalyticsSettings, kafka: KafkaSettings, stream: StreamSettings, limits: Limits
) -> None:
    """Keep each document's figures, and serve them with a page. Start more processes to share the work."""
    Analytics(analytics, kafka, stream, limits).run()
