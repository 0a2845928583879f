"""English words that are not read as they are written."""
