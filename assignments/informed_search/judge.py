"""Judges plans, the order of expansion, and estimates, by the properties in the assignment's text.

A search case's table lists states, the start first. Each has its `moves` (action: cost, next
state), whether it is the `goal` and its least `depth`; for best-first search, its least cost `g`
and its `h` too. A heuristic case's table is the true distance of each state.
"""

from grader import WrongAnswer, WrongMethod

ROUNDING = 1e-9
KEEP_CHEAPEST = "g adds up space.cost, and of two paths to a state the cheaper must be kept."


def depth_limited(case, output):
    limit = case.input["limit"]
    path = checked_path(case, output, limit)
    check_depth_first(case.table, output["expanded"], path, limit)
    if not path:
        check_expanded(output["expanded"], nearer_than(case.table, limit))


def iterative_deepening(case, output):
    states, limit = case.table, case.input["limit"]
    path = checked_path(case, output, limit)
    if path:
        limit = states[path[-1]]["depth"]
        if len(path) - 1 > limit:
            message = f"The plan has {len(path) - 1} actions, but {limit} are enough."
            rule = "The limit starts low and rises by one, and the first plan found is the answer."
            raise WrongAnswer(f"{message} {rule}", sign="not shortest")
    # A first pass may have a limit of 1, and may expand the states at its limit.
    check_depth_first(states, output["expanded"], path, max(limit, 1))
    check_expanded(output["expanded"], nearer_than(states, limit - bool(path)))


def greedy(case, output):
    check_best_first(case.table, output, checked_path(case, output), "h")


def astar(case, output):
    states, plan = case.table, output["plan"]
    path = checked_path(case, output)
    if path:
        cost = sum(states[at]["moves"][action][0] for at, action in zip(path, plan, strict=False))
        if cost > (least := states[path[-1]]["g"]):
            message = f"The plan {plan} costs {cost}, but {least} is possible."
            rule = out_of_turn(states, output, path, "g + h") or KEEP_CHEAPEST
            raise WrongAnswer(f"{message} {rule}", sign=cost)
    check_best_first(states, output, path, "g + h")


def maze_heuristic(case, output):
    rows = zip(case.input["states"], case.expected, output, case.table, strict=True)
    for state, least, estimate, true in rows:
        said = f"For {tuple(state)} it estimates {estimate}"
        if estimate > true + ROUNDING:
            message = f"{said}, but the true distance is {true}. It is not admissible."
            raise WrongAnswer(message, sign=("over", state, estimate))
        if estimate < least - ROUNDING:
            message = f"{said}, but the relaxed problem in the text already needs {least}."
            raise WrongAnswer(message, sign=("under", state, estimate))


puzzle_heuristic = blocks_heuristic = maze_heuristic


def checked_path(case, output, limit=float("inf")):
    """As `follow`, but it also says why a plan was missed, or that one is backwards."""
    states, plan = case.table, output["plan"]
    try:
        return follow(states, plan, limit)
    except WrongAnswer as fault:
        if plan is None:
            rule = why_missed(case, output["expanded"], limit)
        elif len(plan) > limit:
            rule = "A state at the limit is tested for the goal, but nothing is tried beyond it."
        elif is_plan(states, plan[::-1]):
            rule = "It is a plan backwards: list the actions from first to last."
        else:
            raise
        raise WrongAnswer(f"{fault} {rule}", sign=fault.sign) from None


def is_plan(states, plan):
    try:
        return bool(follow(states, plan))
    except WrongAnswer:
        return False


def why_missed(case, expanded, limit):
    """Where a search that returned None left the reference's plan."""
    path = follow(case.table, case.expected["plan"])
    if len(path) == 1:
        return "The start is the goal, so the plan is [], which is not None."
    for depth, name in enumerate(path[:-1]):
        if name not in expanded:
            rule = "A search fails only when nothing is left to try."
            if limit < float("inf"):
                rule = f"With a limit of {limit}, each path of up to that many actions is tried."
            return f"It never expanded {name}, at depth {depth} on that plan. {rule}"
    if len(path) - 1 == limit:
        return (
            f"It expanded {path[-2]}, next to the goal. A plan of exactly {limit} actions counts, "
            "and a state that was met by a long path must be tried again by a shorter one."
        )
    return f"It expanded {path[-2]}, next to the goal, but did not return the plan through it."


def follow(states, plan, limit=float("inf")):
    """The states along a valid plan, the start included; [] if there is rightly no plan."""
    if plan is None:
        for state in states.values():
            if state["goal"] and state["depth"] <= limit:
                message = f"It returned None, but there is a plan of {state['depth']} actions."
                raise WrongAnswer(message, sign="none")
        return []
    if len(plan) > limit:
        message = f"The plan has {len(plan)} actions, but the limit is {limit}."
        raise WrongAnswer(message, sign="too long")
    path = [next(iter(states))]
    for action in plan:
        if action not in (moves := states[path[-1]]["moves"]):
            message = f"The plan {plan} takes {action!r} in {path[-1]}, where that is not possible."
            raise WrongAnswer(message, sign="invalid")
        path.append(moves[action][1])
    if not states[path[-1]]["goal"]:
        raise WrongAnswer(f"The plan {plan} ends in {path[-1]}, not in the goal.", sign="short")
    return path


def nearer_than(states, depth):
    return [name for name in states if states[name]["depth"] < depth]


def check_expanded(expanded, needed):
    for name in needed:
        if name not in expanded:
            message = f"It answered without ever calling space.successors on {name}."
            raise WrongMethod(message, sign="unexpanded")


def check_depth_first(states, expanded, path, limit):
    for name in expanded:
        if name not in states or states[name]["depth"] > limit:
            message = f"It expanded {name}, which is more than {limit} actions from the start."
            raise WrongMethod(message, sign="too deep")
    if (name := depth_first_departure(states, expanded)) is not None:
        raise WrongMethod(
            f"It expanded {name} after it had left that branch. Depth-first search finishes one "
            "branch before it starts on another.",
            sign="order",
        )
    check_expanded(expanded, path[:-1])


def depth_first_departure(states, expanded):
    """The first state to be expanded off the current branch. Only trees are judged."""
    roads = [(to, name) for name in states for _, to in states[name]["moves"].values()]
    parents, branch = dict(roads), [None]
    if len(parents) < len(roads) or next(iter(states)) in parents:
        return None
    for name in expanded:
        if parents.get(name) not in branch:
            return name
        branch[branch.index(parents.get(name)) + 1 :] = [name]
    return None


def check_best_first(states, output, path, measure):
    if message := out_of_turn(states, output, path, measure):
        raise WrongMethod(message, sign="order")
    check_expanded(output["expanded"], path[:-1] if path else states)


def out_of_turn(states, output, path, measure):
    """What to say of the first state that was taken out of turn, if any was."""
    # Returning the goal is the last choice that the search makes.
    departure = best_first_departure(states, output["expanded"] + path[-1:], measure)
    if departure is None:
        return ""
    name, better = departure
    if better is None:
        return f"It took {name}, before it had expanded any state that leads there."
    message = (
        f"It took {name}, with {measure} = {score(states[name], measure)}, while {better}, "
        f"with {measure} = {score(states[better], measure)}, should have been on its fringe."
    )
    if measure == "g + h" and states[name]["goal"]:
        return f"{message} The least {measure} goes first, and the goal too waits for its turn."
    return f"{message} The least {measure} goes first."


def best_first_departure(states, order, measure):
    """The first state to be taken out of turn, and a waiting state that scores less."""
    taken, reached = set(), {next(iter(states))}
    for name in dict.fromkeys(order):
        if name not in reached:
            return name, None
        waiting = sorted((score(states[other], measure), other) for other in reached - taken)
        if waiting[0][0] < score(states[name], measure):
            return name, waiting[0][1]
        taken.add(name)
        reached.update(to for _, to in states[name]["moves"].values())
    return None


def score(state, measure):
    return state["h"] if measure == "h" else state["g"] + state["h"]
