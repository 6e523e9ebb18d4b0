"""Step 8: scores each claim, and checks each marker against its own source."""
