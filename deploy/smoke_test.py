"""Checks an installed wheel: its core is compiled, and it finds exact evidence."""

from pincite import align_citations, is_compiled

SOURCE = "The lease runs for five years. Rent is due on the first of each month."

assert is_compiled(), "the core is interpreted"
[span] = align_citations("Rent is due on the first of each month.", [SOURCE], backend="compiled")
best = span.citations[0]
assert span.status == "supported", span
assert best.evidence == SOURCE[best.char_start : best.char_end], best
assert "first of each month" in best.evidence, best
