"""Back-off n-gram models: counting, smoothing, ARPA files and queries."""
