"""Sentences of propositional logic. Provided: do not edit or hand in this file."""

from __future__ import annotations

from typing import NamedTuple


class Sentence:
    """Any sentence. Sentences can be compared and put in sets; never change one."""

    operands: tuple[Sentence, ...] = ()

    def __init__(self, *operands: Sentence):
        for operand in operands:
            if not isinstance(operand, Sentence):
                kind, given = type(self).__name__, type(operand).__name__
                raise TypeError(f"each operand of {kind} must be a sentence, not a {given}")
        self.operands = operands

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((type(self).__name__, *vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.operands))})"


class Symbol(Sentence):
    """A statement with a name."""

    def __init__(self, name: str):
        if not isinstance(name, str):
            raise TypeError(f"a Symbol's name must be a str, not a {type(name).__name__}")
        self.name = name

    def __repr__(self) -> str:
        return f"Symbol({self.name!r})"


class Not(Sentence):
    def __init__(self, operand: Sentence):
        super().__init__(operand)
        self.operand = operand


class And(Sentence):
    """Takes any number of operands. And() is true."""


class Or(Sentence):
    """Takes any number of operands. Or() is false."""


class Implies(Sentence):
    def __init__(self, premise: Sentence, conclusion: Sentence):
        super().__init__(premise, conclusion)
        self.premise, self.conclusion = premise, conclusion


class Iff(Sentence):
    def __init__(self, left: Sentence, right: Sentence):
        super().__init__(left, right)
        self.left, self.right = left, right


class Statement(NamedTuple):
    """What an islander says: `Statement("A", "all knaves", ("A", "B"))`."""

    speaker: str
    claim: str
    about: tuple[str, ...]


def symbols(sentence: Sentence) -> set[str]:
    """The names of the symbols in a sentence."""
    if isinstance(sentence, Symbol):
        return {sentence.name}
    return set().union(*map(symbols, sentence.operands))


def negate(literal: str) -> str:
    """The complement of a literal: "-P" for "P", and "P" for "-P"."""
    return literal[1:] if literal[0] == "-" else "-" + literal


def knight(person: str) -> Symbol:
    """The symbol that says that this person is a knight."""
    return Symbol(f"{person}Knight")


def knave(person: str) -> Symbol:
    """The symbol that says that this person is a knave."""
    return Symbol(f"{person}Knave")
