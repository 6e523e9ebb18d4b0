"""The aligning worker. Only `app` imports Faust."""
