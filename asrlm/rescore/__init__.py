"""Rescoring lattices with new language models, and tuning their weights."""
