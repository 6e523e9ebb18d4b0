"""This process's part of the data directory. All of it can be rebuilt from Kafka."""

import fcntl
import logging
import os
import shutil
from itertools import count
from pathlib import Path

log = logging.getLogger(__name__)


class DataDir:
    """The first numbered folder that no process holds, so that several may share one `--data-dir`."""

    def __init__(self, root: Path) -> None:
        try:
            self._path = next(path for number in count() if _lock(path := root / str(number)))
        except OSError as error:
            raise OSError(f"cannot use the data directory {root}: {error.strerror}") from None
        self.table = self._path / "table"
        self.catalog = self._path / "catalog.sqlite"

    def adopt(self, table_id: str) -> None:
        """Drop the rows of any other table, as after a change of cluster."""
        stamp = self._path / "table-id"
        if stamp.exists() and stamp.read_bytes() == table_id.encode():
            return
        if self.table.exists():
            log.warning("%s is not a copy of this changelog, and will be rebuilt", self.table)
            shutil.rmtree(self.table)
        stamp.write_bytes(table_id.encode())


def _lock(folder: Path) -> bool:
    """Hold the folder until the process ends, if no other does."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder / "lock", os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return False
    return True
