"""Prints what the interpreted core makes of each input of the corpus: `python -m fuzz.replay`."""

import json

from fuzz import corpora
from fuzz.interpreted import ignore_the_compiled_core


def outcomes(target: str) -> list[str]:
    from fuzz.targets import TARGETS

    return [repr(TARGETS[target](data)) for data in corpora.load(target)]


if __name__ == "__main__":
    ignore_the_compiled_core()
    import pincite

    assert not pincite.is_compiled()
    print(json.dumps({target: outcomes(target) for target in corpora.TARGET_NAMES}))
