"""Runs cases through a sandbox and marks them. Standard library only, Python 3.10 and later."""
