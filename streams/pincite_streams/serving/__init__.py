"""`pincite serve`: answers are checked over HTTP, in processes behind one event loop."""
