"""HTK's standard lattice format."""
