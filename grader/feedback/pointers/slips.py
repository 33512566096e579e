"""The sorts of slip that edits mend, and what a student is asked about each."""

from __future__ import annotations

from enum import Enum

# How far an edit that helps is trusted to have found the fault, and not to have worked round it.
HIGH, FAIR, SOME, LOW = 1.0, 0.5, 0.3, 0.2


class Slip(Enum):
    """Its trust, a title for markers, and a question that does not give the edit away.

    Edits are tried in this order.
    """

    FORMAT = (
        HIGH,
        "Printed text",
        "Is the text on this line exactly what is asked, to the character?",
    )
    PRINTING = HIGH, "Printing and returning", "Should this line print its value, or return it?"
    RESULT = HIGH, "A lost result", "What becomes of the value that this line works out?"
    SYNTAX = HIGH, "Punctuation", "Does each sign on this line do what you mean it to?"
    SWAP = (
        HIGH,
        "A swap",
        "Does this line read the value that you mean, or one that has just replaced it?",
    )
    SHARING = (
        HIGH,
        "A change to an argument",
        "Whose list or dictionary does this change? Is that wanted?",
    )
    SEARCH = HIGH, "An item's position", "Which position does this find if the item is there twice?"
    REFUSAL = (
        HIGH,
        "A needless error",
        "Does the task ask for an error on the inputs that get here?",
    )
    COMPARISON = (
        HIGH,
        "A comparison",
        "Is this comparison right for less, for equal and for greater?",
    )
    LOGIC = (
        HIGH,
        "A condition",
        "For which values is this condition true, and for which should it be?",
    )
    START = HIGH, "A first value", "Is this the right value to start from, whatever the input is?"
    BOUND = (
        HIGH,
        "A bound",
        "Which are the first and the last values or positions that this reaches?",
    )
    OPERATOR = (
        HIGH,
        "An operator",
        "Work this line out by hand. Does each operator do what you need?",
    )
    BRANCHES = (
        HIGH,
        "Branches",
        "For which values does this line run, and what runs for the others?",
    )
    TYPE = HIGH, "A type", "Which type does each value on this line have, and which does it need?"
    LEFTOVER = (
        HIGH,
        "What a loop leaves over",
        "What is still to be dealt with when the loop has ended?",
    )
    LINE_END = HIGH, "The end of a line", "Which character comes last in the text that this reads?"
    REPEAT = HIGH, "A single pass", "Is it always enough to do this once?"
    EXTRA = (
        HIGH,
        "A needless step",
        "What does each piece of this line do to the result? Is that wanted?",
    )

    EQUALITY = FAIR, "A comparison", "Which values must this comparison accept: one, or many?"
    CONSTANT = FAIR, "A constant", "Is each fixed value on this line the one that the task needs?"
    LIMIT = (
        FAIR,
        "A loop's limit",
        "Which is the last value that this loop reaches, and which must it?",
    )
    INDENT = (
        FAIR,
        "A line's place",
        "When should this line run, and how often? Look at where it stands.",
    )
    ANSWER = (
        FAIR,
        "A fixed answer",
        "Is this the right answer for every input that gets to this line?",
    )
    REPEATED = (
        FAIR,
        "A repeated slip",
        "Is each sign and word right, here and on the lines like this one?",
    )
    NAME = (
        FAIR,
        "A name",
        "Is each name on this line the one that you mean, and in the right place?",
    )
    ITEM = (
        FAIR,
        "An item or its position",
        "Does this line need the whole, one item, or a position?",
    )
    CALL = FAIR, "A call", "Does this line call all that it needs to, and the right things?"
    ORDER = (
        FAIR,
        "The order of lines",
        "Does this line run too early or too late for the lines near it?",
    )
    RESET = FAIR, "A value that is set once", "How often does this line run, and how often must it?"
    NO_RESET = FAIR, "A value that is not reset", "Which values does this loop start from?"
    RANGE = (
        FAIR,
        "A value past its range",
        "What happens here when the value goes past the last one?",
    )

    FIRST_VALUE = (
        SOME,
        "A first value",
        "Is there an input for which this is a wrong value to start from?",
    )
    FLOW = SOME, "The flow", "What should run next after this line, and what does?"
    MISSING = SOME, "A missing step", "Is there a step that should happen here, and does not?"
    COPY = (
        SOME,
        "A change to an argument",
        "Does the function change what its caller gave it? May it?",
    )

    GUARD = LOW, "A missing case", "Does this hold for the smallest inputs, such as none, 0 or 1?"
    CONVERSION = LOW, "A value's form", "Is the value here in the form that the next step needs?"
    SORTING = (
        LOW,
        "The order of items",
        "In which order do the items come here, and in which must they?",
    )
    ADJUSTMENT = (
        LOW,
        "A value that is a little off",
        "Is the value here exactly the one that you need?",
    )
    UPDATE = LOW, "A missing step", "Is every variable brought up to date here?"
    CONDITION = (
        LOW,
        "Half a condition",
        "Does this condition take in every case that it should, and no other?",
    )
    VALUE = LOW, "Another value", "Is each value on this line the one that you mean?"
    ALWAYS = LOW, "A step with no condition", "Should this line run every time that it is reached?"
    TERM = (
        LOW,
        "Half a value",
        "Work this value out by hand for an input that fails. What does it lack?",
    )

    def __init__(self, trust: float, title: str, question: str) -> None:
        self.trust, self.title, self.question = trust, title, question
