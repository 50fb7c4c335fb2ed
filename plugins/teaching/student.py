"""Trains the student on the user's rows and the answers so far."""

import contextlib
import logging
import threading
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from il_nlg.core import (
    Corpus,
    InputError,
    Layer,
    Model,
    Progress,
    Row,
    StopTraining,
    prepare,
    resolve,
    run_epochs,
    warn,
)
from il_nlg.plugins.nlg import AnyMR, parts_of
from il_nlg.plugins.teaching.approved_rows import ApprovedRows, approve, configure_with, listed

QUICKLY = Layer({"epochs": 0, "split.valid_share": 0.0}, "teach")
"""Proposals only need the clone."""


class Answered(NamedTuple):
    approved: ApprovedRows
    drafts: Sequence[Row]
    """A model's answers."""


class Trained(NamedTuple):
    model: Model | None
    """None if there is no row to train on."""
    rejected: list[Row]
    """The drafts that the checker doubts."""


@attrs.frozen
class Recipe:
    corpus: Corpus
    """Not yet split. It may have no rows."""
    layers: Sequence[Layer]
    seed: int
    jobs: int

    def people_rows(self, approved: ApprovedRows) -> list[Row]:
        others = [row for row in self.corpus.splits["train"] if row.input not in approved]
        return [*others, *listed(approved)]

    def train(self, answered: Answered, progress: Progress | None) -> Trained:
        rejected = self._doubted(answered)
        passed = [row for row in answered.drafts if row not in rejected]
        if not (passed or self.people_rows(answered.approved)):
            return Trained(None, list(rejected))
        rows = [*self.corpus.splits["train"], *passed]
        corpus = attrs.evolve(self.corpus, splits={**self.corpus.splits, "train": rows})
        fold, settings = configure_with(corpus, answered.approved, self.layers)
        groundwork = prepare(fold, settings, self.seed, self.jobs, progress)
        checkpoints = run_epochs(groundwork, fold, settings, self.seed, self.jobs, progress)
        model = deque(checkpoints, 1)[0].model
        approve(model, answered.approved)
        return Trained(model, list(rejected))

    def _doubted(self, answered: Answered) -> dict[Row, None]:
        """A checker that has learned from drafts takes their common faults for normal.

        So it does that only for drafts with an act or attribute that people's rows lack.
        """
        people = self.people_rows(answered.approved)
        known = {name for row in people for name in _names(row.input)}
        familiar = [row for row in answered.drafts if _names(row.input) <= known]
        novel = [row for row in answered.drafts if not _names(row.input) <= known]
        doubted = [*self._check(familiar, people), *self._check(novel, [*people, *novel])]
        return dict.fromkeys(doubted)

    def _check(self, drafts: Sequence[Row], learn_from: Sequence[Row]) -> list[Row]:
        checker = resolve(self.layers, self.corpus.system).build("checker")
        if not (drafts and checker):
            return []
        checker.learn(learn_from, self.corpus.descriptions, self.seed)
        return [row for row in drafts if checker.faults(row.input, row.reference)]


def _names(mr: AnyMR) -> set[Hashable]:
    parts = parts_of(mr)
    attributes = {item.attribute for part in parts for item in part.items}
    return {*(("act", part.act) for part in parts), *attributes}


def said_by(model: Model | None, mrs: Sequence[AnyMR]) -> list[str]:
    """An empty text for an MR that the model refuses."""
    if not model:
        return [""] * len(mrs)
    known = []
    for mr in dict.fromkeys(mrs):
        with contextlib.suppress(InputError):
            known.append(model.read(mr))
    texts = dict(zip(known, model.predict(known), strict=True))
    return [texts.get(mr, "") for mr in mrs]


class Student:
    """The model that proposes texts. It retrains in a thread, so that nobody need wait."""

    def __init__(self, recipe: Recipe) -> None:
        self.model: Model | None = None
        self._recipe = attrs.evolve(recipe, layers=[*recipe.layers, QUICKLY], jobs=1)
        self._lock = threading.Lock()
        self._due: Answered | None = None
        self._thread: threading.Thread | None = None
        self._stopping = False

    @property
    def is_learning(self) -> bool:
        return self._thread is not None

    def retrain(self, answered: Answered) -> None:
        """Returns at once. Of the calls made during one training, only the last counts."""
        with self._lock:
            self._due = answered
            if not self._thread:
                self._thread = threading.Thread(target=self._keep_up, daemon=True)
                self._thread.start()

    def wait(self) -> None:
        if thread := self._thread:
            thread.join()

    def stop(self) -> None:
        self._stopping = True
        self.wait()

    def _keep_up(self) -> None:
        while answered := self._take_due():
            try:
                with _without_warnings():
                    model = self._recipe.train(answered, self._stop_if_told).model
                    # The first text loads the kernels, which a person should not wait for.
                    said_by(model, [row.input for row in listed(answered.approved)[:1]])
                self.model = model
            except StopTraining:
                pass
            except Exception as error:  # Answering can go on, and the last training will raise.
                warn(f"the student could not be retrained: {error}")

    def _take_due(self) -> Answered | None:
        with self._lock:
            due, self._due = None if self._stopping else self._due, None
            if not due:
                self._thread = None
            return due

    def _stop_if_told(self, *_: Any) -> None:
        if self._stopping:
            raise StopTraining


@contextlib.contextmanager
def _without_warnings() -> Iterator[None]:
    """Those of this thread only. The last training gives them, once."""
    logger, thread = logging.getLogger("il_nlg"), threading.get_ident()

    def is_of_another_thread(record: logging.LogRecord) -> bool:
        return record.thread != thread

    logger.addFilter(is_of_another_thread)
    try:
        yield
    finally:
        logger.removeFilter(is_of_another_thread)
