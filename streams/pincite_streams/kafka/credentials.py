"""Turns the security settings into aiokafka's arguments."""

import logging
import ssl
from functools import lru_cache
from pathlib import Path
from typing import Any

from pincite_streams.errors import SettingsError
from pincite_streams.kafka.oauth import TokenSource
from pincite_streams.settings import KafkaSettings, read_secret


def security_options(kafka: KafkaSettings) -> dict[str, Any]:
    """The protocol, TLS context and SASL details, or `SettingsError` for a file that will not do."""
    if kafka.uses_sasl:
        logging.getLogger("aiokafka.conn").addFilter(_is_not_sign_in)
    return {
        "security_protocol": kafka.security_protocol,
        "ssl_context": _tls_context(kafka) if kafka.uses_tls else None,
        "sasl_mechanism": kafka.sasl_mechanism,
        "sasl_plain_username": kafka.sasl_username,
        "sasl_plain_password": read_secret(kafka.sasl_password, kafka.sasl_password_file),
        "sasl_oauth_token_provider": _token_source(kafka) if kafka.sasl_mechanism == "OAUTHBEARER" else None,
    }


# The clients of a process share a token, since identity providers ration them.
_token_source = lru_cache(maxsize=16)(TokenSource)


def _is_not_sign_in(record: logging.LogRecord) -> bool:
    """aiokafka's debug log holds every request, and the one that signs in holds the password or token."""
    return not any(type(argument).__name__.startswith("SaslAuthenticate") for argument in record.args or ())


def _tls_context(kafka: KafkaSettings) -> ssl.SSLContext:
    """A context that verifies the broker's certificate and name. No setting turns that off."""
    for name in ("tls_ca_file", "tls_cert_file", "tls_key_file"):
        _check_readable(name, getattr(kafka, name))
    try:
        context = ssl.create_default_context(cafile=kafka.tls_ca_file)
    except ssl.SSLError:
        raise SettingsError(f"tls_ca_file: {kafka.tls_ca_file} holds no PEM certificate") from None
    if kafka.tls_strict is not None:
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        context.verify_flags |= ssl.VERIFY_X509_STRICT if kafka.tls_strict else 0
    if kafka.tls_cert_file:
        _load_client_certificate(context, kafka, kafka.tls_cert_file)
    return context


def _check_readable(name: str, file: str | None) -> None:
    if file is not None:
        try:
            Path(file).open("rb").close()
        except OSError as error:
            raise SettingsError(f"{name}: cannot read {file}: {error.strerror}") from None


def _load_client_certificate(context: ssl.SSLContext, kafka: KafkaSettings, certificate: str) -> None:
    key = kafka.tls_key_file or certificate
    encrypted = False

    def password() -> str:
        # Without this callback OpenSSL would prompt at the terminal.
        nonlocal encrypted
        encrypted = True
        return read_secret(kafka.tls_key_password, kafka.tls_key_password_file) or ""

    try:
        context.load_cert_chain(certificate, key, password)
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            problem = f"tls_key_file: {key} is not the key of the certificate {certificate}"
        elif encrypted:
            problem = f"tls_key_password: the password of the private key {key} is missing or wrong"
        else:
            problem = f"tls_cert_file: expected a PEM certificate in {certificate} and its PEM key in {key}"
        raise SettingsError(problem) from None
