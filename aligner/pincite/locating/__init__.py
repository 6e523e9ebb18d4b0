"""Says where evidence lies: labels, locations, links and the list of references."""
