"""Step 4: finds the sentences of the sources that hold a claim's words."""
