"""For each typical slip, some edit of the faulty line gives the right code."""

import re

import pytest

from grader.feedback.pointers.c_edits import c_edits
from grader.feedback.pointers.output_edits import OutputEdits, share_right
from grader.feedback.pointers.python_edits import python_edits
from grader.feedback.pointers.shared_state import shared_state

OUTPUT = OutputEdits("Odd\n", "")
C_START = 'int main() { char s[9]; int a, b, unset, done = 0, i = 0; scanf("%d%d", &a, &b);\n'


def bare(text):
    return re.sub(r"\s", "", text)


def c_lines(wrong):
    """The line of each edit, by the code that it gives."""
    edits = c_edits(f"{C_START}{wrong} }}", OUTPUT)
    return {bare(edit.source).removeprefix(bare(C_START))[:-1]: edit.line for edit in edits}


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ('scanf("%d%d", &b, &a);', 'scanf("%d%d", &a, &b);'),
        ('scanf("%s", s);', 'scanf("%[^\\n]", s);'),
        ('printf("%d");', 'printf("%d", b);'),
        ('printf("%d", -a);', 'printf("%d", a);'),
        ("i = a - b;", "i = __builtin_fabs(a - b);"),
        ("for (a = 0; a < 3; a++) b--;", "for (i = 0; i < 3; i++) b--;"),
        ("a = s[0]; s[0] = s[1]; s[1] = s[0];", "a = s[0]; s[0] = s[1]; s[1] = a;"),
        ('if (a) printf("Even");', 'if (a) printf("Even"); else printf("%s", "Odd\\n");'),
        ("if (a) { b--; }", "if (a) { done = 1; b--; }"),
        ("i = 1; while (i < a) { i++; }", "i = 1; { i = 1; while (i < a) { i++; } }"),
        ("a = b + 26;", "a = (b + 26) % 26;"),
        ("for (b = a; b < 9; b++) i++;", "for (b = a + 1; b < 9; b++) i++;"),
        ("for (b = 0; b < 9; b++) i++;", "for (b = 0; b < a; b++) i++;"),
        ("for (b = 5; b > 0; b--) i++;", "for (b = a; b > 0; b--) i++;"),
        ("if (i == 6) b++;", "if (i == (a + 1)) b++;"),
        ("i = 5; done = i * 5;", "i = a; done = i * a;"),
        ('printf("a");', 'printf("%d", a);'),
        ("b = s[i];", "b = s[s[i]];"),
        ("if (a) { int i = b; }", "if (a) { i = b; }"),
        ("if (a > i) { b--; }", "if (a > i) { i = a; b--; }"),
        ("if (a) { b--; }", "if (a) { b--; return 0; }"),
        ('scanf("%i:%i", &a, &b);', 'scanf("%d:%d", &a, &b);'),
        ("a = s[b / 2 - 1] + s[b] / 2;", "a = (s[b / 2 - 1] + s[b]) / 2;"),
        ("a = b / 2 * i;", "a = b / (2 * i);"),
        ("for (i = 0; i < a; i++) b++;", "for (i = 0; i < -1 + a; i++) b++;"),
        ("if (a) i++; if (b) i--; if (i) a++;", "if (a) i++; else if (b) i--; else if (i) a++;"),
        ('printf("\\n %d", a);', 'printf("%d\\n", a);'),
        ("i = abs(a) * abs(b);", "i = __builtin_fabs(a) * __builtin_fabs(b);"),
        ("i = a^2 + b^2;", "i = (long) __builtin_pow(a, 2) + (long) __builtin_pow(b, 2);"),
        ("if (s[i] == 'a' || 'e') b++;", "if (s[i] == 'a' || s[i] == 'e') b++;"),
        ("if (a != 1 || 2) b++;", "if (a != 1 && a != 2) b++;"),
        ('if (s == "no") b++;', 'if (__builtin_strcmp(s, "no") == 0) b++;'),
        ('if (strcmp(s, "no")) b++;', 'if (strcmp(s, "no") == 0) b++;'),
        ("fgets(s, 9, stdin);", 'fgets(s, 9, stdin); s[__builtin_strcspn(s, "\\n")] = 0;'),
        ("b += s[i];", "b += (s[i] - '0');"),
        ("a = b; b = a % b;", "{ __typeof__(b) kept = a % b; a = b; b = kept; }"),
        ("if (i < a && i < b) i++;", "if (i < b) i++;"),
        ("if (i < a || (i < b && b)) i++;", "if (i < a) i++;"),
        ("if (i == b) s[i] = s[b];", "if (s[i] == s[b]) s[i] = s[b];"),
        ('printf("%d", a); printf("%d", b);', 'printf("%d\\n", a); printf("%d\\n", b);'),
        ("int *p = &a; *p++;", "int *p = &a; (*p)++;"),
        ("tolower(s[i]);", "s[i] = tolower(s[i]);"),
        ("if (isalpha(s[i])) b++;", "if (__builtin_isalnum(s[i])) b++;"),
        ("char t[9]; if (s == t) b++;", "char t[9]; if (__builtin_strcmp(s, t) == 0) b++;"),
        ("for (i = 1; i < a; i++) b++;", "for (i = (a) - 1; i >= 1; i--) b++;"),
        ("for (i = 1; i < a; i++) b++;", "for (i = 1; i < a / 2; i++) b++;"),
        ("for (i = 1; i < a; i++) b++;", "for (int i = 1; i < a; i++) b++;"),
        ("if (a) i++; else if (b) { i--; }", "if (b) { i--; } else if (a) i++;"),
        ("if (a % 4) b++;", "if (a % 400) b++;"),
        ("if (a < 301) a -= 200;", "if (a < 301) a -= 300;"),
        ("if (a > 300) a -= 200;", "if (a > 300) a -= 300;"),
        ('printf("a"); printf("b"); printf("c");', '(void)("a"); (void)("b"); printf("c");'),
    ],
)
def test_a_slip_in_c_has_its_edit(wrong, right):
    assert c_lines(wrong).get(bare(right)) == 2


def test_no_edit_uses_a_variable_with_no_value_or_starts_a_count_below_zero():
    edited = c_lines("int count = 0; count++; i = b;")
    assert bare("int count = 0; count++; i = a;") in edited
    assert bare("int count = 0; count++; i = unset;") not in edited
    assert bare("int count = (-1); count++; i = b;") not in edited


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("if work: return 1", "if work(items): return 1"),
        ("items.sort()", "items = sorted(items)"),
        ("return max(items)", "return max(items.values())"),
        ("return list(items)", "return [items]"),
        ("return ValueError()", "raise ValueError()"),
        ("return not items", "return items is None"),
        ("return items.isalpha() or '_'", "return items.isalpha() or items == '_'"),
        ("return items and 1 or 2", "return (items and (1 or 2))"),
        ("return str(items)", "return ''.join(items)"),
        ("print(items)", "print(*items)"),
        ("print(items, ':', 1)", "print(str(items) + str(':'), 1)"),
        ("return int(items * 60)", "return (int(items) * 60)"),
        ("return [items, 1]", "return (items, 1)"),
        ("return items // 7", "return (-(-items // 7))"),
        ("return work(1, 2, items)", "return work(1, items, 2)"),
        ("return items[0] and items[1] == 1", "return items[0] == 1 and items[1] == 1"),
        ("return max(items)", "return max(items, key=int)"),
        ("return items[0] * items", "return items[0] * items[0]"),
        ("return items * 0.5", "return items * 1.5"),
        ("return items in '123456789'", "return items in '0123456789'"),
        ("if items: return False", "if items: return False\n    else: return True"),
    ],
)
def test_a_slip_in_python_has_its_edit(wrong, right):
    edits = python_edits(f"def work(items):\n    {wrong}\n", None, (), OUTPUT)
    lines = {bare(edit.source): edit.line for edit in edits}
    assert lines.get(bare(f"def work(items): {right}")) == 2


def test_a_list_of_the_class_is_named_unless_each_object_gets_its_own():
    shared = "class Log:\n    rows = []\n    def add(self, row):\n        self.rows.append(row)\n"
    own = shared + "    def __init__(self):\n        self.rows = []\n"
    assert [each.line for each in shared_state(shared, [4])] == [2]
    assert shared_state(own, [4]) == []


def test_a_table_is_named_unless_each_call_sets_its_place():
    source = "DAYS = [31, 28]\ndef days(year):\n    if year % 4 == 0:\n        DAYS[1] = 29\n"
    assert [each.line for each in shared_state(source, [4])] == [4]
    assert shared_state(source + "    else:\n        DAYS[1] = 28\n", [4, 6]) == []


@pytest.mark.parametrize(
    ("start", "body", "is_named"),
    [
        ("total = 0", "global total; total += x; return total", True),
        ("seen = []", "seen.append(x); return sum(seen)", True),
        ("total = 0", "global total; total = 0; total += x; return total", False),
        ("total = 0", "total = 0; total += x; return total", False),
        ("seen = []", "seen.clear(); seen.append(x); return sum(seen)", False),
        ("known = {}", "known[x] = x * x; return known[x]", False),
    ],
)
def test_a_global_is_named_if_calls_add_to_it_and_none_sets_it_back(start, body, is_named):
    found = shared_state(f"{start}\ndef work(x):\n    {body}\n", range(9))
    assert [each.line for each in found] == [1] * is_named


def test_an_output_is_nearer_with_more_right_lines_or_less_besides():
    assert share_right("1\n2\n", "3\n4\n") == 0
    assert share_right("1\n2\n", "1\n4\n") == 0.5
    assert share_right("Yes\n", "7 8 Yes\n") < share_right("Yes\n", "8 Yes\n")
