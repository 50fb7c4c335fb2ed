"""The default split."""

import attrs

from il_nlg.core import Corpus, option, warn
from il_nlg.plugins.splits.groups import GroupSplit


@attrs.frozen
class Given(GroupSplit):
    """Keep the corpus's own splits or folds, and hold out of train what it lacks."""

    test_share: float = option(
        0.1, "The share of MRs held out to test on, if nothing is split", minimum=0, maximum=0.45
    )
    folds: int = option(
        0,
        "Pool all rows and cross-validate in this many folds; 0 for the corpus's own number",
        minimum=0,
        maximum=100,
    )

    def apply(self, corpus: Corpus) -> list[Corpus]:
        if (folds := self.folds or corpus.folds) > 1:
            rows = [row for split in corpus.splits.values() for row in split]
            return self.cross_validate(corpus, rows, folds)
        if "valid" in corpus.splits:
            return [self.finish(corpus, corpus.splits)]
        unsplit = "test" not in corpus.splits
        shares = {"valid": self.valid_share, "test": self.test_share * unsplit}
        held = self.hold_out(corpus.name, corpus.splits["train"], shares)
        if unsplit and len(held) > 1:
            sizes = ", ".join(f"{len(held.get(name, ()))} {name}" for name in ("train", *shares))
            warn(
                f"{corpus.name} has no splits, so its rows were split by MR with seed {self.seed}: "
                f"{sizes}; change that with split.valid_share and split.test_share"
            )
        return [self.finish(corpus, {**corpus.splits, **held})]
