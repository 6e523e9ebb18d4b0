"""Step 8: chooses the citations, and explains the verdicts."""
