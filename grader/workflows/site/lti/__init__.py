"""LTI 1.3, through PyLTI1p3next: whom a launch is for, the roster, and the gradebook."""
