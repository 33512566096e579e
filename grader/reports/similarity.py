"""Finds pairs of submissions that share unusual code. They are leads for a person, not proof.

The `similarity` command calls this on the host. It reads students' code and never runs it.
"""

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from copydetect.utils import filter_code, hashed_kgrams

from grader.reports.pages import ENVIRONMENT

RUN = 25  # characters in a fingerprint, once comments and spaces are gone and each name is one
MIN_SHARED = 60  # fingerprints: about four lines
MIN_SHARE = 0.5
MAX_PAIRS = 50
MAX_COMPARED = 40_000  # characters of one submission


@dataclass(frozen=True)
class Side:
    student: str
    text: str
    lines: frozenset[int]  # those that are shared


@dataclass(frozen=True)
class Pair:
    share: float  # of the unusual code of whichever has less
    sides: tuple[Side, Side]


def most_holders(students: int) -> int:
    """Code that more students than this have is the class's, from the slides or the pseudo-code."""
    return min(max(3, students // 5), 20)


def similar_pairs(
    texts: Mapping[str, str], given: Iterable[str], teams: Mapping[str, str], lexer: str = "python"
) -> list[Pair]:
    """The closest pairs first. `given` is what everyone was handed; a team is not compared."""
    ignored = {each for text in given for each in _fingerprints(text, lexer)}
    copies: dict[frozenset[int], list[str]] = defaultdict(list)
    for student, text in texts.items():
        copies[frozenset(_fingerprints(text, lexer)) - ignored].append(student)
    holders: dict[int, list[str]] = defaultdict(list)
    counted_as = dict(teams)
    for fingerprints, students in copies.items():
        for each in fingerprints:
            holders[each] += students
        if 2 * len(students) < len(texts):  # passing a file on does not make its code common
            counted_as |= dict.fromkeys(students, teams[students[0]])
    unusual: dict[str, list[int]] = defaultdict(list)
    for each, students in holders.items():
        if len({counted_as[student] for student in students}) <= most_holders(len(texts)):
            for student in students:
                unusual[student].append(each)
    # Of many copies, each is paired with the first alone, so that they crowd out no other lead.
    first_copy = {s: min(group) for group in copies.values() if len(group) > 4 for s in group}

    def scored() -> Iterator[tuple[float, int, str, str]]:
        for one, own in unusual.items():
            for other, count in Counter(s for each in own for s in holders[each]).items():
                share = count / min(len(own), len(unusual[other]))
                if first_copy.get(one, one) != one or first_copy.get(other, other) not in (
                    one,
                    other,
                ):
                    continue
                if one < other and teams[one] != teams[other] and count >= MIN_SHARED:
                    yield -share, -count, one, other

    pairs = []
    for share, _, *both in heapq.nsmallest(MAX_PAIRS, scored()):
        if -share >= MIN_SHARE:
            shared = set(unusual[both[0]]).intersection(unusual[both[1]])
            one, other = (Side(s, texts[s], _lines(texts[s], shared, lexer)) for s in both)
            pairs.append(Pair(-share, (one, other)))
    return pairs


def clusters_of(pairs: Sequence[Pair]) -> list[list[str]]:
    """Each set of three or more students whom the pairs link, the largest first."""
    clusters: list[set[str]] = []
    for pair in pairs:
        students = {side.student for side in pair.sides}
        linked = [cluster for cluster in clusters if cluster & students]
        clusters = [cluster for cluster in clusters if not cluster & students]
        clusters.append(students.union(*linked))
    return sorted((sorted(each) for each in clusters if len(each) > 2), key=len, reverse=True)


def similarity_page(title: str, students: int, pairs: Sequence[Pair], file: str) -> str:
    """The name of the assignment's `file` chooses how the code is highlighted."""
    template = ENVIRONMENT.get_template("similarity.html.j2")
    return template.render(
        title=title,
        students=students,
        pairs=pairs,
        clusters=clusters_of(pairs),
        file=file,
        most=most_holders(students),
        limit=MAX_PAIRS,
    )


def _fingerprints(text: str, lexer: str) -> list[int]:
    bare, _ = filter_code(text[:MAX_COMPARED], "", lexer)
    return list(hashed_kgrams(bare, RUN).tolist())


def _lines(text: str, shared: set[int], lexer: str) -> frozenset[int]:
    bare, offsets = filter_code(text[:MAX_COMPARED], "", lexer)
    covered = {
        place
        for start, each in enumerate(hashed_kgrams(bare, RUN).tolist())
        if each in shared
        for place in range(start, start + RUN)
    }
    # The lexer drops blank lines at the top. Each offset counts what was left out before it.
    dropped = len(text) - len(text.lstrip("\n"))
    places, gaps = offsets.T.tolist()
    ends = [place for place, character in enumerate(text) if character == "\n"]
    found = (p + dropped + gaps[min(bisect_left(places, p), len(gaps) - 1)] for p in covered)
    return frozenset(bisect_left(ends, place) + 1 for place in found)
