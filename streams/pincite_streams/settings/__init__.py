"""Settings: flags, then `PINCITE_*` variables, then a TOML file."""

from pincite_streams.settings.fields import log_settings as log_settings
from pincite_streams.settings.fields import public_values as public_values
from pincite_streams.settings.fields import read_secret as read_secret
from pincite_streams.settings.kafka import KafkaSettings as KafkaSettings
from pincite_streams.settings.loader import Settings as Settings
from pincite_streams.settings.loader import as_variables as as_variables
