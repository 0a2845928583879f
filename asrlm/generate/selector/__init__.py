"""Choosing the sentence that best follows those before it."""
