"""What a run leaves behind."""

from typing import Any

import attrs

from il_nlg.core import Array


@attrs.frozen
class Epoch:
    """One policy of a run, and the work that it took."""

    name: str
    seconds: float = 0.0
    """By the clock, so a busy machine stretches them."""
    cpu_seconds: float = 0.0
    rollouts: int = 0
    expert_calls: int = 0
    train_loss: float | None = None
    scores: dict[str, float] = attrs.field(factory=dict)
    """By `split/subset/metric`, for this fold alone."""
    note: str = ""
    """What the user should know of the policy, such as that it is the clone."""


@attrs.frozen
class RunRecord:
    """The content of `run.json`."""

    settings: dict[str, Any]
    seed: int | None
    fold: int
    corpus: str
    data_checksum: str
    code: dict[str, str]
    versions: dict[str, str]
    threads: int
    signatures: dict[str, str]
    samples: dict[str, str]
    """By `split/subset`: a checksum of the rows that it scores."""
    epochs: list[Epoch]
    best: str
    """The epoch that validates best."""
    faults: dict[str, dict[int, list[str]]]
    """For each outputs file, what the metrics find wrong with which row."""
    doubts: dict[str, dict[int, list[str]]]
    """For each outputs file, what the model itself doubts in which row."""

    def epoch(self, name: str) -> Epoch:
        """An epoch by its name, or `best`."""
        wanted = self.best if name == "best" else name
        return next(epoch for epoch in self.epochs if epoch.name == wanted)


@attrs.frozen(eq=False)
class RunResult:
    record: RunRecord
    sums: dict[str, Array]
    """By `split/subset/metric`: the metric's statistics, summed for each epoch and group of rows.
    By `split/subset`: the number of rows in each group."""
    outputs: dict[str, list[str]]
    """Of the final policy under `valid` and `test`, and of the best under `test.best` and so on."""
