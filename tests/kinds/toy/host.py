"""Asks the sandbox for each variable, on the host. The default judge compares by equality."""

from grader.model.outcome import Outcome
from grader.model.suite import Part
from grader.parts.python_import import ImportingHost
from grader.session.budget import Budget
from grader.session.session import Session


class VariablesHost(ImportingHost):
    guest = "grader.toy.guest"

    def run(self, session: Session, part: Part, shown: bool, budget: Budget) -> dict[str, Outcome]:
        outcomes = {}
        for case in part.public if shown else part.hidden:
            outcomes[case.name] = budget.refusal() or session.begin(self.guest, case.input)
            budget.charge(outcomes[case.name])
        return outcomes


HOST = VariablesHost()
