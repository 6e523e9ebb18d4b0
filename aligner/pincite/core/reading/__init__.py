"""Step 2: reads a source into statements, each with its place in the original text."""
