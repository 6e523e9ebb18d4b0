"""A certificate authority for tests."""

import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM


class Authority:
    """Writes its own certificate, and those that it issues, into `directory`."""

    def __init__(self, directory, name, *, key_usage=True):
        self._directory = directory
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = _subject(name)
        usage = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        own = self._draft(self._name, self._key, days=1)
        own = own.add_extension(usage, critical=True) if key_usage else own
        self.file = self._write(name, own.add_extension(x509.BasicConstraints(True, None), critical=True))

    def issue(self, name, *, days=1, password=None):
        """The files of a certificate for 127.0.0.1, and of its key."""
        key = ec.generate_private_key(ec.SECP256R1())
        names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
        certificate = self._write(name, self._draft(_subject(name), key, days).add_extension(names, False))
        lock = serialization.BestAvailableEncryption(password.encode()) if password else None
        key_file = self._directory / f"{name}.key"
        key_file.write_bytes(
            key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, lock or serialization.NoEncryption())
        )
        return certificate, str(key_file)

    def _draft(self, subject, key, days):
        now = datetime.datetime.now(datetime.UTC)
        start, end = now - datetime.timedelta(days=7), now + datetime.timedelta(days=days)
        return (
            x509.CertificateBuilder(
                self._name, subject, key.public_key(), x509.random_serial_number(), start, end
            )
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), False)
        )

    def _write(self, name, draft):
        path = self._directory / f"{name}.pem"
        path.write_bytes(draft.sign(self._key, hashes.SHA256()).public_bytes(PEM))
        return str(path)


def _subject(name):
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
