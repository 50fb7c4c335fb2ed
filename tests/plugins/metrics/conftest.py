import pytest

from il_nlg.core import Corpus, Row, get_registry
from il_nlg.plugins.metrics.err.rate import Err
from il_nlg.plugins.nlg import parse_mr
from il_nlg.plugins.nlg.protocol.subsets import subsets


@pytest.fixture(scope="session")
def corpus_of():
    """A corpus with these pairs of MR and text as its test split."""

    def make(pairs, protocol=None, train=()):
        splits = {
            name: [Row(parse_mr(mr), text) for mr, text in rows]
            for name, rows in (("train", train), ("test", pairs))
        }
        return Corpus("tiny", "generation", splits, protocol=protocol)

    return make


@pytest.fixture(scope="session")
def measure():
    def total(name, corpus, outputs, split="test"):
        metric = get_registry().find("metric", name).load()()
        rows = subsets(corpus, split)["full"]
        return metric.total(metric.statistics(corpus, split, outputs)[rows].sum(0))

    return total


@pytest.fixture(scope="session")
def faults(corpus_of):
    """What ERR says of one output, in a corpus of its MR and the training pairs."""

    def find(mr, output, reference=None, protocol=None, train=()):
        corpus = corpus_of([(mr, reference or output)], protocol, train)
        return Err().faults(corpus, "test", [output])[0]

    return find
