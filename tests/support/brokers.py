"""Real Kafka for tests: a container, one local node, or a local cluster."""

import shutil
from contextlib import contextmanager

from pincite_streams.broker.install import find_java, is_installed
from pincite_streams.broker.node import SINGLE_NODE, LocalBroker, new_cluster_id
from pincite_streams.errors import LocalBrokerError
from pincite_streams.system.processes import LOOPBACK, reserve_port
from tests.support.requirements import require

CONTAINER_IMAGE = "confluentinc/cp-kafka:7.9.0"


def require_local_broker():
    try:
        java = find_java()
    except LocalBrokerError:
        java = None
    require(java and (is_installed() or shutil.which("mvn")), "Java 17 and Maven, to run Apache Kafka")


def docker_answers():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False


def as_variables(properties):
    """As Kafka's images take them."""
    return {"KAFKA_" + name.upper().replace(".", "_"): str(value) for name, value in properties.items()}


@contextmanager
def any_broker(directory):
    """The address of a broker from testcontainers where Docker answers, else of a local one."""
    if docker_answers():
        from testcontainers.community.kafka import KafkaContainer

        with KafkaContainer(CONTAINER_IMAGE).with_kraft().with_envs(**as_variables(SINGLE_NODE)) as container:
            yield container.get_bootstrap_server()
    else:
        with local_cluster(directory, nodes=1) as [node]:
            yield node.address


@contextmanager
def local_cluster(directory, nodes=3, properties=None):
    """Started `LocalBroker`s that form one cluster. Each may be stopped, killed and started again."""
    require_local_broker()
    cluster_id = new_cluster_id()
    controllers = {number: f"{LOOPBACK}:{reserve_port()}" for number in range(1, nodes + 1)}
    shared = {
        "controller.quorum.voters": ",".join(
            f"{number}@{address}" for number, address in controllers.items()
        ),
        "offsets.topic.replication.factor": nodes,
        "transaction.state.log.replication.factor": nodes,
        "default.replication.factor": nodes,
        # On a busy machine the first node waits long for the last.
        "initial.broker.registration.timeout.ms": 600_000,
        **(properties or {}),
    }
    brokers = []
    try:
        for number, controller in controllers.items():
            port = reserve_port()
            own = {"node.id": number, "listeners": f"PLAINTEXT://{LOOPBACK}:{port},CONTROLLER://{controller}"}
            node = LocalBroker(
                directory / f"node-{number}", port, properties=shared | own, cluster_id=cluster_id
            )
            brokers.append(node)
            node.launch()
        for node in brokers:
            node.wait_until_ready()
        yield brokers
    finally:
        for node in brokers:
            node.kill()
