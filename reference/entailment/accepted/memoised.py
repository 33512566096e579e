"""Both directions look each symbol up once. Backward chaining leaves cycles by a depth limit."""

from functools import cache


def fc_entails(kb, query):
    derived = list(dict.fromkeys(kb.facts))
    hits = [0] * (len(kb.clauses) + 1)
    for symbol in derived:
        for number, premises, conclusion in kb.clauses_with_premise(symbol):
            hits[number] += 1
            if hits[number] == len(premises) and conclusion not in derived:
                derived.append(conclusion)
    return query in derived


def bc_entails(kb, query):
    rules_for = cache(kb.clauses_concluding)

    @cache
    def within(goal, steps):
        if goal in kb.facts:
            return True
        return steps > 0 and any(
            all(within(premise, steps - 1) for premise in reversed(rule.premises))
            for rule in rules_for(goal)
        )

    return within(query, len(kb.clauses))
