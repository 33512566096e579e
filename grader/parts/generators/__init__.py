"""Cases from the generators in cases.py, for the builders of the kinds that take them."""
