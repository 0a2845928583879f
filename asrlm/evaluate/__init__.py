"""Perplexity and error rates."""
