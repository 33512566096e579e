from grader.course.folder import find_course
from grader.course.saved_mistakes import SavedCase, SavedMistakeFile, save_mistake, saved_mistakes


def test_a_markers_words_are_read_back_as_they_were_saved(course):
    assignment = find_course(course).assignment("sums")
    cases = (
        SavedCase(part="total", name="a", input="1"),
        SavedCase(part="total", name="b", input="2", sign="3"),
    )
    hint = "Write \"\\n\", not '''.\n[limits]\nsteps = 1 # é 😀"
    mistake = SavedMistakeFile(title='A """title"""', hint=hint, cases=cases)
    save_mistake(assignment, "odd", mistake)
    assert saved_mistakes(assignment) == {"mistakes/odd": mistake}
