"""Counts marks into the bars of a histogram, for the pages of a class, a term and the site."""

from collections.abc import Iterable

BANDS = 10


def band_counts(scores: Iterable[float], out_of: float) -> list[int]:
    """How many scores are in each tenth of `out_of`. Full marks and bonuses are in the last."""
    counts = [0] * BANDS
    for score in scores:
        band = int(BANDS * score / (out_of or 1))
        counts[max(0, min(band, BANDS - 1))] += 1
    return counts
