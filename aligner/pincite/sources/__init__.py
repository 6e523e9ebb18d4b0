"""Sources as callers hand them over: their forms, offsets and chunks."""
