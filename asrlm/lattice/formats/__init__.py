"""Lattice files, a module for each format."""
