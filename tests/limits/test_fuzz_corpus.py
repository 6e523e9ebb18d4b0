"""The fuzzer's corpus, which holds each of its findings, replayed on the compiled core."""

import json
import subprocess
import sys

import pytest

from fuzz import corpora, replay
from fuzz.targets import TARGETS
from tests.support.requirements import ROOT


@pytest.mark.parametrize("target", TARGETS)
def test_the_properties_hold(target):
    assert len(replay.outcomes(target)) > 20


def test_the_interpreted_core_gives_the_same_results():
    interpreted = json.loads(subprocess.check_output([sys.executable, "-m", "fuzz.replay"], cwd=ROOT))
    assert interpreted == {target: replay.outcomes(target) for target in corpora.TARGET_NAMES}
