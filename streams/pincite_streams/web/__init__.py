"""What every HTTP server here shares: the status routes, access and errors."""
