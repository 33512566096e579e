"""What the marking page asks for. `web/` calls it.

`desk.py` is one marker's view of a record. `marking.py`, `settling.py` and `clusters.py` turn what
a marker does into decisions. No student's code runs, except when `settling.py` grades another file.
"""
