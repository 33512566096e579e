"""The kinds of part. Each is a folder, and `table.py` lists them.

In a kind's folder, a file's name says where it runs: `builder` on the author's machine, `host`
beside the judge, and `guest` in the sandbox. `grader.parts` says what a kind must offer.
"""
