"""The claims of the paper's section 4.2, on sf-hotel: the BLEU of one arm less another's."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from il_nlg.experiments.benchmarks.findings.sweeps import summary_of
from il_nlg.experiments.runner.report.statistics import difference
from il_nlg.experiments.runner.store.summary import Entry


class Claim(NamedTuple):
    says: str
    published: str
    experiment: str
    arms: str
    """The best on validation of the arms whose names hold this."""
    rivals: str


CLAIMS = [
    Claim("Sequence correction helps", "+1.56", "ablation_correction", "=0", "=off"),
    Claim("Decay beats a fixed probability", "+0.89", "ablation_decay", "decay", "fixed"),
    Claim("The loss hardly matters: BLEU", "within 0.12", "ablation_loss", "bleu", "harmonic"),
    Claim("... ROUGE", "within 0.12", "ablation_loss", "rouge", "harmonic"),
    Claim("Random alignments are worse", "−25.84", "ablation_alignment", "random", "naive"),
]
# sf-hotel has no gold alignments, and the paper's loss compares with a row's own reference.
GRIDS: dict[str, dict[str, Any]] = {
    "ablation_alignment": {"grid.aligner.name": ["naive", "random"]},
    "ablation_loss": {"grid.loss.references": ["own"]},
    "ablation_correction": {"grid.strategy.correction": ["off", 0]},
}


def measure() -> Iterator[Sequence[str]]:
    yield "Claim", "The paper †", "Validation", "Test, with its 95% interval"
    for claim in CLAIMS:
        grid = GRIDS.get(claim.experiment)
        entries = summary_of(claim.experiment, "sf-hotel", settings=grid).entries
        arm, rival = _best(entries, claim.arms), _best(entries, claim.rivals)
        valid = arm.valid["bleu"] - rival.valid["bleu"]
        test = difference(arm.headline, rival.headline)
        yield claim.says, claim.published, f"{valid:+.2f}", f"{test.value:+.2f} ± {test.margin:.2f}"


def _best(entries: Sequence[Entry], part_of_name: str) -> Entry:
    named = (entry for entry in entries if part_of_name in entry.arm)
    return max(named, key=lambda entry: entry.valid["bleu"])
