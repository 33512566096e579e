"""The record of an output folder: one SQLite file that holds each fact once.

`opening.py` opens a `Record`, whose stores each keep one kind of fact. `marker_files.py` and
`spreadsheets.py` carry decisions in and out. Only `upgrade/` knows of older folders.
"""
