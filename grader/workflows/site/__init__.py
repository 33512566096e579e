"""The course site's work, without its pages. `grader serve` runs three processes.

The server holds a `Site`, and with it the keys. The clerk (`clerk.py`) moves uploads into the
records and works out the term. The worker (`worker.py`) runs students' code in sandboxes.
"""
