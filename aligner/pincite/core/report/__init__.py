"""Step 9: chooses the citations, and explains the verdicts."""
