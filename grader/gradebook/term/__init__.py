"""Joins the marks of several assignments into a term's totals, on the host.

`settings.py` is the term file. `people.py` finds each student in each assignment, and `totals.py`
shares out their late days and weighs the marks into the values of `results.py`.
"""
