"""Cites the records of a file without a broker: the work behind `pincite align`."""
