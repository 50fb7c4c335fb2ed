"""Replaces a doubted output by a variant that the detector finds less faulty."""

from collections.abc import Callable, Sequence

import attrs

from il_nlg.core import Checker, Model, Output, get_registry
from il_nlg.plugins.kit import Beam
from il_nlg.plugins.nlg.mr.types import AnyMR, Triples
from il_nlg.plugins.nlg.mr_system import joined

REWORDED = "reworded after a doubt, and the detector can't vouch for its own choice"


@attrs.frozen
class Reranker:
    checker: Checker
    is_plainly_right: Callable[[AnyMR, str], bool]
    """Whether a variant is so good that no more need be tried."""
    model: Model
    """Without a checker."""
    variants: int

    def reranked(self, inputs: Sequence[AnyMR], doubted: Sequence[Output]) -> list[Output]:
        """A replacement keeps a doubt: the best of several had several chances to slip through."""
        return [
            new._replace(doubts=new.doubts or (f'{REWORDED} (it was "{old.text}")',))
            for old, new in zip(doubted, self._best(inputs, doubted), strict=True)
        ]

    def _best(self, inputs: Sequence[AnyMR], doubted: Sequence[Output]) -> list[Output]:
        """Variants are judged rank by rank, and no more of them than it takes."""
        best, lists = list(doubted), self._variants(inputs)
        for rank in range(max(map(len, lists))):
            tried = {
                number: lists[number][rank]
                for number, (input, one) in enumerate(zip(inputs, best, strict=True))
                if rank < len(lists[number]) and not self._is_settled(input, one)
            }
            judged = self._judged([inputs[number] for number in tried], [*tried.values()])
            for number, rival in zip(tried, judged, strict=True):
                if self._demerit(inputs[number], rival) < self._demerit(
                    inputs[number], best[number]
                ):
                    best[number] = rival
        return best

    def _variants(self, inputs: Sequence[AnyMR]) -> list[list[Output]]:
        model = self.model
        if type(model.decoder) is get_registry().find("decoder", "greedy").load():
            model = attrs.evolve(model, decoder=Beam())
        lists = model.write(inputs, self.variants)
        # A beam's texts of many triples share their faults. Shorter sentences have fewer.
        halved = {n: halves for n, input in enumerate(inputs) if (halves := _halves(input))}
        said = iter(self._said([half for halves in halved.values() for half in halves]))
        for number in halved:
            lists[number] += joined([[next(said)], [next(said)]])
        return lists

    def _said(self, inputs: Sequence[AnyMR]) -> list[Output]:
        """The best output for each, itself replaced if it is doubted."""
        said = self._judged(inputs, [outputs[0] for outputs in self.model.write(inputs)])
        if bad := [number for number, one in enumerate(said) if one.doubts]:
            better = self._best([inputs[n] for n in bad], [said[n] for n in bad])
            for number, output in zip(bad, better, strict=True):
                said[number] = output
        return said

    def _judged(self, inputs: Sequence[AnyMR], outputs: Sequence[Output]) -> list[Output]:
        """Each doubt once, though a half may have had it too."""
        self.checker.foresee(zip(inputs, (one.text for one in outputs), strict=True))
        judged = map(self.checker.doubted, inputs, outputs)
        return [one._replace(doubts=tuple(dict.fromkeys(one.doubts))) for one in judged]

    def _is_settled(self, input: AnyMR, output: Output) -> bool:
        return not output.doubts and self.is_plainly_right(input, output.text)

    def _demerit(self, input: AnyMR, output: Output) -> tuple[bool, float]:
        return bool(output.doubts), self.checker.risk(input, output.text)


def _halves(input: AnyMR) -> tuple[Triples, ...]:
    """The triples of half the subjects and of the others; or the halves of a lone subject's."""
    if not isinstance(input, Triples) or len(input.triples) < 2:
        return ()
    triples = input.triples
    subjects = list(dict.fromkeys(one.subject for one in triples))
    if early := subjects[: len(subjects) // 2]:
        first = tuple(one for one in triples if one.subject in early)
        return Triples(first), Triples(tuple(one for one in triples if one.subject not in early))
    middle = len(triples) // 2
    return Triples(triples[:middle]), Triples(triples[middle:])
