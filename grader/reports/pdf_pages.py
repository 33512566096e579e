"""Draws the pages of a student's PDF as pictures, so that none of it reaches a marker's browser.

PDFium does so in a child process of the host's, with an empty environment and limits on time and
memory. It has no JavaScript. This file is also that process's program.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from io import BytesIO

MAX_PAGES = 500
MAX_CPU_SECONDS = 15
MAX_SECONDS = 120  # by the clock, so that a busy machine does not make a file seem damaged
MAX_MEMORY = 2 << 30
WIDTH = 1500  # pixels
MAX_HEIGHT = 3 * WIDTH


def page_heights(content: bytes) -> list[int]:
    """How high each page's picture is, up to one past MAX_PAGES. Empty if it cannot be read."""
    with suppress(ValueError, TypeError):
        return [int(height) for height in json.loads(_ask(content, 0))]
    return []


def page_picture(content: bytes, number: int) -> bytes:
    """A PNG of the page, counting from 1. Empty if it cannot be drawn."""
    return _ask(content, number)


def _ask(content: bytes, page: int) -> bytes:
    with suppress(subprocess.SubprocessError):
        return subprocess.run(
            [sys.executable, "-P", __file__, str(page)],
            input=content,
            capture_output=True,
            timeout=MAX_SECONDS,
            check=True,
            env={name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ},
        ).stdout
    return b""


def _scale(width: float, height: float) -> float:
    return min(WIDTH / width, MAX_HEIGHT / height)


def _answer(content: bytes, number: int) -> bytes:
    import pypdfium2

    document = pypdfium2.PdfDocument(content)
    document.init_forms()  # so that answers typed into a form are drawn
    if not number:
        sizes = map(document.get_page_size, range(min(len(document), MAX_PAGES + 1)))
        return json.dumps([round(WIDTH * height / width) for width, height in sizes]).encode()
    page, picture = document[number - 1], BytesIO()
    page.render(_scale(*page.get_size())).to_pil().save(picture, "PNG", compress_level=1)
    return picture.getvalue()


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))
    sys.stdout.buffer.write(_answer(sys.stdin.buffer.read(), int(sys.argv[1])))
