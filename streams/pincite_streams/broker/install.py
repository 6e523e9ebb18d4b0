"""Finds Java, and has Maven fetch Kafka's jars into the user's cache."""

import fcntl
import os
import re
import shutil
import subprocess
from functools import cache
from importlib.resources import files
from pathlib import Path

from pincite_streams.errors import LocalBrokerError
from pincite_streams.system.processes import start_child, stop_child

KAFKA_VERSION = "4.1.1"

_OLDEST_JAVA = 17
_INSTALL_JAVA = "install it with `apt install default-jre-headless` or `brew install openjdk`"
_INSTALL_MAVEN = "install it with `apt install maven` or `brew install maven`"
_COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_DOWNLOAD_SECONDS = 600


def find_java() -> str:
    """The path of a Java that can run Kafka: JAVA_HOME's, else the one on the PATH."""
    home = os.environ.get("JAVA_HOME")
    candidates = [shutil.which("java", path=Path(home, "bin")) if home else None, shutil.which("java")]
    versions = {java: version for java in candidates if java and (version := _java_version(java))}
    for java, version in versions.items():
        if version >= _OLDEST_JAVA:
            return java
    found = "".join(f" ({java} is Java {version})" for java, version in versions.items())
    raise LocalBrokerError(f"the local broker needs Java {_OLDEST_JAVA} or later{found}; {_INSTALL_JAVA}")


def find_maven() -> str:
    maven = shutil.which("mvn")
    if maven is None:
        raise LocalBrokerError(f"the local broker needs Maven to fetch Apache Kafka once; {_INSTALL_MAVEN}")
    return maven


def is_installed() -> bool:
    return _jar_directory().is_dir()


def install_kafka() -> Path:
    """The directory of Kafka's jars, fetched on first use."""
    jars = _jar_directory()
    if jars.is_dir():
        return jars
    maven = find_maven()
    try:
        jars.parent.mkdir(parents=True, exist_ok=True)
        with (jars.parent / "download.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not jars.is_dir():
                _download(maven, jars)
    except OSError as error:
        raise LocalBrokerError(
            f"the local broker cannot be installed in {jars.parent} ({error.strerror}); set PINCITE_CACHE_DIR"
        ) from None
    return jars


@cache
def _java_version(java: str) -> int | None:
    """The major version, or None for a program that is no Java, such as macOS's placeholder."""
    reply = subprocess.run([java, "-version"], capture_output=True, text=True, errors="replace")
    match = re.search(r'version "(?:1\.)?(\d+)', reply.stderr + reply.stdout)
    return int(match[1]) if match else None


def _jar_directory() -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return (
        Path(os.environ.get("PINCITE_CACHE_DIR") or caches / "pincite").absolute() / f"kafka-{KAFKA_VERSION}"
    )


def _download(maven: str, jars: Path) -> None:
    """Only a whole download is renamed to `jars`, so an interrupted one is never used."""
    work = jars.with_name("download")
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    pom, log = work / "pom.xml", work / "maven.log"
    pom.write_bytes(files(__package__).joinpath("pom.xml").read_bytes())
    # --update-snapshots also retries what failed before, which Maven would otherwise remember for a day.
    flags = ["--batch-mode", "--quiet", "--update-snapshots", f"--file={pom}", "-DincludeScope=runtime"]
    properties = [f"-Dkafka.version={KAFKA_VERSION}", f"-DoutputDirectory={work / 'jars'}"]
    child = start_child([maven, *flags, *properties, _COPY_DEPENDENCIES], log)
    try:
        child.wait(_DOWNLOAD_SECONDS)
    except subprocess.TimeoutExpired:
        raise LocalBrokerError(
            f"Maven did not fetch Apache Kafka in {_DOWNLOAD_SECONDS} s; see {log}"
        ) from None
    finally:
        stop_child(child, grace_seconds=5)
    if child.returncode != 0:
        raise LocalBrokerError(
            f"Maven could not fetch Apache Kafka {KAFKA_VERSION}; check the network and Maven's proxy "
            f"(its output is in {log})"
        )
    (work / "jars").rename(jars)
    shutil.rmtree(work)
