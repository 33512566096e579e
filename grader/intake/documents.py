"""The files that a marker reads, such as a write-up. Nothing in them is ever run.

`gradebook/attempts.py` calls `documents_in` on the host, for each attempt.
"""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Annotated

from pydantic import Field

from grader.marking.handed_in.contents import SubmittedFile

MAX_DOCUMENTS = 30


@dataclass(frozen=True)
class Document:
    path: str
    hash: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    content: Annotated[bytes, Field(exclude=True)] = field(default=b"", repr=False)


def document(file: SubmittedFile) -> Document:
    assert file.content is not None
    return Document(file.path, sha256(file.content).hexdigest()[:32], file.content)
