"""Making a model fit a size."""
