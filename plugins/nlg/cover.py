"""Greedy set cover: a few candidates that between them account for most of the rows."""

from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any, TypeVar

Candidate = TypeVar("Candidate")
Row = TypeVar("Row")


def greedy_cover(
    rows_of: Mapping[Candidate, Set[Row]], merit: Callable[[Candidate, int], Any]
) -> Iterator[tuple[Candidate, Set[Row]]]:
    """Yield the best candidate with the rows that it newly covers, and so on for the rows left.

    `merit` gets a candidate and the number of rows that it would newly cover. It gives a number or
    a tuple to maximise, or None to pass the candidate over. Ties go to the first. It is asked
    afresh after each yield, so it may depend on what the caller has taken so far.
    """
    left = {candidate: rows for candidate, rows in rows_of.items() if rows}
    while True:
        rated = {candidate: merit(candidate, len(rows)) for candidate, rows in left.items()}
        eligible = [candidate for candidate in rated if rated[candidate] is not None]
        if not eligible:
            return
        best = max(eligible, key=rated.__getitem__)
        covered = left[best]
        yield best, covered
        left = {candidate: rest for candidate, rows in left.items() if (rest := rows - covered)}
