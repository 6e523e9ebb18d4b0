"""Settings: flags, then `PINCITE_*` variables, then a TOML file."""

from pincite_streams.settings.fields import Secret, public_values, read_secret
from pincite_streams.settings.kafka import KafkaSettings
from pincite_streams.settings.loader import Settings, as_variables

__all__ = ["KafkaSettings", "Secret", "Settings", "as_variables", "public_values", "read_secret"]
