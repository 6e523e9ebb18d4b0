"""The reader: an entailment model reads each claim against the few sentences that bear on it."""
