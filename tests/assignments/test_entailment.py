"""Chaining's known values, its reference against a SAT solver, and its judge's fairness."""

import random
from itertools import combinations

import pytest
from pysat.formula import IDPool
from pysat.solvers import Minisat22

from grader import WrongAnswer, WrongMethod
from tests.assignments.lab import opened

PARTS = ("fc_entails", "bc_entails")
FIVE_CLAUSES = """Clauses   5
1: A + B => S1
2: A + C + D => S2
3: C + D => S3
4: S1 + S3 => D1
5: S2 + S3 => D2
"""
DERIVED = {"AB": "S1", "CD": "S3", "ABC": "S1", "ABD": "S1", "ACD": "S2 S3 D2", "BCD": "S3"}
DERIVED |= {"ABCD": "S1 S2 S3 D1 D2"}
REQUIRED = {"S1": "AB", "S2": "ACD", "S3": "CD", "D1": "ABCD", "D2": "ACD"}
FACT_SETS = ["".join(facts) for size in range(5) for facts in combinations("ABCD", size)]


@pytest.fixture(scope="module")
def lab():
    with opened("entailment") as lab:
        yield lab


def solver_entails(kb, query):
    number = IDPool().id
    clauses = [[*(-number(p) for p in c.premises), number(c.conclusion)] for c in kb.clauses]
    clauses += [[number(fact)] for fact in kb.facts]
    with Minisat22(bootstrap_with=[*clauses, [-number(query)]]) as solver:
        return not solver.solve()


def ask(lab, part, text, facts, query):
    return getattr(lab.reference, part)(lab.provided.parse_kb(text, list(facts)), query)


def output(answer, premise="", conclusion=""):
    look_ups = {"premise": premise.split(), "conclusion": conclusion.split(), "twice": []}
    return {"answer": answer, **look_ups}


@pytest.mark.parametrize("part", PARTS)
def test_the_lectures_table_of_derived_implications(lab, part):
    for facts in FACT_SETS:
        derived = [query for query in REQUIRED if ask(lab, part, FIVE_CLAUSES, facts, query)]
        assert derived == DERIVED.get(facts, "").split()


@pytest.mark.parametrize("part", PARTS)
def test_the_lectures_table_of_required_facts(lab, part):
    for query, required in REQUIRED.items():
        enough = [facts for facts in FACT_SETS if ask(lab, part, FIVE_CLAUSES, facts, query)]
        assert enough == [facts for facts in FACT_SETS if set(required) <= set(facts)]


def test_the_look_ups_of_the_example_in_the_text(lab):
    assert lab.case("fc_entails", "example").expected == output(True, premise="A B L M P")
    assert lab.case("bc_entails", "example").expected == output(True, conclusion="Q P L M")


@pytest.mark.parametrize("part", PARTS)
def test_the_reference_agrees_with_a_sat_solver_on_random_clauses(lab, part):
    rng, answers = random.Random(0), []
    for _ in range(500):
        bodies = [rng.sample("ABCDEFGH", rng.randint(1, 3)) for _ in range(rng.randint(0, 16))]
        lines = [f"{n}: {' + '.join(b)} => {rng.choice('ABCDEFGH')}" for n, b in enumerate(bodies)]
        kb = lab.provided.parse_kb("\n".join(lines), rng.choices("ABCD", k=rng.randint(0, 5)))
        answers.append(solver_entails(kb, query := rng.choice("DEFGHZ")))
        assert getattr(lab.reference, part)(kb, query) is answers[-1]
    assert 50 < sum(answers) < 450


def test_the_judges_tables_agree_with_a_sat_solver(lab):
    for case in lab.cases(*PARTS):
        kb = lab.provided.parse_kb(case.input["clauses"], case.input["facts"])
        query = case.input["query"]
        entailed = solver_entails(kb, query)
        assert entailed == (query in case.table["proofs"]) == (not case.table["dead_ends"])
        for proof in case.table["proofs"].get(query, ()):
            used = [clause for clause in kb.clauses if clause.number in proof]
            assert solver_entails(lab.provided.KnowledgeBase(used, kb.facts), query)
        for symbols in case.table["dead_ends"]:  # grant every conclusion that was not looked up
            granted = [c.conclusion for c in kb.clauses if c.conclusion not in symbols]
            generous = lab.provided.KnowledgeBase(kb.clauses, [*kb.facts, *granted])
            assert not solver_entails(generous, query)


@pytest.mark.parametrize("part", PARTS)
def test_any_order_of_facts_clauses_and_premises_passes(lab, part):
    rng, looked_up = random.Random(0), lab.provided._looked_up

    def shuffled(items):
        return tuple(rng.sample(items, len(items)))

    for case in lab.cases(part) * 5:
        kb = lab.provided.parse_kb(case.input["clauses"], case.input["facts"])
        clauses = [clause._replace(premises=shuffled(clause.premises)) for clause in kb.clauses]
        kb = lab.provided.KnowledgeBase(shuffled(clauses), shuffled(kb.facts))
        looked_up.update(premise={}, conclusion={})
        answer = getattr(lab.reference, part)(kb, case.input["query"])
        trace = {side: list(symbols) for side, symbols in looked_up.items()}
        getattr(lab.judge, part)(case, {"answer": answer, **trace})


@pytest.mark.parametrize(
    ("part", "name", "given", "message", "marked"),
    [
        ("fc_entails", "example", output(True, "A M"), "M, which the clauses .* do not", "M"),
        ("fc_entails", "example", output(True, "A B L"), "do not derive Q", "M"),
        ("fc_entails", "cycle", output(False, "A R"), "R, which cannot be derived", "R"),
        ("bc_entails", "example", output(True, "", "Q L"), "L, which is neither", "L"),
        ("bc_entails", "example", output(True, "", "Q P L"), "do not prove Q", "M"),
        ("bc_entails", "cycle", output(False, "", "Q P"), "untried", "R"),
        ("bc_entails", "example", output(True), r"never called kb\.clauses_concluding", "Q"),
    ],
)
def test_a_wrong_method_is_explained_and_marked_in_the_picture(
    lab, part, name, given, message, marked
):
    case = lab.case(part, name)
    with pytest.raises(WrongMethod, match=message):
        getattr(lab.judge, part)(case, given)
    vertices = getattr(lab.draw, part)(case, given).vertices
    assert [vertex.id for vertex in vertices if vertex.style == "bad"] == [marked]


@pytest.mark.parametrize(("part", "other"), [PARTS, PARTS[::-1]])
def test_answering_one_with_the_other_earns_only_the_answer_marks(lab, part, other):
    assert lab.score(part, f"{part} = {other}") == 25


STOPS_AT_A_REPEAT = """
def fc_entails(kb, query):
    agenda, taken = list({facts}), set()
    while agenda and query not in agenda:
        symbol = agenda.pop({end})
        if symbol in taken:
            break
        taken.add(symbol)
        clauses = kb.clauses_with_premise(symbol)
        agenda += [clause.conclusion for clause in clauses if taken.issuperset(clause.premises)]
    return query in agenda
"""


@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.parametrize("facts", ["kb.facts", "dict.fromkeys(kb.facts)"])
def test_stopping_at_a_symbol_that_was_already_taken_is_wrong_in_every_disguise(lab, facts, end):
    exec(STOPS_AT_A_REPEAT.format(facts=facts, end=end), student := {})
    cases = [case for case in lab.cases("fc_entails") if "on-after-a-cycle" in case.name]
    assert len(cases) == 4  # three hidden ones and an example
    for case in cases:
        kb = lab.provided.parse_kb(case.input["clauses"], case.input["facts"])
        assert case.expected["answer"] and not student["fc_entails"](kb, case.input["query"])


def test_a_step_that_the_look_ups_do_not_single_out_is_only_asked_about(lab):
    case = lab.case("bc_entails", "shared-subgoal")
    with pytest.raises(WrongAnswer, match=r"does not show which step.* S more than once.*\?$"):
        lab.judge.bc_entails(case, output(False, "", "Q P S R"))


def test_patching_the_look_ups_earns_no_method_marks(lab):
    source = """
from knowledge import KnowledgeBase
KnowledgeBase.clauses_with_premise = lambda kb, s: [c for c in kb.clauses if s in c.premises]
"""
    assert lab.score("fc_entails", source) == 25


def test_an_object_equal_to_everything_earns_nothing(lab):
    source = "class Same(int):\n    __eq__ = lambda *_: True\nbc_entails = lambda *_: Same()"
    assert lab.score("bc_entails", source) == 0


def test_there_are_enough_cases_and_each_hidden_group_has_both_answers(lab):
    assert sum(len(part.public) for part in lab.suite.parts) >= 15
    assert sum(len(part.hidden) for part in lab.suite.parts) >= 100
    for part in lab.suite.parts:
        answers = {case.name: case.expected["answer"] for case in part.hidden}
        assert all({True, False} <= set(map(answers.get, group.cases)) for group in part.groups)


def test_a_clause_file_may_be_saved_untidily(lab):
    kb = lab.provided.parse_kb("\ufeffCLAUSES 1\r\n\r\n 1 :A+B + A=>S1\t\r\n", ["B", "B"])
    assert (kb.clauses, kb.facts) == (((1, ("A", "B"), "S1"),), ("B", "B"))


@pytest.mark.parametrize("line", ["2: A B => C", "2: => C", "2: A => B + C", "A => B", "2: A +"])
def test_a_line_that_is_not_a_clause_is_named(lab, line):
    with pytest.raises(ValueError, match="line 2 is not a clause"):
        lab.provided.parse_kb(f"1: A => B\n{line}", [])


def test_shown_cases_can_be_reproduced_and_drawn(lab):
    lab.check_shown_cases()
