"""Sums up citation events, with the uncertainty of each figure. Private: use `pincite report`."""
