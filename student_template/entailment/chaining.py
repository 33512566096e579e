"""Forward and backward chaining. Fill in the functions; README.md says what each must do."""

from collections import deque


def fc_entails(kb, query):
    """Return True if the knowledge base entails the symbol `query`, else False.

    Work forward from kb.facts, and find clauses with kb.clauses_with_premise(symbol).
    """
    raise NotImplementedError


def bc_entails(kb, query):
    """Return True if the knowledge base entails the symbol `query`, else False.

    Work backward from the query, and find clauses with kb.clauses_concluding(symbol).
    """
    raise NotImplementedError
