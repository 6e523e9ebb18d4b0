"""A local broker with a listener for each kind of security, and ACLs."""

from pathlib import Path

from aiokafka.protocol.admin import CreateAclsRequest

from pincite_streams.broker import LocalBroker
from pincite_streams.kafka.connection import admin_client
from pincite_streams.settings import KafkaSettings
from pincite_streams.system.processes import LOOPBACK, reserve_port
from tests.support.certificates import Authority

PASSWORD = "correct-horse-7"
KEY_PASSWORD = "battery-staple-9"
# These users have no rights until a test grants some.
ROLES = ("application", "worker", "analytics", "audit", "operator", "stranger")

_PROTOCOLS = {
    "OPEN": "PLAINTEXT",
    "TLS": "SSL",
    "MUTUAL": "SSL",
    "SASLTLS": "SASL_SSL",
    "SASLCLEAR": "SASL_PLAINTEXT",
    "ASTRAY": "PLAINTEXT",
    "CONTROLLER": "PLAINTEXT",
}
_PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required"
_SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
_RESOURCES = {"topic": 2, "group": 3}
_OPERATIONS = {"Read": 3, "Write": 4, "Create": 5, "Describe": 8, "DescribeConfigs": 10}
_LITERAL, _PREFIXED, _ALLOW = 3, 4, 3


class SecuredBroker:
    """`ways` holds the settings of each way to connect that works."""

    def __init__(self, directory):
        self.authority = Authority(directory, "authority")
        self.address = {name: f"{LOOPBACK}:{reserve_port()}" for name in _PROTOCOLS}
        scram = [f"--add-scram=SCRAM-SHA-{bits}=[name=admin,password={PASSWORD}]" for bits in (256, 512)]
        port = int(self.address["OPEN"].rpartition(":")[2])
        properties = self._properties(directory)
        self.node = LocalBroker(directory / "kafka", port, properties=properties, format_options=scram)
        self.ways = self._ways(directory)

    def settings(self, way, **changes):
        return KafkaSettings(**self.ways[way] | {"partitions": 1} | changes)

    async def grant(self, user, operation, kind, name):
        """A name that ends in `*` is a prefix."""
        pattern = _PREFIXED if name.endswith("*") else _LITERAL
        request = CreateAclsRequest(
            _RESOURCES[kind], name.rstrip("*"), pattern, f"User:{user}", "*", _OPERATIONS[operation], _ALLOW
        )
        async with admin_client(self.settings("open")) as admin:
            response = await admin._send_request(request)
        assert [code for code, _ in response.creation_responses] == [0]

    def _properties(self, directory):
        keystore = directory / "keystore.pem"
        keystore.write_text("".join(Path(file).read_text() for file in self.authority.issue("broker")))
        users = " ".join(f'user_{name}="{PASSWORD}"' for name in ("admin", *ROLES))
        advertised = self.address | {"ASTRAY": f"{LOOPBACK}:{reserve_port()}"}
        return {
            "advertised.listeners": ",".join(f"{name}://{address}" for name, address in advertised.items()),
            "listeners": ",".join(f"{name}://{address}" for name, address in self.address.items()),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in _PROTOCOLS.items()),
            "controller.quorum.voters": f"1@{self.address['CONTROLLER']}",
            "inter.broker.listener.name": "OPEN",
            "num.network.threads": 1,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.authority.file,
            "listener.name.mutual.ssl.client.auth": "required",
            "listener.name.sasltls.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            "listener.name.sasltls.plain.sasl.jaas.config": f"{_PLAIN} {users};",
            "listener.name.sasltls.scram-sha-512.sasl.jaas.config": _SCRAM,
            "listener.name.saslclear.sasl.enabled.mechanisms": "SCRAM-SHA-256",
            "listener.name.saslclear.scram-sha-256.sasl.jaas.config": _SCRAM,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:admin;User:CN=client",
        }

    def _ways(self, directory):
        certificate, key = self.authority.issue("client", password=KEY_PASSWORD)
        password_file = directory / "password"
        password_file.write_text(f"{PASSWORD}\n")
        tls = {"security_protocol": "SSL", "tls_ca_file": self.authority.file}
        identity = {"tls_cert_file": certificate, "tls_key_file": key, "tls_key_password": KEY_PASSWORD}
        sasl = {"sasl_username": "admin", "sasl_password": PASSWORD}
        sasl_tls = tls | sasl | {"broker": self.address["SASLTLS"], "security_protocol": "SASL_SSL"}
        from_file = {"sasl_password": None, "sasl_password_file": str(password_file)}
        clear = {"broker": self.address["SASLCLEAR"], "security_protocol": "SASL_PLAINTEXT"}
        return {
            "open": {"broker": self.address["OPEN"]},
            "tls": tls | {"broker": self.address["TLS"]},
            "mutual": tls | identity | {"broker": self.address["MUTUAL"]},
            "plain": sasl_tls,
            "scram-512": sasl_tls | from_file | {"sasl_mechanism": "SCRAM-SHA-512"},
            "scram-256": sasl | clear | {"sasl_mechanism": "SCRAM-SHA-256"},
        }
