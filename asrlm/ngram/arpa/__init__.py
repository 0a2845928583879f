"""ARPA files: read in every dialect, written in the one that all tools accept."""
