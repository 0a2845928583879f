"""Timings against other toolkits. docs/results.md gives the commands and the figures."""
