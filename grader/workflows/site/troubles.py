"""A background process has no terminal of its own, so it tells the staff on the site's pages."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from grader.errors import GraderFault, InputError
from grader.model.text import printable
from grader.record.site.overview import Overview

_LOG = logging.getLogger(__name__)


@contextmanager
def noting_trouble(overview: Overview, subject: str) -> Iterator[None]:
    """Any exception is noted and goes no further. The note stays until a later try succeeds."""
    try:
        yield
    except Exception as error:
        is_expected = isinstance(error, InputError | GraderFault | OSError)
        text = printable(str(error) if is_expected else f"The grader failed: {error!r}", 1000)
        if overview.troubles().get(subject) != text:
            _LOG.warning("%s: %s", subject, text, exc_info=not is_expected)
            overview.set_trouble(subject, text)
    else:
        overview.set_trouble(subject, "")
