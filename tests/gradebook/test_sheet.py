import pytest

from grader.errors import InputError
from grader.gradebook.decisions.spreadsheet import read_adjustments
from grader.gradebook.roster import Person, read_roster
from grader.gradebook.sheet import number, sheet_text

ROSTER = "OrgDefinedId,Last Name,First Name\n#1,Famíly,Givén\n#2,Œther,Student\n"
ADJUSTMENTS = (
    "student,submission,action,value,comment\na,bcd,add,-2.5,Très bien\nb,,extend,2 days,\n"
)
SAVED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "Unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "sep line": lambda text: f"sep=;\n{text.replace(',', ';')}".encode(),
    "title": lambda text: f"Student,,\n\n{text}".encode(),
    "empty rows": lambda text: text.replace("\n", "\n,,\n\n").encode(),
    "empty columns": lambda text: "".join(f",{row},,\n" for row in text.splitlines()).encode(),
    "padded": lambda text: text.replace(",", ", ").encode(),
    "short rows": lambda text: text.replace(",\n", "\n").encode(),
    "capitals": lambda text: text.replace(text.split()[0], text.split()[0].upper()).encode(),
    "quoted": lambda text: (
        '"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"'
    ).encode(),
}


def said_in(path):
    decisions = [row.decision for row in read_adjustments(path)]
    return [(each.student, each.value or each.points, each.text) for each in decisions]


@pytest.mark.parametrize("form", SAVED)
def test_files_read_the_same_however_they_were_saved(tmp_path, form):
    (path := tmp_path / "file.csv").write_bytes(SAVED[form](ROSTER))
    assert list(read_roster(path).people.values()) == [
        Person("Givén Famíly", {"id": "1"}),
        Person("Student Œther", {"id": "2"}),
    ]
    path.write_bytes(SAVED[form](ADJUSTMENTS))
    assert said_in(path) == [
        ("a", -2.5, "Très bien"),
        ("b", "2 days", ""),
    ]


@pytest.mark.parametrize("name", ["Ž Ñ", "É", "学生 一", "Студент", "Ångström Øß ıİ", "طالب"])
def test_utf8_is_never_taken_for_another_encoding(tmp_path, name):
    (path := tmp_path / "roster.csv").write_text(f"Name\n{name}\n", "utf-8")
    assert read_roster(path).people == {2: Person(name, {})}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header row"),
        (b"1,2\n3,4\n", "no header row"),
        (b"Username\n", "lists nobody"),
        (b"PK\x03\x04", "Save it as CSV"),
        (b'Username,Name\na,"A\nb,B\n', "line 2.*quotation mark"),
        (b"Username,Name\na,Family, Given\n", "line 2 has more cells"),
        (b"Student ID\n9.00001E+11\n", "line 2: a spreadsheet has rounded"),
        (b"Username\n" + b"a\n" * 50_001, "over 50,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_roster_is_refused_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_roster(path)


def test_numbers_take_either_decimal_mark_unless_that_is_ambiguous():
    cells = ["8,5", "+8.5", "\u22128.5", "'-8.5", "1,000.00", "1.000,00"]
    assert list(map(number, cells)) == [8.5, 8.5, -8.5, -8.5, 1000, 1000]
    for cell in ("1,000", "nan", "1e9", "10%"):
        with pytest.raises(ValueError, match=cell):
            number(cell)


def test_formulas_stay_text_and_numbers_stay_numbers():
    row = ["=1+1", "@x", "\t+A1", "-1+A1", "-2.5", "-", "#1"]
    assert sheet_text([row]) == "'=1+1,'@x,'\t+A1,'-1+A1,-2.5,-,#1\r\n"


def test_mixed_scripts_in_utf8_are_read_as_utf8(tmp_path):
    text = "Username,Full name\ns0,Renée Иван\ns1,Иван Zoë\n"
    (path := tmp_path / "roster.csv").write_text(text, "utf-8")
    assert [p.name for p in read_roster(path).people.values()] == ["Renée Иван", "Иван Zoë"]


def test_adjustments_may_leave_a_column_out_but_not_misspell_it(tmp_path):
    (path := tmp_path / "adjustments.csv").write_text("Student,ACTION,Value\na,id,7\n")
    assert said_in(path) == [("a", "7", "")]
    path.write_text("student,action,value,coment\na,id,7,Hello\n")
    with pytest.raises(InputError, match=r"no column headed comment\. Is coment"):
        read_adjustments(path)
