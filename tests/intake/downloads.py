"""Generated downloads for the sample course's assignment."""

import io
import zipfile
from pathlib import Path

from grader.marking.handed_in.wanted_files import WantedFiles

TEMPLATE = "".join(f"def {f}(n):\n    raise NotImplementedError\n" for f in ("double", "total"))
RIGHT = (
    "def double(number):\n    return 2 * number\n\n\ndef total(numbers):\n    return sum(numbers)\n"
)
FORTY = RIGHT.replace("sum(numbers)", "0")
SIXTY = RIGHT.replace("2 * number", "0")
WANTED = WantedFiles("sums.py", {"sums.py": TEMPLATE}, {"given.py": "LIMIT = 1\n"})


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write(path: Path, files) -> Path:
    """A zip if the path ends in .zip, else a folder. A name that ends in / is an empty folder."""
    if path.suffix == ".zip":
        path.write_bytes(zipped(files))
        return path
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (path / name).mkdir()
        else:
            (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def brightspace(number, time="Mar 4, 2025 926 PM", name=None):
    return f"{40000 + number}-7002 - {name or f'Student {number:02}'} - {time}"
