"""Grades a class: each submission's way through the stages, and the output folder."""
