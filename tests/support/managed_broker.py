"""A local broker with the limits of managed clusters, an identity provider, and a relay that hangs up."""

import base64
import json
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

from pincite_streams.broker import LocalBroker
from pincite_streams.broker.install import install_kafka
from pincite_streams.settings import KafkaSettings
from pincite_streams.system.processes import LOOPBACK, reserve_port
from tests.support.certificates import Authority
from tests.support.requirements import require

CLIENT_SECRET = "tuning-fork-3"
SCOPE = "kafka"
TOKEN_SECONDS = 4
# Azure Event Hubs closes the connection of a larger request.
REQUEST_BYTES = 1_046_528

_PROTOCOLS = {
    "OPEN": "PLAINTEXT",
    "RELAYED": "PLAINTEXT",
    "OAUTH": "SASL_PLAINTEXT",
    "LAX": "SSL",
    "CONTROLLER": "PLAINTEXT",
}
_OAUTH = (
    "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required "
    f'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="{SCOPE}";'
)


def token(scope=SCOPE):
    """An unsigned JWT, which Kafka's own validator checks for its dates and scope."""
    now = time.time()
    claims = {"sub": "pincite", "scope": [scope], "iat": now - 1, "exp": now + TOKEN_SECONDS}
    parts = [
        base64.urlsafe_b64encode(json.dumps(part).encode()).rstrip(b"=") for part in ({"alg": "none"}, claims)
    ]
    return b".".join([*parts, b""]).decode()


def token_and_expiry():
    """As Amazon's signer gives it."""
    return token(), 1000 * (time.time() + TOKEN_SECONDS)


class ManagedBroker:
    def __init__(self, directory):
        require(shutil.which("javac"), "a JDK, to compile a topic policy")
        policy = Path(__file__).with_name("ManagedPolicy.java")
        subprocess.run(
            ["javac", "-proc:none", "-cp", install_kafka() / "*", "-d", directory, policy], check=True
        )
        # Like Strimzi's, it has no key usage.
        self.authority = Authority(directory, "authority", key_usage=False)
        keystore = directory / "keystore.pem"
        keystore.write_text("".join(Path(file).read_text() for file in self.authority.issue("broker")))
        ports = {name: reserve_port() for name in _PROTOCOLS}
        self.relay = Relay(ports["RELAYED"])
        self.address = {
            name: f"{LOOPBACK}:{port}" for name, port in (ports | {"RELAYED": self.relay.port}).items()
        }
        properties = {
            "listeners": ",".join(f"{name}://{LOOPBACK}:{port}" for name, port in ports.items()),
            "advertised.listeners": ",".join(f"{name}://{address}" for name, address in self.address.items()),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in _PROTOCOLS.items()),
            "controller.quorum.voters": f"1@{self.address['CONTROLLER']}",
            "inter.broker.listener.name": "OPEN",
            "num.network.threads": 1,
            "create.topic.policy.class.name": policy.stem,
            "socket.request.max.bytes": REQUEST_BYTES,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore,
            "listener.name.oauth.sasl.enabled.mechanisms": "OAUTHBEARER",
            "listener.name.oauth.oauthbearer.sasl.jaas.config": _OAUTH,
            # With this, the broker closes a connection whose token has run out.
            "listener.name.oauth.oauthbearer.connections.max.reauth.ms": 3_600_000,
        }
        self.node = LocalBroker(
            directory / "kafka", ports["OPEN"], properties=properties, plugins=[directory]
        )

    def settings(self, listener, prefix, **changes):
        usual = {"broker": self.address[listener], "topic_prefix": prefix, "partitions": 2}
        return KafkaSettings(**usual | {"security_protocol": _PROTOCOLS[listener]} | changes)


class IdentityProvider(ThreadingHTTPServer):
    """A token endpoint for the client credentials grant, which answers 503 while it is `down`."""

    def __init__(self):
        super().__init__((LOOPBACK, 0), _Grant)
        self.url = f"http://{LOOPBACK}:{self.server_port}/token"
        self.granted, self.down = [], False
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Grant(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        client = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        if self.server.down:
            status, reply = 503, {}
        elif (client, form["grant_type"]) != (f"pincite:{CLIENT_SECRET}", ["client_credentials"]):
            status, reply = 401, {"error": "invalid_client"}
        else:
            self.server.granted.append(token(*form["scope"]))
            status, reply = 200, {"access_token": self.server.granted[-1], "expires_in": TOKEN_SECONDS}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


class Relay(socketserver.ThreadingTCPServer):
    """Passes Kafka's requests on to a port of loopback, but hangs up where `refuses(api_key)`."""

    daemon_threads = True

    def __init__(self, target_port):
        super().__init__((LOOPBACK, 0), _Connection)
        self.port, self.target_port = self.server_address[1], target_port
        self.refuses = lambda api_key: False
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError), socket.create_connection((LOOPBACK, self.server.target_port)) as broker:
            threading.Thread(target=self._pass_replies, args=[broker], daemon=True).start()
            while size := self.rfile.read(4):
                request = self.rfile.read(int.from_bytes(size))
                if self.server.refuses(int.from_bytes(request[:2])):
                    break
                broker.sendall(size + request)
            broker.shutdown(socket.SHUT_RDWR)

    def _pass_replies(self, broker):
        with suppress(OSError):
            while reply := broker.recv(2**16):
                self.request.sendall(reply)
            self.request.shutdown(socket.SHUT_RDWR)
