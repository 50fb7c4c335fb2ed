"""Training and evaluating in one call each."""

from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from il_nlg.core.data import Corpus
from il_nlg.core.errors import warn
from il_nlg.core.layers import Layer
from il_nlg.core.loop import prepare, run_epochs
from il_nlg.core.model import Model
from il_nlg.core.parts import Progress
from il_nlg.core.resolving import open_corpus, resolve
from il_nlg.core.scoring import score
from il_nlg.core.settings import Settings
from il_nlg.core.threads import usable_cores

Data = str | Path | Corpus
Overrides = Mapping[str, Any] | Layer | Sequence[Layer] | None


def configure(data: Data, settings: Overrides = None) -> tuple[Sequence[Corpus], Settings]:
    """The corpus, split into its folds, and the complete settings for it."""
    return _configure(data, _layers(settings), warns=True)


def _layers(settings: Overrides) -> list[Layer]:
    if isinstance(settings, Sequence):
        return list(settings)
    return [settings if isinstance(settings, Layer) else Layer(settings or {})]


def _configure(data: Data, layers: list[Layer], warns: bool) -> tuple[Sequence[Corpus], Settings]:
    corpus = data if isinstance(data, Corpus) else open_corpus(data, layers)
    resolved = resolve(layers, corpus.system, warns=warns)
    return resolved.build("split").apply(corpus), resolved


def train(
    data: Data,
    settings: Overrides = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train on a corpus name, file or folder; on the first fold if it has several.

    `settings` has the keys of an experiment file, nested or dotted. `jobs` defaults to all cores.
    """
    folds, resolved = configure(data, settings)
    jobs = jobs or usable_cores()
    groundwork = prepare(folds[0], resolved, seed, jobs, progress)
    (final,) = deque(run_epochs(groundwork, folds[0], resolved, seed, jobs, progress), 1)
    if final.note:
        warn(final.note)
    return final.model


def evaluate(
    data: Data,
    outputs: Model | Sequence[str],
    settings: Overrides = None,
    *,
    split: str = "test",
    subset: str = "full",
) -> dict[str, float]:
    """Score a model, or one output for each row of the split.

    A model brings its own system and split, so that it is not scored on rows that it trained on.
    """
    layers = _layers(settings)
    if isinstance(outputs, Model):
        layers.insert(0, _as_trained(outputs, layers))
    folds, resolved = _configure(data, layers, warns=False)
    if isinstance(outputs, Model):
        outputs = outputs.predict([row.input for row in folds[0].splits.get(split, ())])
    return score(folds[0], split, outputs, resolved).totals(subset)


def _as_trained(model: Model, layers: Sequence[Layer]) -> Layer:
    """The model's system and split, but for one that the layers replace with another."""
    named = {key: value for layer in layers for key, value in layer.values.items()}
    tables = {kind: model.settings[kind] for kind in ("system", "split") if kind in model.settings}
    kept = {k: one for k, one in tables.items() if named.get(f"{k}.name") in (None, one["name"])}
    return Layer(kept, "the model")
