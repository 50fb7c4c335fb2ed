"""How often each aligner gives a word to the slot that BAGEL's gold alignment gives it to."""

from collections.abc import Iterator, Sequence

from il_nlg.core import configure, open_corpus
from il_nlg.plugins.nlg import Aligner, Pair


class _Recorder(Aligner):
    def align(self, pairs: Sequence[Pair], seed: int) -> list[list[int]]:
        self.pairs = pairs
        return [[0] * len(pair.words) for pair in pairs]


def measure() -> Iterator[tuple[str, str]]:
    corpus, recorder = open_corpus("bagel"), _Recorder()
    system = configure(corpus, {"preset": "paper"})[1].build("system")
    system.learn(corpus.splits["train"], recorder, 0)
    pairs = [pair for pair in recorder.pairs if pair.gold]
    for name, preset in (("naive", "paper"), ("naive", "best"), ("random", "paper")):
        aligner = configure(corpus, {"preset": preset, "aligner.name": name})[1].build("aligner")
        agreed = [
            label >= 0 and pair.frame.slots[label] == pair.frame.slots[gold]
            for pair, labels in zip(pairs, aligner.align(pairs, 0), strict=True)
            for label, gold in zip(labels, pair.gold or (), strict=False)
            if gold >= 0
        ]
        yield (
            f"{name}, as in {preset}",
            f"{100 * sum(agreed) / len(agreed):.1f}% of {len(agreed):,} labelled words",
        )
