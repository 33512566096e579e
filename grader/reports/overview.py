"""index.html: what the staff need to know about the whole class.

Grading and the review page call this on the host, whenever the class's marks have changed. It reads
only the rows of the class's results, and its clusters.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

from grader.gradebook.clusters import ListedCluster
from grader.gradebook.outline import Outline, PartOutline
from grader.reports.histogram import BANDS, band_counts
from grader.reports.pages import ENVIRONMENT
from grader.results import ClassResults, StudentRow


class PartSummary(NamedTuple):
    part: PartOutline
    share_with_full_marks: float
    mean: float
    failing: list[tuple[str, int]]  # each case that someone fails, and how many do, the most first


def index_page(
    outline: Outline, results: ClassResults, clusters: Sequence[ListedCluster] = ()
) -> str:
    marked = [row for row in results.rows if row.score is not None]
    scores = [row.score or 0.0 for row in marked]
    full = sum(results.parts.values())
    diagnoses: Counter[str] = Counter()
    for row in results.rows:
        diagnoses.update(row.diagnoses)
    return ENVIRONMENT.get_template("index.html.j2").render(
        results=results,
        full=full,
        scores=scores,
        median=median(scores or [0]),
        mean=fmean(scores or [0]),
        bands=_histogram(scores, full),
        parts=[_summary(part, marked) for part in outline.parts],
        mistakes=outline.mistakes,
        common=diagnoses.most_common(),
        clusters=clusters,
        flagged=[row for row in results.rows if row.status != "graded"],
    )


def _histogram(scores: Sequence[float], full: float) -> list[tuple[float, int]]:
    """The lowest mark of each band, and how many students are in it."""
    counts = band_counts(scores, full)
    return [(full * band / BANDS, count) for band, count in enumerate(counts)]


def _summary(part: PartOutline, rows: Sequence[StudentRow]) -> PartSummary:
    scores = []
    failing: Counter[str] = Counter()
    for row in rows:
        if part.id not in row.unmarked:
            scores.append(row.parts.get(part.id, 0.0))
        failing.update(row.failed.get(part.id, ()))
    if not scores:
        return PartSummary(part, 0.0, 0.0, [])
    share = fmean(score >= round(part.points, 2) for score in scores)
    return PartSummary(part, share, fmean(scores), failing.most_common())
