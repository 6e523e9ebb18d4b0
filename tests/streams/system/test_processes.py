import socket
import sys

import pytest

from pincite_streams.system.processes import LOOPBACK, check_port, reserve_port


def ports_of_passing_servers():
    for _ in range(5000):
        with socket.create_server((LOOPBACK, 0)) as server:
            yield server.getsockname()[1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a port be held for a child")
def test_a_reserved_port_is_given_to_nobody_else_before_or_after_its_server_runs():
    reserved = {reserve_port() for _ in range(50)}
    assert len(reserved) == 50
    assert reserved.isdisjoint(ports_of_passing_servers())
    for port in reserved:
        socket.create_server((LOOPBACK, port)).close()
    assert reserved.isdisjoint(ports_of_passing_servers())


def test_a_reserved_port_refuses_connections_until_a_server_listens_on_it():
    port = reserve_port()
    check_port(port)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((LOOPBACK, port))
    with (
        socket.create_server((LOOPBACK, port)) as server,
        socket.create_connection((LOOPBACK, port)) as client,
    ):
        accepted, peer = server.accept()
        accepted.close()
        assert peer == client.getsockname()
