"""The expert as an arm: what the teacher itself scores."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import attrs
from rapidfuzz import fuzz, process

from il_nlg.core import (
    Baseline,
    Batch,
    Corpus,
    Instance,
    Row,
    Settings,
    States,
    System,
    Training,
    begin,
    finish,
    resolve,
    warn,
)

INSTANCES_AT_ONCE = 512


@attrs.frozen
class ExpertArm(Baseline):
    """The expert's own outputs. It sees the references, which no trained arm does."""

    tables: ClassVar[Sequence[str]] = ("expert", "system", "aligner")

    def outputs(self, corpus: Corpus, split: str) -> Sequence[str]:
        return self.outputs_with(corpus, split, resolve([], corpus.system))

    def outputs_with(self, corpus: Corpus, split: str, settings: Settings) -> Sequence[str]:
        # The system learns from the scored rows, so that it has an action for all that they hold.
        rows, system = corpus.splits[split], settings.build("system")
        system.meet(settings.build("learner"), corpus.descriptions)
        learned = system.learn(rows, settings.build("aligner"), 0)
        instances = [instance for instance in learned if not instance.textless]
        expert = Training(system, instances, settings, 0).expert
        finished: dict[str, dict[str, States]] = {}
        for first in range(0, len(instances), INSTANCES_AT_ONCE):
            some = instances[first : first + INSTANCES_AT_ONCE]
            finish(system, states := begin(system, Batch(some)), expert)
            for n, instance in enumerate(some):
                wanted = system.show(system.references(instance)[0])
                finished.setdefault(_start_of(system, instance), {})[wanted] = states[n : n + 1]
        texts = [_output(system, row, finished) for row in rows]
        if missing := texts.count(None):
            warn(
                f"{corpus.name}: the expert can't follow {missing} of {len(rows)} {split} rows, "
                "so their references stand in for its outputs"
            )
        pairs = zip(texts, rows, strict=True)
        return [system.show(row.reference) if text is None else text for text, row in pairs]


def _start_of(system: System, instance: Instance) -> str:
    """How the system would start the instance's input if it were new."""
    fresh = instance if instance.source is None else system.instance_for(instance.source)
    return repr(fresh.input)


def _output(system: System, row: Row, finished: Mapping[str, Mapping[str, States]]) -> str | None:
    """`finished` has the expert's last states, by their instance's input and reference.

    A system may divide, reword and merge rows, so a row's own instances are found by likeness.
    """
    outputs = []
    for part in system.divide(row.input):
        if not (alike := finished.get(repr(system.instance_for(part).input))):
            return None
        nearest = process.extract(
            system.show(row.reference), list(alike), scorer=fuzz.ratio, limit=1
        )
        outputs.append(system.written([part], alike[nearest[0][0]]))
    return system.assemble(row.input, outputs)[0].text
