"""Values and files that are larger than one message of the sandbox's."""


def test_large_values_cross_both_ways_and_are_not_sent_again(build, sent):
    tests = """
        from work import reverse
        TEXT = "é" + "ab" * 3_000_000
        def test_text():
            for _ in range(3):
                assert reverse(TEXT) == TEXT[::-1]
        def test_list():
            numbers = list(range(300_000))
            assert reverse(numbers) == numbers[::-1]
    """
    built = build({"work.py": "reverse = lambda items: items[::-1]"}, {"test_work.py": tests})
    sent.clear()
    run = built.runs.run({"work.py": "def reverse(items):\n    return items[::-1]"})
    assert [outcome.ending for outcome in run.parts["all"].values()] == ["returned"] * 2
    assert 8e6 < sum(map(len, sent)) < 12e6


def test_large_files_cross_and_tests_read_the_assignments_data(build, tmp_path):
    (data := tmp_path / "course/assignments/a/data").mkdir(parents=True)
    (data / "given.txt").write_text("given")
    solution = """
        import shutil
        def copy(source, target):
            shutil.copyfile(source, target)
    """
    tests = """
        from pathlib import Path
        from work import copy
        def test_beside(tmp_path):
            copy("large.txt", tmp_path / "copy")
            assert (tmp_path / "copy").read_text() == "x" * 5_000_000
        def test_data():
            copy(Path(__file__).with_name("given.txt"), "copy")
            assert open("copy").read() == open("given.txt").read() == "given"
    """
    built = build({"work.py": solution}, {"test_work.py": tests, "large.txt": "x" * 5_000_000})
    assert [case.expected for case in built.suite.parts[0].hidden] == [True, True]
    built.runs.run({"work.py": "def copy(a, b):\n    open('given.txt', 'w').write('changed')"})
    assert (data / "given.txt").read_text() == "given"
