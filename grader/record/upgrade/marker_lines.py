"""Reads the lines that release 0.2.0 wrote in markers' files. They can still arrive from copies."""

from grader.gradebook.decisions.log import Decision, LogLine

_FOR_EACH_STUDENT = ("group", "leave", "assign", "id", "withdraw")


def upgraded_line(line: LogLine) -> LogLine:
    """That release copied a team's decision for each member. The copies become one decision.

    The later copies keep their places, as removals, since later lines name decisions by place.
    """
    if line.format_version != 1:
        return line
    copies: dict[str, list[int]] = {}
    for position, decision in enumerate(line.decisions):
        if decision.action not in _FOR_EACH_STUDENT:
            content = decision.model_dump_json(exclude={"student", "replaces"})
            copies.setdefault(content, []).append(position)
    decisions = list(line.decisions)
    for first, *others in copies.values():
        if others:
            team = tuple(decisions[position].student for position in (first, *others))
            decisions[first] = decisions[first].model_copy(update={"team": team})
        for position in others:
            copy = decisions[position]
            decisions[position] = Decision(
                action="withdraw", student=copy.student, replaces=copy.replaces
            )
    return line.model_copy(update={"format_version": 2, "decisions": tuple(decisions)})
