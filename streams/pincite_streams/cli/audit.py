"""`pincite audit`."""

from pincite_schemas import Limits
from pincite_streams.audit.app import Audit
from pincite_streams.settings import KafkaSettings
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.settings.audit import AuditSettings
from pincite_streams.settings.stream import StreamSettings


def command(
    audit: AuditSettings, kafka: KafkaSettings, stream: StreamSettings, configs: AppConfigs, limits: Limits
) -> None:
    """Give a sample of the answers on Kafka a second opinion: the reader's, unless --llm-url is given."""
    Audit(audit, kafka, stream, configs, limits).run()
