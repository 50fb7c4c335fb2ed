"""A trained model: how it puts inputs into words, and how it is saved and loaded."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from il_nlg.core import model_file
from il_nlg.core.blame import blaming_plugins, label
from il_nlg.core.checker import Checker
from il_nlg.core.errors import InputError, PluginError
from il_nlg.core.model_file import StoredModel
from il_nlg.core.parts import Decoder, Learner, declared
from il_nlg.core.policies import Average, Mixture, Policy, Scorer
from il_nlg.core.registry import get_registry
from il_nlg.core.system import Output, Saved, System
from il_nlg.core.threads import in_threads

INPUTS_AT_ONCE = 256


class Result(NamedTuple):
    """What a model says for one input."""

    text: str | None
    """None if there is an error."""
    doubts: tuple[str, ...] = ()
    approved: bool = False
    error: str = ""


@attrs.frozen(eq=False)
class Model:
    """A system, a policy, a decoder and a checker. It may be called from several threads."""

    system: System
    policy: Policy
    settings: Mapping[str, Any]
    notice: str = ""
    """The training corpus's notice, for instance that it is synthetic."""
    decoder: Decoder | None = attrs.Factory(lambda self: self.system.bound_decoder, takes_self=True)
    """Without one, the system's `decode` serves."""
    checker: Checker | None = attrs.Factory(
        lambda self: self.system.checker if "checker" in self.settings else None, takes_self=True
    )

    @property
    def reranks(self) -> bool:
        """Whether its checker may change a text, and not only doubt it."""
        return bool(self.decoder and self.checker and self.checker.reranks)

    def generate(self, inputs: Iterable[Any]) -> list[str]:
        """The output for each input, which may be a line of text. Raises InputError."""
        _refuse_a_single_text(inputs)
        return self.predict([self.read(input) for input in inputs])

    def say(self, inputs: Iterable[Any]) -> list[Result]:
        """Like `generate`, with doubts and approval. A bad input gets an error of its own."""
        _refuse_a_single_text(inputs)
        results, parsed = dict[int, Result](), dict[int, Any]()
        for number, input in enumerate(inputs):
            try:
                parsed[number] = self.read(input)
            except InputError as error:
                results[number] = Result(None, error=str(error))
        for number, (best, *_) in zip(parsed, self.write([*parsed.values()]), strict=True):
            approved = best.text == self.system.approved_text(parsed[number])
            results[number] = Result(best.text, best.doubts, approved)
        return [results[number] for number in sorted(results)]

    @blaming_plugins()
    def read(self, input: Any) -> Any:
        """Parse an input if it is text or JSON data, and check that the model can handle it."""
        if self.system.parses_text and isinstance(input, Mapping | list):
            input = _as_json(input)
        parsed = self.system.parse(input) if isinstance(input, str) else input
        self.system.check(parsed)
        return parsed

    def predict(self, inputs: Sequence[Any], jobs: int = 1) -> list[str]:
        """The best that the model can do for each parsed input, even one that `read` refuses."""
        model = self if self.reranks else attrs.evolve(self, checker=None)
        return [outputs[0].text for outputs in model._written(inputs, 1, jobs)]

    def write(self, inputs: Sequence[Any], count: int = 1, jobs: int = 1) -> list[list[Output]]:
        """Like `predict`, but up to `count` outputs for each, with their scores and doubts."""
        return list(self._written(inputs, count, jobs))

    def _written(self, inputs: Sequence[Any], count: int, jobs: int) -> Iterator[list[Output]]:
        @blaming_plugins()
        def work(batch: Sequence[Any]) -> list[list[Output]]:
            found = self._decoded(batch, count)
            if self.checker:
                self._judge(self.checker, batch, found)
            return [outputs[:count] for outputs in found]

        _refuse_a_single_text(inputs)
        if self.system.parses_text:
            inputs = [self.system.parse(one) if isinstance(one, str) else one for one in inputs]
        batches = (inputs[i : i + INPUTS_AT_ONCE] for i in range(0, len(inputs), INPUTS_AT_ONCE))
        return itertools.chain.from_iterable(in_threads(work, batches, jobs))

    def _decoded(self, inputs: Sequence[Any], count: int) -> list[list[Output]]:
        if not self.decoder:
            texts = zip(inputs, self.system.decode(self.policy, inputs), strict=True)
            return [[Output(text, text, 0.0, ())] for _, text in texts]
        divided = [self.system.divide(input) for input in inputs]
        parts = list(itertools.chain.from_iterable(divided))
        found = self.decoder.write(self.system, self.policy, parts, count) if parts else []
        if len(found) != len(parts) or not all(found):
            raise PluginError(f"{label(self.decoder)} must give an output for each input")
        rest, wholes = iter(found), []
        for input, own in zip(inputs, divided, strict=True):
            shares = [next(rest) for _ in own]
            if self.checker and self._is_judged_in_parts(input):
                shares = _doubted(self.checker, own, shares)
            wholes.append(self.system.assemble(input, shares))
        return wholes

    def _is_judged_in_parts(self, input: Any) -> bool:
        """Approved wording gets no doubt, and is never replaced."""
        return bool(self.decoder) and self.system.has_approved_wording(input)

    def _judge(self, checker: Checker, inputs: Sequence[Any], found: list[list[Output]]) -> None:
        """In place: adds the checker's doubts, and puts its choice before a doubted output."""
        whole = [n for n, input in enumerate(inputs) if not self._is_judged_in_parts(input)]
        judged = _doubted(checker, [inputs[n] for n in whole], [found[n] for n in whole])
        for number, outputs in zip(whole, judged, strict=True):
            found[number] = outputs
        if self.reranks and (bad := [n for n in whole if found[n][0].doubts]):
            plain = attrs.evolve(self, checker=None)
            chosen = checker.reranked(plain, [inputs[n] for n in bad], [found[n][0] for n in bad])
            for number, best in zip(bad, chosen, strict=True):
                found[number] = [best, *(one for one in found[number] if one.text != best.text)]

    @blaming_plugins()
    def save(self, path: str | Path) -> None:
        """Write the model file. A failure leaves an existing file untouched."""
        own: dict[str, Any] = {"system": self.system, "decoder": self.decoder}
        own["checker"] = self.checker
        parts = {kind: Saved(*part.save()) for kind, part in own.items() if part is not None}
        needs = {kind: self._provider(kind) for kind in ("learner", *parts)}
        policy = _saved_policy(self.policy, model_file.build("learner", self.settings))
        stored = StoredModel(dict(self.settings), needs, parts, policy, self.notice)
        model_file.write(stored, Path(path))

    def _provider(self, kind: str) -> str:
        return Path(get_registry().find(kind, self.settings[kind]["name"]).distribution).name


def _doubted(
    checker: Checker, inputs: Sequence[Any], outputs: Sequence[list[Output]]
) -> list[list[Output]]:
    both = list(zip(inputs, outputs, strict=True))
    checker.foresee([(input, one.text) for input, own in both for one in own])
    return [[checker.doubted(input, one) for one in own] for input, own in both]


def load(path: str | Path) -> Model:
    """Open a model file. Raises InputError if it is damaged or needs a missing plugin."""
    try:
        return _built(model_file.read(Path(path)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (PluginError, OSError):
        raise
    except Exception as error:  # The file is a stranger's: any fault in reading it is the file's.
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise InputError(f"{path}: truncated, damaged or not a model file ({cause})") from None


def _built(stored: StoredModel) -> Model:
    built = {kind: stored.build(kind) for kind in ("system", "learner", *stored.parts)}
    system, decoder, checker = built["system"], built.get("decoder"), built.get("checker")
    system.load(stored.parts["system"])
    if checker:
        checker.load(stored.parts["checker"])
        system.checker = checker
    if decoder:
        decoder.load(system, stored.parts["decoder"])
        system = system.with_decoder(decoder)
    policy = _loaded_policy(stored.policy, built["learner"], system)
    return Model(system, policy, stored.settings, stored.notice, decoder, checker)


def _as_json(data: Any) -> str:
    """Dates and decimals are written as `str` has them."""
    try:
        return json.dumps(data, default=str)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"the input is not plain data: {error}") from None


def _refuse_a_single_text(inputs: Iterable[Any]) -> None:
    if isinstance(inputs, str | Mapping):
        raise TypeError("a model takes a list of inputs; put a single one in a list")


def _saved_policy(policy: Policy, learner: Learner) -> Any:
    if isinstance(policy, Mixture | Average):
        members = [_saved_policy(member, learner) for member in policy.members]
        if isinstance(policy, Average):
            return {"average": members}
        return {"mixture": members, "weights": policy.weights, "per_step": policy.per_step}
    if not isinstance(policy, Scorer):
        raise PluginError(
            f"{policy.origin} can't be saved: a strategy must return learned policies"
        )
    return learner.save(policy)


def _loaded_policy(saved: Any, learner: Learner, system: System) -> Any:
    if isinstance(saved, Saved):
        return declared(learner.load(system, saved), learner, system)
    listed = saved["average" if "average" in saved else "mixture"]
    members = [_loaded_policy(member, learner, system) for member in listed]
    if "mixture" in saved:
        return Mixture(members, saved["weights"], per_step=bool(saved["per_step"]))
    if not members or not all(isinstance(member, Scorer) for member in members):
        raise ValueError("an average needs learned policies")
    return Average(members)
