"""The version of the event format."""

from typing import Final

SCHEMA_VERSION: Final = 1
