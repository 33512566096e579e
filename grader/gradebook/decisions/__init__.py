"""What people decide about marks. There is one log of it, whichever way a decision comes in.

`log.py` is a decision's form, and `spreadsheet.py` reads rows of adjustments into it. `binding.py`
says exactly what a decision is about, `agreement.py` which decisions count, `assessment.py` what
they add to a mark, and `checks.py` which must be refused.
"""
