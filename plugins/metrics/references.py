"""Pools a split's references, and scores each distinct pair of output and references once."""

import functools
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from il_nlg.core import Corpus
from il_nlg.plugins.metrics.sentences import SentenceMetric
from il_nlg.plugins.metrics.spelling import Spelling
from il_nlg.plugins.nlg import Placeholders, Template, pool_keys, protocol_of

Pool = tuple[str, ...]
"""The tokenised references of one row."""
PoolScorer = Callable[[str], Sequence[float]]
"""Gives the statistics of a tokenised output against one pool."""


class References:
    """The distinct pools of a split, and which of them each row has."""

    def __init__(self, corpus: Corpus, split: str) -> None:
        self.tokenize = functools.lru_cache(2**16)(Spelling.of(corpus).tokenize)
        refilled = protocol_of(corpus).name in ("rnnlg", "delexicalised")
        placeholders = Placeholders.of(corpus) if refilled else Placeholders(lambda _: False)
        templates, wanted = defaultdict(list), []
        for key, row in zip(pool_keys(corpus, split), corpus.splits[split], strict=True):
            values = {slot: self.tokenize(v) for slot, v in placeholders.values(row.input).items()}
            templates[key].append(Template.of(self.tokenize(row.reference), values))
            wanted.append((key, tuple(sorted(values.items()))))
        numbers = {pool: number for number, pool in enumerate(dict.fromkeys(wanted))}
        self.pool_of_row = [numbers[pool] for pool in wanted]
        self.pools: list[Pool] = [
            tuple(template.fill(dict(values)) for template in templates[key])
            for key, values in numbers
        ]
        # Under `exact`, an MR is one segment of the test set however many texts it has.
        exact = protocol_of(corpus).name == "exact"
        self.segments = Counter(numbers.values() if exact else self.pool_of_row)
        """For each pool, how many segments are scored against it."""

    @staticmethod
    def of(corpus: Corpus, split: str) -> "References":
        if ("references", split) not in corpus.cache:
            corpus.cache["references", split] = References(corpus, split)
        return corpus.cache["references", split]


class Overlap(SentenceMetric):
    """A metric that compares an output with its row's references."""

    @abstractmethod
    def prepare(self, references: References) -> list[PoolScorer]:
        """A function for each distinct pool, with all the work done that needs no output."""

    def lines(self, corpus: Corpus, split: str, outputs: Sequence[str]) -> list[Sequence[float]]:
        references = References.of(corpus, split)
        if (key := (type(self), split)) not in corpus.cache:
            corpus.cache[key] = [functools.cache(line) for line in self.prepare(references)]
        lines, pairs = corpus.cache[key], zip(references.pool_of_row, outputs, strict=True)
        return [lines[pool](references.tokenize(text)) for pool, text in pairs]

    def signature(self, corpus: Corpus) -> str:
        return Spelling.of(corpus).signature
