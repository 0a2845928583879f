"""The command line: options in, results out. Commands import the library only when they run."""
