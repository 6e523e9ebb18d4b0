"""Step 5: lays a claim against a passage, token by token."""
