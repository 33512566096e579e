"""Rosters, late policy, markers' adjustments, and the files that an LMS imports."""
