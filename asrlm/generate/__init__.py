"""Models that speak: predicting words, and writing text."""
