"""Step 6: looks a claim's values up in records and tables, and redoes its arithmetic."""
