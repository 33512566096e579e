"""The two failures that end a command with a message instead of a traceback."""


class InputError(Exception):
    """Something that the user gave is wrong. The message says what, where, and how to mend it."""


class GraderFault(Exception):
    """The grader or Docker failed. This never costs a student a mark."""
