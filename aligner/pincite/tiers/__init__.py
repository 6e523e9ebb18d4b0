"""The optional tiers. Each loads its library only when it is switched on."""
