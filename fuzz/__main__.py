"""Fuzzes one parser with atheris, on the interpreted core: `python -m fuzz TARGET [--seconds N]`.

An input that breaks a property is added to the target's corpus, where the tests replay it.
"""

import argparse
import sys
from pathlib import Path

import atheris

from fuzz import corpora
from fuzz.interpreted import ignore_the_compiled_core

WORK = Path("build", "fuzz")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=corpora.TARGET_NAMES)
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()

    ignore_the_compiled_core()
    with atheris.instrument_imports(include=["pincite", "pincite_schemas", "pincite_streams"]):
        import pincite
        from fuzz.targets import TARGETS
    assert not pincite.is_compiled()

    seeds = corpora.load(options.target)
    folder = WORK / options.target
    folder.mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(data)

    def run(data: bytes) -> None:
        try:
            TARGETS[options.target](data)
        except Exception:
            corpora.append(options.target, {data} - set(seeds))
            raise

    flags = [f"-max_total_time={options.seconds}", "-max_len=400", "-timeout=20", f"-artifact_prefix={WORK}/"]
    atheris.Setup([sys.argv[0], *flags, str(folder)], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
