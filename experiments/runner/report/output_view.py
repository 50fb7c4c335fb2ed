"""The data behind the page's view of outputs."""

from collections.abc import Iterable, Sequence
from typing import Any

from il_nlg.experiments.runner.report.ranking import Leaderboard
from il_nlg.experiments.runner.store.summary import Summary


def output_data(board: Leaderboard, summary: Summary) -> dict[str, Any]:
    """A row is an input, its references, its distinct outputs, and which one each arm gave.

    An output is its text, faults, doubts, and the places of its wrong words.
    """
    rows: dict[tuple[str, ...], tuple[list[Any], list[int | None]]] = {}
    for column, entry in enumerate(board.entries):
        examples = summary.examples[entry.examples]
        wrong_words = entry.wrong_words or [[] for _ in examples]
        for example, shown, wrong in zip(examples, entry.outputs, wrong_words, strict=True):
            key, output = (example.text, *example.references), (*shown, wrong)
            distinct, given = rows.setdefault(key, ([], [None] * len(board.entries)))
            if output not in distinct:
                distinct.append(output)
            given[column] = distinct.index(output)
    totals = [entry.inputs for entry in board.entries if entry.inputs]
    by_word = any(entry.wrong_words for entry in board.entries)
    return {
        "arms": [entry.arm for entry in board.entries],
        "total": max(totals, default=None),
        "byWord": by_word,
        "aligned": by_word or _line_up(rows),
        "rows": [[text, references, *found] for (text, *references), found in rows.items()],
    }


def _line_up(examples: Iterable[Sequence[str]]) -> bool:
    """Whether each input has as many words as its references, and some have several."""
    lengths = [{len(text.split(" ")) for text in texts} for texts in examples]
    return all(len(one) == 1 for one in lengths) and any(one != {1} for one in lengths)
