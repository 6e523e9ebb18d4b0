import faust
from faust.types import TP

from pincite_streams.analytics.table import DocumentTable


async def test_recovery_resumes_before_the_first_record_that_another_process_wrote(tmp_path):
    app = faust.App("test", store="rocksdb://", datadir=tmp_path, tabledir=".")
    table = DocumentTable(app, "changelog", fail=print)
    changelog = TP("changelog", 0)
    assert table.data.persisted_offset(changelog) is None

    table.note_written(0, [0, 1, 2])
    assert table.data.persisted_offset(changelog) == 2

    table.note_written(0, [3, 9, 10])
    table.note_written(0, [11])
    assert table.data.persisted_offset(changelog) == 3

    table.note_written(1, [0])
    assert table.owned == [0]
