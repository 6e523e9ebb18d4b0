"""The error that bad input raises."""


class InvalidEventError(ValueError):
    """An event is refused. The message names the field and the cause, and holds no document text."""

    def __init__(self, reason: str, message: str, field_path: str | None = None) -> None:
        super().__init__(reason, message, field_path)
        self.reason = reason
        self.message = message
        self.field_path = field_path

    def __str__(self) -> str:
        return f"{self.field_path}: {self.message}" if self.field_path else self.message
