"""Python submissions that compute nothing, for the builders of the kinds that import one.

They are made and run on the author's machine, to find the cases that need no work.
"""

import ast
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from grader.model.suite import Files, Suite
from grader.parts.builder import Context, TrivialRuns
from grader.parts.trivial_submissions.constant_code import (
    AGREEING,
    Filling,
    filled_in,
    handing_back,
)
from grader.parts.trivial_submissions.first_results import CONSTANTS, FirstResult, first_results

AGREEING_OBJECT = "an object that agrees with everything"
_MAX_DESCRIBED = 3  # functions, in the name of a submission


def constant_submissions(template: Files, reference: Files) -> dict[str, Files]:
    """Versions of the template in which every function returns one constant, by that constant."""
    return {constant: filled_in(template, reference, Filling(constant)) for constant in CONSTANTS}


def agreeing_submission(template: Files, reference: Files) -> Files:
    """The template, with every function and class giving an object that agrees with everything."""
    return filled_in(template, reference, AGREEING)


def constant_runs(context: Context[Any], suite: Suite) -> TrivialRuns:
    """Runs of the constants that could pass a case, as judged from what the reference returns.

    A constant passes a case by being its right answer, or because the case accepts wrong ones. One
    wrong value for each function stands for all the constants of the second sort.
    """
    reference = context.assignment.reference()
    results = first_results(context.runner, suite, reference)
    constants = ["None", *sorted({result.constant for result in results if result.constant})]
    parts_with_results = {result.part for result in results}
    if any(part.id not in parts_with_results for part in suite.parts):
        constants += CONSTANTS  # nothing is known of some part, so none can be ruled out
    fillings = {f"code that always returns {constant}": Filling(constant) for constant in constants}
    if by_function := _constant_for_each_function(results):
        fillings[_describe(by_function)] = Filling("1", by_function=by_function)
    fillings["code that always returns something empty"] = _empty_values(results)
    fillings["code that returns its argument"] = handing_back(reference)
    runs = {}
    for name, filling in fillings.items():
        files = filled_in(suite.template, reference, filling)
        runs[name] = partial(context.runner.run, suite, files)
    for part in suite.parts:  # a function may have just one answer here, and others elsewhere
        own = _constant_for_each_function([each for each in results if each.part == part.id])
        if len(own) > 1 and not own.items() <= by_function.items():
            files = filled_in(suite.template, reference, Filling("1", by_function=own))
            name = f"{_describe(own)} (as tried on {part.id})"
            runs[name] = partial(context.runner.run, replace(suite, parts=(part,)), files)
    return runs


def _constant_for_each_function(results: Sequence[FirstResult]) -> dict[str, str]:
    """The right constant for a function that has only one, and a wrong value for any other."""
    chosen = {}
    for function in dict.fromkeys(result.function for result in results):
        own = [result for result in results if result.function == function]
        if own[0].constant and all(result.constant == own[0].constant for result in own):
            chosen[function] = own[0].constant
        else:
            chosen[function] = max((result.wrong for result in own), key=len)
    return chosen


def _empty_values(results: Sequence[FirstResult]) -> Filling:
    """An empty value of each function's own type. It passes a test that only loops over it."""
    by_function = {}
    for result in results:
        kind = type(ast.literal_eval(result.wrong))
        if kind in (tuple, set, dict, str):
            by_function[result.function] = repr(kind())
    return Filling("[]", by_function=by_function)


def _describe(by_function: dict[str, str]) -> str:
    """A name for the submission in which each of these functions returns its constant."""
    if len(by_function) > _MAX_DESCRIBED or any(len(value) > 40 for value in by_function.values()):
        return "code in which each function returns a constant of the right type"
    clauses = [f"{function} always returns {value}" for function, value in by_function.items()]
    return f"code in which {' and '.join(clauses)}"
