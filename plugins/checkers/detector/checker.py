"""The checker `detector`: its options, its doubts, and what a model file holds of it."""

import itertools
import math
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import attrs
import numpy as np

from il_nlg.core import Array, Fault, InputError, Model, Output, Row, Saved, option, warn
from il_nlg.plugins.checkers.counts.checker import Counts, logistic
from il_nlg.plugins.checkers.counts.reading import Reading
from il_nlg.plugins.checkers.detector.passages import Passage, passage_of, word_spans
from il_nlg.plugins.checkers.detector.reranking import Reranker
from il_nlg.plugins.checkers.detector.spoiling import Spoiler
from il_nlg.plugins.networks import devices
from il_nlg.plugins.nlg.english import looks_english
from il_nlg.plugins.nlg.mr.types import AnyMR, Triples, parts_of

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall@a150876415327c80daeff35ca6f68f5ed8cf5c24"
MOST_TEXTS = 4000
"""A larger corpus is sampled."""
FEWEST_TEXTS = 10
HELD_OUT, HELD_OUT_SHARE = 250, 0.2
"""The texts that set the threshold: so many, or this share of a small corpus."""
SPOILED_HELD_OUT, FEWEST_CAUGHT = 40, 0.3
"""Training warns if it doubts less than this share of so many spoiled copies of those."""
MOST_PASSES = 6
"""Over a small corpus, with new spoiled copies each time."""
QUOTED = 3
"""A doubt quotes so many words on each side of the one that is most to blame."""
MOST_REMEMBERED = 50_000


@attrs.define(eq=False)
class Detector(Counts):
    """`counts`, and a tuned cross-encoder that finds bad joins. Needs the `neural` extra."""

    model: str = option(DEFAULT_MODEL, "An encoder: a folder, a hub name, or NAME@REVISION")
    false_alarms: float = option(
        0.3, "It may doubt this share of held-out training texts", minimum=0.001, maximum=0.5
    )
    """High, as people word things more freely than a generator does, and make slips too."""
    floor: float = option(
        -1.5, "Log odds up to this get no doubt, whatever that share", minimum=-100, maximum=100
    )
    variants: int = option(
        8, "Replace a doubted output by the best of so many; 1 for never", minimum=1, maximum=100
    )
    pairs: int = option(800, "Right and spoiled texts to tune on", minimum=1, maximum=1_000_000)
    rate: float = option(1.2e-4, "AdamW's largest step", minimum=0, maximum=1)
    precision: Literal["auto", "float32", "bfloat16"] = option(
        "auto", "auto takes bfloat16 where the processor has it"
    )
    device: str = option("auto", devices.DEVICE_HELP)

    _packed: Saved = attrs.field(init=False, repr=False)
    _network: Any = attrs.field(init=False, repr=False)
    _right_scores: Array = attrs.field(init=False, repr=False)
    """Of the held-out training texts, in order."""
    _verdicts: dict[Passage, Any] = attrs.field(init=False, repr=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        devices.check_set_up("the checker 'detector' needs", self.device, "torch", "transformers")

    def learn(self, rows: Sequence[Row], descriptions: Mapping[str, str], seed: int) -> None:
        from il_nlg.plugins.checkers.detector import adopting, tuning

        super().learn(rows, descriptions, seed)
        draw = random.Random(seed)
        passages = self._distinct_passages(draw.sample(list(rows), min(len(rows), MOST_TEXTS)))
        count = min(HELD_OUT, int(HELD_OUT_SHARE * len(passages)))
        held_out, taught = passages[:count], passages[count:]
        spoiler = Spoiler(taught, draw)
        spoiled = ((right, spoiler.spoiled(right)) for right in taught * MOST_PASSES)
        pairs = list(itertools.islice(((right, bad) for right, bad in spoiled if bad), self.pairs))
        if len(passages) < FEWEST_TEXTS or not pairs:
            raise InputError(
                f"checker 'detector' needs {FEWEST_TEXTS} different training texts that have words "
                f"beside their values, and there are {len(passages)}: set checker.name=counts"
            )
        devices.set_threads()
        device = devices.device_for(self.device, strict=True, kind="checker")
        network = adopting.adopt(self.model, device, seed)
        texts = [[word.text for word in one.words if not word.is_value] for one in passages]
        if adopting.knows_only_english(network) and not looks_english(texts):
            warn(
                f"checker.model {self.model!r} is made for English, and these texts seem to be in "
                "another language: name a multilingual encoder, or set checker.name=counts"
            )
        tuning.tune(network, pairs, self.rate, devices.uses_bfloat16(self.precision, device), draw)
        self._unpack(network.pack())
        self._calibrate(held_out, spoiler)

    def _distinct_passages(self, rows: Iterable[Row]) -> list[Passage]:
        """Each text once, so that none is both tuned on and held out."""
        passages = (passage_of(self._reading(row.input, row.reference)) for row in rows)
        return list({one.words: one for one in passages if one.words}.values())

    def _calibrate(self, held_out: Sequence[Passage], spoiler: Spoiler) -> None:
        self._right_scores = np.sort([verdict.score for verdict in self._judged(held_out)])
        if (len(held_out) + 1) * self.false_alarms < 1:
            warn(
                f"the detector could hold out only {len(held_out)} texts, too few to keep its "
                f"false alarms to {self.false_alarms:.1%}"
            )
        spoiled = self._judged([*filter(None, map(spoiler.spoiled, held_out[:SPOILED_HELD_OUT]))])
        caught = sum(verdict.score > self.threshold for verdict in spoiled)
        if caught < FEWEST_CAUGHT * len(spoiled):
            warn(
                f"the detector doubts only {caught} of {len(spoiled)} spoiled texts: it needs more "
                "training rows, or a checker.model that suits their language"
            )

    @property
    def threshold(self) -> float:
        """A new right text scores higher with a chance of at most `false_alarms`.

        Without the floor, a corpus of clean texts would get that share of doubts all the same.
        """
        scores = self._right_scores
        rank = math.ceil((len(scores) + 1) * (1 - self.false_alarms))
        return max(float(scores[min(rank, len(scores)) - 1]), self.floor)

    def foresee(self, pairs: Iterable[tuple[AnyMR, str]]) -> None:
        self._judged([passage_of(self._reading(*pair)) for pair in dict.fromkeys(pairs)])

    def faults(self, input: AnyMR, text: str) -> list[Fault]:
        found, reading = super().faults(input, text), self._reading(input, text)
        [verdict] = self._judged([passage_of(reading)])
        if reading.is_empty or verdict.score <= self.threshold:
            return found
        spans = word_spans(reading)[max(verdict.place - QUOTED, 0) : verdict.place + QUOTED + 1]
        quote = " ".join(reading.text[spans[0].start : spans[-1].stop].split()).lstrip(".,;:?! ")
        return [*found, Fault("broken", f'reads wrongly around "{quote}"')]

    def risk(self, input: AnyMR, text: str) -> float:
        return super().risk(input, text) + logistic(self.score(input, text) - self.threshold)

    def score(self, input: AnyMR, text: str) -> float:
        """The network's log odds that the text is spoiled."""
        return self._judged([passage_of(self._reading(input, text))])[0].score

    @property
    def reranks(self) -> bool:
        return self.variants > 1

    @property
    def guide(self) -> Counts:
        counts = Counts()
        counts._learned = self._learned
        return counts

    def reranked(
        self, model: Model, inputs: Sequence[AnyMR], doubted: Sequence[Output]
    ) -> list[Output]:
        reranker = Reranker(self, self._is_plainly_right, model, self.variants)
        return reranker.reranked(inputs, doubted)

    def _is_plainly_right(self, input: AnyMR, text: str) -> bool:
        """Never of triples: it misses a fluent clause on the wrong subject, and so prefers one."""
        usual = float(np.median(self._right_scores))
        return not isinstance(input, Triples) and self.score(input, text) <= usual

    def _reading(self, input: AnyMR, text: str) -> Reading:
        return self._learned.reader.read(parts_of(input), text)

    def _judged(self, passages: Sequence[Passage]) -> list[Any]:
        known = self._verdicts
        if new := [one for one in dict.fromkeys(passages) if one not in known]:
            if len(known) > MOST_REMEMBERED:
                # A new dict, as other threads may be reading the old one.
                known = self._verdicts = {one: known[one] for one in passages if one in known}
            known.update(zip(new, self._network.verdicts(new), strict=True))
        return [known[one] for one in passages]

    def save(self) -> Saved:
        parts = {"counts": super().save(), "network": self._packed}
        arrays = {
            f"{part}/{name}": array
            for part, saved in parts.items()
            for name, array in saved.arrays.items()
        }
        values = {part: saved.values for part, saved in parts.items()}
        return Saved(values | {"right_scores": self._right_scores.tolist()}, arrays)

    def load(self, saved: Saved) -> None:
        def part(name: str) -> Saved:
            own = (key for key in saved.arrays if key.startswith(f"{name}/"))
            arrays = {key.removeprefix(f"{name}/"): saved.arrays[key] for key in own}
            return Saved(saved.values[name], arrays)

        super().load(part("counts"))
        scores = np.array(saved.values["right_scores"], np.float64)
        if scores.ndim != 1 or not len(scores) or not np.isfinite(scores).all():
            raise ValueError("the detector has no scores to set its threshold by")
        self._right_scores = np.sort(scores)
        devices.set_threads()
        self._unpack(part("network"))

    def _unpack(self, packed: Saved) -> None:
        """It always judges with the stored weights, so that saving changes no verdict."""
        import torch

        from il_nlg.plugins.checkers.detector import network

        device = devices.device_for(self.device)
        dtype = torch.bfloat16 if devices.uses_bfloat16(self.precision, device) else torch.float32
        self._packed, self._verdicts = packed, {}
        self._network = network.unpack(packed, device, dtype)
