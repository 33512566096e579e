"""Lets the class test the tests. `grader audit` calls it. Nothing here changes a mark.

`gaps.py` finds inputs on which work with full marks is wrong, `strict_tests.py` finds tests that
the best work fails, and `adding.py` makes a hidden case of such an input.
"""
