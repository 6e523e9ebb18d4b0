"""The forms in which `pincite report` writes."""
