"""What a section's fields say about themselves, and how a value is checked against one."""

import logging
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct, inspect

from pincite_schemas.answers import about
from pincite_streams.errors import SettingsError

Secret = Annotated[str | None, Meta(extra={"secret": True})]
Port = Annotated[int, Meta(ge=1, le=65535)]
Host = Annotated[str, Meta(min_length=1), about("The address to listen on. Any but loopback needs a token.")]
OwnToken = Annotated[Secret, about("The bearer token to ask for. Without one, that of analytics applies.")]
TokenFile = Annotated[str | None, about("A file that holds the token.")]
MetricsPort = Annotated[Port, about("The port of /metrics, /healthz and /readyz.")]
MetricsHost = Annotated[str, about("The address on which those routes listen.")]

_BOOLEAN_WORDS = {"yes": True, "on": True, "no": False, "off": False}

log = logging.getLogger(__name__)


class Field(NamedTuple):
    """One setting."""

    name: str
    annotation: Any
    shape: inspect.Type
    default: Any
    description: str
    secret: bool

    @property
    def choices(self) -> tuple[object, ...]:
        return self.shape.values if isinstance(self.shape, inspect.LiteralType) else ()

    @property
    def is_switch(self) -> bool:
        return isinstance(self.shape, inspect.BoolType)

    @property
    def is_list(self) -> bool:
        return isinstance(self.shape, inspect.CollectionType)

    def convert(self, value: object, origin: str) -> Any:
        """The value, or the text of one, in the field's type. `origin` is how the user spelt the setting."""
        if isinstance(value, str) and self.is_list:
            value = [item.strip() for item in value.split(",") if item.strip()]
        elif isinstance(value, str) and self.is_switch:
            value = _BOOLEAN_WORDS.get(value.lower(), value)
        return self.check(value, origin, strict=False)

    def check(self, value: object, origin: str, *, strict: bool = True) -> Any:
        try:
            return msgspec.convert(value, self.annotation, strict=strict)
        except msgspec.ValidationError as error:
            problem = str(error).replace("`", "").removesuffix(", got str")
            if self.choices:
                problem = "Expected one of " + ", ".join(map(str, self.choices))
            shown = "the value" if self.secret else repr(value)
            raise SettingsError(f"{origin}: {shown} is not valid for {self.name}. {problem}.") from None


@cache
def fields_of(section: type[Struct]) -> dict[str, Field]:
    """The section's settings by name, in the order of declaration."""
    return {field.name: _describe(field) for field in msgspec.structs.fields(section)}


def _describe(field: msgspec.structs.FieldInfo) -> Field:
    shape = inspect.type_info(field.type)
    notes: dict[str, Any] = {}
    while True:
        if isinstance(shape, inspect.Metadata):
            notes = {**(shape.extra or {}), **(shape.extra_json_schema or {}), **notes}
            shape = shape.type
        elif isinstance(shape, inspect.UnionType):
            shape = next(kind for kind in shape.types if not isinstance(kind, inspect.NoneType))
        else:
            break
    return Field(
        field.name, field.type, shape, field.default, notes.get("description", ""), "secret" in notes
    )


def public_values(section: Struct) -> dict[str, Any]:
    """The section's values with its secrets masked, fit for a log."""
    values = msgspec.structs.asdict(section)
    fields = fields_of(type(section))
    return {name: "***" if value and fields[name].secret else value for name, value in values.items()}


def log_settings(*sections: Struct) -> None:
    for section in sections:
        log.info("%s: %s", type(section).__name__, public_values(section))


def read_secret(value: str | None, file: str | None) -> str | None:
    """The secret in `file`, less its final line break, if a file is named; else `value`."""
    if file is None:
        return value
    try:
        secret = Path(file).read_text(encoding="utf-8-sig").rstrip("\r\n")
    except OSError as error:
        raise SettingsError(f"cannot read the secret file {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"the secret file {file} is not UTF-8 text") from None
    if not secret:
        raise SettingsError(f"the secret file {file} is empty")
    return secret
