"""What a student is told about their marks: known mistakes, small failing inputs and findings.

Nothing here changes a mark.
"""
