"""What a language model must offer, and loading one of any kind."""
