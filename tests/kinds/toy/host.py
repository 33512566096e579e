"""Asks the sandbox for each variable, on the host. The default judge compares by equality."""

from functools import partial

from grader.model.outcome import Outcome
from grader.model.suite import Part
from grader.parts.python_import import ImportingHost
from grader.session.budget import Budget, with_second_try
from grader.session.session import Session


class VariablesHost(ImportingHost):
    guest = "grader.toy.guest"

    def run(self, session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
        outcomes = {}
        for case in part.public if shown else part.hidden:
            attempt = partial(session.begin, self.guest, case.input)
            outcomes[case.name] = budget.refusal() or with_second_try(attempt)
            budget.charge(outcomes[case.name])
        return outcomes


HOST = VariablesHost()
