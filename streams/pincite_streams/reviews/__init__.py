"""What reviewers said of claims, and the labels that come of it."""
