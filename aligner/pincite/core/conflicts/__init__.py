"""Step 7: finds where the sources say something else. A new rule goes into the table in `rules.py`."""
