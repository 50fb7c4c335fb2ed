"""How many of the presets' own faulty outputs get a doubt, and how many right ones do.

The outputs are those from before reranking, so the detector has had no say in them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from il_nlg.experiments.benchmarks.quality import reading
from il_nlg.experiments.benchmarks.quality.generators import (
    GENERATORS,
    WITH_DETECTOR,
    Generator,
    detector,
    inputs_of,
)


def measure() -> Iterator[Sequence[str]]:
    yield (
        "Preset",
        "Faulty",
        "Doubted by `counts`",
        "By `detector`",
        "Right",
        "By `counts`",
        "By `detector`",
    )
    tallies = defaultdict[str, Counter[tuple[str, bool]]](Counter)
    for one in GENERATORS:
        if one.corpus in WITH_DETECTOR:
            tallies[one.preset] += tally(one)
    for preset, own in tallies.items():
        cells = [f"`{preset}`{reading.unlabelled(own['unlabelled', False])}"]
        for is_faulty in True, False:
            total = own["all", is_faulty]
            shares = (own[name, is_faulty] / max(total, 1) for name in ("counts", "detector"))
            cells += [str(total), *(f"{share:.0%}" for share in shares)]
        yield cells


def tally(generator: Generator) -> Counter[tuple[str, bool]]:
    """Outputs by who doubts them, and by whether they are faulty."""
    checker, inputs = detector(generator.corpus), inputs_of(generator.corpus)
    verdicts = reading.verdicts(generator.corpus, texts := generator.texts())
    checker.foresee((inputs[row], texts[row]) for row in verdicts)
    found = Counter({("unlabelled", False): reading.READ - len(verdicts)})
    for row, is_faulty in verdicts.items():
        found["all", is_faulty] += 1
        found["counts", is_faulty] += bool(checker.guide.faults(inputs[row], texts[row]))
        found["detector", is_faulty] += bool(checker.faults(inputs[row], texts[row]))
    return found
