"""What a course site stores beside its term file. Marks and work stay in the records."""
