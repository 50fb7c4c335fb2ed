"""What LOLS adds to its clone under the `best` preset, decoded greedily and by its own decoder."""

from collections.abc import Iterator, Sequence

from il_nlg.experiments.benchmarks.findings.sweeps import summary_of
from il_nlg.experiments.runner.report.statistics import difference

DATA = ("sf-hotel", "dstc8-restaurants", "tv")
DECODERS = {"grid.decoder.name": ["greedy", "faithful"]}


def measure() -> Iterator[Sequence[str]]:
    yield "Corpus", "Decoder", "The clone's BLEU", "After LOLS", "Gain, with its 95% interval"
    for entry in summary_of("best_on_all", *DATA, settings=DECODERS).entries:
        if entry.initial:
            gain = difference(entry.headline, entry.initial)
            scores = f"{entry.initial.mean:.1f}", f"{entry.headline.mean:.1f}"
            decoder = entry.varied["decoder.name"]
            yield entry.corpus, decoder, *scores, f"{gain.value:+.1f} ± {gain.margin:.1f}"
