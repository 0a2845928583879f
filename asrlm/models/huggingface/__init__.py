"""Causal models from Hugging Face, as models of words."""
