"""The rows that a person vouches for, and their place in a corpus."""

import contextlib
import itertools
from collections.abc import Sequence
from pathlib import Path

import attrs

from il_nlg.core import (
    Corpus,
    InputError,
    Layer,
    Model,
    Row,
    Settings,
    configure,
    open_corpus,
    resolve,
    warn,
)
from il_nlg.plugins.formats.tables import SUFFIXES, NoHeaderError, read_table
from il_nlg.plugins.nlg import AnyMR, MrSystem
from il_nlg.plugins.teaching.answers import STATUS_COLUMN, Status, status_of
from il_nlg.plugins.teaching.table_files import pair_columns

ApprovedRows = dict[AnyMR, list[Row]]
"""The rows of each MR that a person has ruled on; none if its wording was withdrawn."""


def read_approved(
    tables: Sequence[str | Path], data: object, layers: Sequence[Layer]
) -> ApprovedRows:
    """A later table overrules an earlier one. The options under `corpus` are those of `data`."""
    approved: ApprovedRows = {}
    for table in tables:
        is_data = isinstance(data, str | Path) and Path(data).resolve() == Path(table).resolve()
        corpus = open_corpus(table, layers if is_data else ())
        if not all(isinstance(row.input, AnyMR) for row in corpus.splits["train"]):
            raise InputError(f"--approved {table}: expected MRs and texts")
        if len(corpus.splits) > 1:
            warn(f"--approved {table}: it has splits of its own, and only train is approved")
        encoding = next(
            (one.values["corpus.encoding"] for one in layers if "corpus.encoding" in one.values),
            "utf-8",
        )
        statuses, own = _statuses(Path(table), encoding if is_data else "utf-8"), ApprovedRows()
        for row in corpus.splits["train"]:
            status = statuses.get(row.origin, Status.APPROVED)
            if status is Status.APPROVED:
                own.setdefault(row.input, []).append(row)
            elif status is Status.WITHDRAWN:
                own[row.input] = []
        approved = overruled(approved, own)
    return approved


def _statuses(path: Path, encoding: str) -> dict[str, Status]:
    """By the place of each row, if this is a table of answers. Elsewhere the name is no mark."""

    def is_header(names: Sequence[str]) -> bool:
        return STATUS_COLUMN in names and bool(pair_columns(names))

    if path.is_file() and path.suffix.lower() in SUFFIXES:
        with contextlib.suppress(NoHeaderError):
            records = read_table(path, is_header, encoding=encoding)
            return {record.place: status_of(record) for record in records}
    return {}


def overruled(earlier: ApprovedRows, later: ApprovedRows) -> ApprovedRows:
    """Both, oldest first."""
    return {**{mr: rows for mr, rows in earlier.items() if mr not in later}, **later}


def listed(approved: ApprovedRows) -> list[Row]:
    return list(itertools.chain.from_iterable(approved.values()))


def configure_with(
    corpus: Corpus, approved: ApprovedRows, layers: Sequence[Layer]
) -> tuple[Corpus, Settings]:
    """The first fold, and its settings. Approved rows all train, in place of their MRs' others."""
    if not approved:
        folds, settings = configure(corpus, layers)
        return folds[0], settings
    if not all(isinstance(row.input, AnyMR) for row in corpus.splits["train"]):
        raise InputError(f"{corpus.name}: only texts for MRs can have approved wording")
    others = [row for row in corpus.splits["train"] if row.input not in approved]
    fold = _with_train(corpus, others)
    if others:
        fold, settings = configure_with(fold, {}, layers)
    else:
        settings = resolve(layers, corpus.system)
    # Cross-validation pools all splits, and so may bring an overruled row back.
    kept = [row for row in fold.splits["train"] if row.input not in approved]
    return _with_train(fold, [*kept, *listed(approved)]), settings


def approve(model: Model, approved: ApprovedRows) -> None:
    if not (rows := listed(approved)):
        return
    if not isinstance(model.system, MrSystem):
        raise InputError("only a system that puts MRs into words can have approved wording")
    model.system.approve([(row.input, row.reference) for row in rows])


def _with_train(corpus: Corpus, rows: Sequence[Row]) -> Corpus:
    return attrs.evolve(corpus, splits={**corpus.splits, "train": rows})
