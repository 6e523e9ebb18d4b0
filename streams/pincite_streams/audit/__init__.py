"""The audit: a second opinion on a sample of the answers, behind the worker."""
