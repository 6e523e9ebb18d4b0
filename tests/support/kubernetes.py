"""Kustomize, and a Kubernetes API server that has no nodes."""

import secrets
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from pincite_streams.system.processes import LOOPBACK, reserve_port, start_child, stop_child
from tests.support.processes import wait_until
from tests.support.requirements import require


def program(name):
    return require(shutil.which(name), name)


def kustomize(folder):
    result = subprocess.run([program("kustomize"), "build", folder], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return list(yaml.safe_load_all(result.stdout))


def _as_flags(values):
    return [f"--{name}={value}" for name, value in values.items()]


def _write_key(path):
    key = ec.generate_private_key(ec.SECP256R1())
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL)
    path.write_bytes(key.private_bytes(*form, serialization.NoEncryption()))
    return path


@contextmanager
def api_server(directory):
    """A function that runs kubectl against it, with the given objects as its input."""
    store, peer, port = (
        f"http://{LOOPBACK}:{reserve_port()}",
        f"http://{LOOPBACK}:{reserve_port()}",
        reserve_port(),
    )
    token, key = secrets.token_hex(), _write_key(directory / "accounts.key")
    (directory / "tokens.csv").write_text(f"{token},tests,1,system:masters\n")
    (directory / "kubeconfig").touch()
    servers = {
        "etcd": {
            "data-dir": directory / "etcd",
            "listen-client-urls": store,
            "advertise-client-urls": store,
            "listen-peer-urls": peer,
        },
        "kube-apiserver": {
            "etcd-servers": store,
            "bind-address": LOOPBACK,
            "advertise-address": LOOPBACK,
            "endpoint-reconciler-type": "none",
            "secure-port": port,
            "cert-dir": directory,
            "token-auth-file": directory / "tokens.csv",
            "service-cluster-ip-range": "10.0.0.0/24",
            "service-account-issuer": f"https://{LOOPBACK}",
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
        },
    }
    client = {
        "kubeconfig": directory / "kubeconfig",
        "cache-dir": directory / "cache",
        "server": f"https://{LOOPBACK}:{port}",
        "certificate-authority": directory / "apiserver.crt",
        "token": token,
    }

    def kubectl(*arguments, objects=()):
        command = [program("kubectl"), *_as_flags(client), *arguments]
        return subprocess.run(command, input=yaml.safe_dump_all(objects), capture_output=True, text=True)

    with ExitStack() as stack:
        for name, flags in servers.items():
            child = start_child([program(name), *_as_flags(flags)], directory / f"{name}.log")
            stack.callback(stop_child, child, 2)

        def ready():
            assert child.poll() is None, (directory / "kube-apiserver.log").read_text()[-2000:]
            return not kubectl("get", "--raw", "/readyz").returncode

        wait_until(ready, "the API server", interval=1)
        yield kubectl
