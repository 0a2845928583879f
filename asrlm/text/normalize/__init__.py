"""From written text to sentences as they are spoken."""
