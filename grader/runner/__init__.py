"""Runs inside the sandbox. Standard library only, Python 3.10 and later."""
