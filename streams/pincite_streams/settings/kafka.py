"""The `[kafka]` section: where the cluster is, how to sign in, and how topics are laid out."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from pincite_schemas.answers import about
from pincite_streams.errors import SettingsError
from pincite_streams.settings.fields import Secret, fields_of, public_values

_SERVER = re.compile(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\]):([0-9]{1,5})")
# Kafka's own rule, with room left for the longest name that follows the prefix.
_TOPIC_PREFIX = re.compile(r"[A-Za-z0-9._-]{1,180}")
_TOKEN_URL = re.compile(r"(?:https://[^\s/@]+|http://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?)(?:/\S*)?")
_EXTENSION = re.compile(r"[A-Za-z]+=[ -~]+")


class KafkaSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to reach Kafka, and which topics to use there."""

    broker: Annotated[str, about("HOST:PORT of a broker, or several with commas.")] = "127.0.0.1:9092"
    topic_prefix: Annotated[str, about("Starts the name of every topic and group.")] = "pincite"
    partitions: Annotated[int, Meta(ge=1, le=10_000, description="Partitions of a new topic.")] = 8
    replication_factor: Annotated[
        Annotated[int, Meta(ge=1, le=32_767)] | None,
        about("Replicas of a new topic. The default is the broker's; if that is 1, one per broker, up to 3."),
    ] = None
    compression: Annotated[
        Literal["none", "gzip", "snappy", "lz4", "zstd"], about("Compression of all that is sent.")
    ] = "gzip"
    max_request_bytes: Annotated[
        Annotated[int, Meta(ge=16_384)] | None,
        about("The largest request that the cluster takes, if it has a limit. It bounds a record too."),
    ] = None
    connect_timeout: Annotated[
        float, Meta(gt=0, le=3600, description="Seconds to wait for a broker's first reply.")
    ] = 10.0
    security_protocol: Annotated[
        Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"],
        about("The protocol of the broker's listener."),
    ] = "PLAINTEXT"
    tls_ca_file: Annotated[str | None, about("PEM certificates to trust, in place of the system's.")] = None
    tls_cert_file: Annotated[str | None, about("PEM client certificate, for mutual TLS.")] = None
    tls_key_file: Annotated[
        str | None, about("Its PEM private key, unless the certificate file holds it.")
    ] = None
    tls_key_password: Annotated[Secret, about("Password of an encrypted private key.")] = None
    tls_key_password_file: Annotated[str | None, about("File with the key's password.")] = None
    tls_strict: Annotated[
        bool | None,
        about("Check certificates strictly, as Python does from 3.13. Off, they are still verified."),
    ] = None
    sasl_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"], about("SASL mechanism.")
    ] = "PLAIN"
    sasl_username: Annotated[str | None, about("SASL user name.")] = None
    sasl_password: Annotated[Secret, about("SASL password.")] = None
    sasl_password_file: Annotated[str | None, about("File with the SASL password.")] = None
    sasl_oauth_token_url: Annotated[str | None, about("The OIDC token endpoint, for OAUTHBEARER.")] = None
    sasl_oauth_client_id: Annotated[str | None, about("The client id at that endpoint.")] = None
    sasl_oauth_client_secret: Annotated[Secret, about("The client's secret.")] = None
    sasl_oauth_client_secret_file: Annotated[str | None, about("File with the client's secret.")] = None
    sasl_oauth_scope: Annotated[str | None, about("The scope to ask for.")] = None
    sasl_oauth_provider: Annotated[
        str | None, about("MODULE:FUNCTION that returns a token, in place of an endpoint.")
    ] = None
    sasl_oauth_extensions: Annotated[
        tuple[str, ...], about("NAME=VALUE pairs that go to the broker with the token.")
    ] = ()

    def __post_init__(self) -> None:
        for field in fields_of(KafkaSettings).values():
            field.check(getattr(self, field.name), "KafkaSettings")
        self._check_names()
        self._check_security()

    def __repr__(self) -> str:
        return f"KafkaSettings({', '.join(f'{name}={value!r}' for name, value in self.__rich_repr__())})"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return list(public_values(self).items())

    @property
    def servers(self) -> list[str]:
        return [server.strip() for server in self.broker.split(",")]

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol in ("SSL", "SASL_SSL")

    @property
    def uses_sasl(self) -> bool:
        return self.security_protocol.startswith("SASL")

    def _check_names(self) -> None:
        for server in self.servers:
            match = _SERVER.fullmatch(server)
            if not match or not 0 < int(match[1]) <= 65535:
                # A URL may hold a password before its host.
                shown = server.rpartition("@")[2]
                raise SettingsError(f"broker: expected HOST:PORT, such as 127.0.0.1:9092, got {shown!r}")
        if not _TOPIC_PREFIX.fullmatch(self.topic_prefix):
            raise SettingsError(
                f"topic_prefix: expected up to 180 of A-Z a-z 0-9 . _ -, got {self.topic_prefix!r}"
            )

    def _check_security(self) -> None:
        # Ignoring one of these would send text in the clear while the user believes otherwise.
        unused = {"tls_": not self.uses_tls, "sasl_": not self.uses_sasl}
        for name, field in fields_of(KafkaSettings).items():
            family = name.partition("_")[0] + "_"
            if unused.get(family) and getattr(self, name) != field.default:
                needed = "SSL or SASL_SSL" if family == "tls_" else "SASL_SSL or SASL_PLAINTEXT"
                raise SettingsError(
                    f"{name} is set, but security_protocol is {self.security_protocol}; make it {needed}"
                )
        if self.tls_key_file and not self.tls_cert_file:
            raise SettingsError("tls_key_file is set without tls_cert_file")
        if self.sasl_mechanism == "OAUTHBEARER":
            self._check_oauth()
        elif given := [name for name in _OAUTH_FIELDS if getattr(self, name)]:
            raise SettingsError(
                f"{given[0]} is set, but sasl_mechanism is {self.sasl_mechanism}; make it OAUTHBEARER"
            )
        elif self.uses_sasl and not (self.sasl_username and (self.sasl_password or self.sasl_password_file)):
            raise SettingsError(
                f"security_protocol {self.security_protocol} needs sasl_username, "
                "and sasl_password_file or PINCITE_SASL_PASSWORD"
            )

    def _check_oauth(self) -> None:
        url = self.sasl_oauth_token_url
        secret = self.sasl_oauth_client_secret or self.sasl_oauth_client_secret_file
        lacks_credentials = url and not (self.sasl_oauth_client_id and secret)
        if bool(url) == bool(self.sasl_oauth_provider) or lacks_credentials:
            raise SettingsError(
                "sasl_mechanism OAUTHBEARER needs either sasl_oauth_provider, or sasl_oauth_token_url with "
                "sasl_oauth_client_id and sasl_oauth_client_secret_file or PINCITE_SASL_OAUTH_CLIENT_SECRET"
            )
        if url and not _TOKEN_URL.fullmatch(url):
            raise SettingsError(
                "sasl_oauth_token_url: expected https://HOST/PATH without a user name; "
                "http would show the secret, and is for loopback only"
            )
        for extension in self.sasl_oauth_extensions:
            if not _EXTENSION.fullmatch(extension):
                raise SettingsError(f"sasl_oauth_extensions: expected NAME=VALUE, got {extension!r}")


_OAUTH_FIELDS = [name for name in KafkaSettings.__struct_fields__ if name.startswith("sasl_oauth_")]
