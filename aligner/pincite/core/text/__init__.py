"""Step 1: cuts any text into sentences and tokens, by the rules of its language."""
