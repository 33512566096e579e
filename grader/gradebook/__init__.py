"""The facts that a mark rests on, and the pure functions over them.

`mark.py` is the function that gives a mark. It takes `students.py`, `attempts.py`, `runs.py`,
`outline.py`, `decisions/` and `policy.py`. The rest reads rosters and fills in gradebooks.
Nothing here writes a file.
"""
