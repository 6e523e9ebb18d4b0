import ast
from collections import defaultdict

from tests.support.requirements import ROOT


def test_no_two_classes_have_one_name():
    files = defaultdict(list)
    for package in ("aligner/pincite", "schemas/pincite_schemas", "streams/pincite_streams"):
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.parse(path.read_text(encoding="utf-8")).body:
                if isinstance(node, ast.ClassDef):
                    files[node.name].append(str(path.relative_to(ROOT)))
    assert len(files) > 100
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}
