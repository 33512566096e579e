"""An answer that is sent ahead opens with its own history, and with no other."""

from hypothesis import given
from hypothesis import strategies as st

from grader.runner.sealed_answers import extended, label_of, seal, unseal


@given(st.binary(max_size=200), st.binary(max_size=20))
def test_the_same_history_gives_the_answer_back(answer, call):
    history = extended("start", call)
    assert unseal(history, seal(history, answer)) == answer


def test_neither_the_label_nor_another_call_opens_it():
    answer, history = b"[4900140001, 'a long enough answer']", extended("start", b"square(70001)")
    sealed = seal(history, answer)
    for guess in (label_of(history), "start", extended("start", b"square(70002)")):
        assert b"4900140001" not in unseal(guess, sealed)
