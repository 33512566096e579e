"""The ways in which a case can end. Both the sandbox and the host import this."""

from enum import Enum


class Ending(str, Enum):
    """Only RETURNED leaves an answer to judge. `parts/verdicts.py` words the others."""

    RETURNED = "returned"
    REJECTED = "rejected"  # a driver, a conversation or a test has found the answer wrong
    RAISED = "raised"
    NOT_WRITTEN = "missing"  # the function is absent, or raises NotImplementedError
    EXITED = "exited"
    WANTS_INPUT = "input"
    STEP_LIMIT = "steps"
    CPU_LIMIT = "cpu"
    WAIT_LIMIT = "wall"
    MEMORY_LIMIT = "memory"

    # A worker cannot claim these: only the supervisor or the host can tell.
    GARBLED = "garbled"  # the reply was cut off, too large or not a message
    SANDBOX_LOST = "lost"  # the supervisor itself died
    OVERLOADED = "overloaded"  # the machine was too busy, so the whole run gives no mark
    JUDGE_FAILED = "judge_failed"  # the replies broke the function that plays a conversation
    VALUE_WITHHELD = "withheld"  # a test kept one of its values from the student's object
    NOT_RUN = "not_run"
