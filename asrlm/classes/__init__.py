"""Word classes: exchange clustering and class files."""
