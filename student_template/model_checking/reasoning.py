"""Inference in propositional logic. Fill in the functions; README.md says what each must do."""

from logic import And, Iff, Implies, Not, Or, Symbol, knave, knight, negate, symbols


def evaluate(sentence, model):
    """Return True if the sentence is true in the model, a dict from names to bools."""
    raise NotImplementedError


def tt_entails(kb, query):
    """Return True if the query is true in every model in which the knowledge base is."""
    raise NotImplementedError


def to_cnf(sentence):
    """Return an equivalent list of clauses, each a frozenset of literals such as "P" and "-P"."""
    raise NotImplementedError


def dpll(clauses):
    """Return a model that satisfies every clause, or None."""
    raise NotImplementedError


def resolve(first, second):
    """Return a list of the resolvents of two clauses."""
    raise NotImplementedError


def refute(clauses):
    """Return a list of derived clauses that leads to the empty clause, or None."""
    raise NotImplementedError


def knights_kb(people, statements):
    """Return a sentence that is true in exactly the worlds that fit the puzzle."""
    raise NotImplementedError
