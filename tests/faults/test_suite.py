import pytest

from tests.faults.pipeline import FAULTS
from tests.faults.suite import run_suite


@pytest.mark.kafka
@pytest.mark.timeout(1200)
@pytest.mark.slow
def test_nothing_is_lost_through_one_fault_of_each_kind(tmp_path):
    findings = run_suite(tmp_path, seed=1, answer_count=3_000, fault_count=len(FAULTS), poison_count=0)
    assert findings.faults == []
    assert findings.cited == 3_000
    assert findings.audited > 500
