"""Each module has a `Solver`, as rival.py describes."""
