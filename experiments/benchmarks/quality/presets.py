"""The presets' scores and faulty sentences, alone and then reranked by the detector."""

from collections.abc import Iterator, Sequence

from il_nlg.core import get_registry
from il_nlg.experiments.benchmarks.quality import reading
from il_nlg.experiments.benchmarks.quality.generators import (
    GENERATORS,
    WITH_DETECTOR,
    opened,
    scores_of,
)


def measure() -> Iterator[Sequence[str]]:
    yield "Corpus", "Preset", "BLEU", "ERR", "Faulty of 100", "CPU seconds"
    retrieval = get_registry().find("baseline", "retrieval").load()()
    for corpus in dict.fromkeys(one.corpus for one in GENERATORS):
        yield corpus, "retrieval", *_cells(corpus, retrieval.outputs(*opened(corpus))), ""
        for one in (one for one in GENERATORS if one.corpus == corpus):
            outputs, seconds = [one.texts()], [one.seconds]
            if corpus in WITH_DETECTOR:
                outputs.append(one.reranked_texts())
                if one.preset == "best":
                    seconds.append(one._replace(checker="detector").seconds)
            name = f"`{one.preset}`" + (f", seed {one.seed}" if one.seed else "")
            yield "", name, *_cells(corpus, *outputs), "→".join(map(str, seconds))


def _cells(corpus: str, *outputs: Sequence[str]) -> list[str]:
    scores = [scores_of(corpus, texts) for texts in outputs]
    return [
        "→".join(f"{one['bleu']:.1f}" for one in scores),
        "→".join(f"{one['err']:.1f}" for one in scores),
        "→".join(reading.faulty(corpus, texts) for texts in outputs),
    ]
