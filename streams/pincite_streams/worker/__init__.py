"""The aligning worker, and the supervisor of several."""
