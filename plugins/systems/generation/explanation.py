"""Retraces a sentence step by step, as in the paper's Figures 3 and 4."""

import itertools
from typing import NamedTuple

import numpy as np

from il_nlg.core import (
    Batch,
    InputError,
    Instance,
    Layer,
    Model,
    Output,
    Row,
    Settings,
    States,
    Training,
    advance,
    begin,
    get_registry,
    resolve,
)
from il_nlg.plugins.kit.probabilities import logits
from il_nlg.plugins.nlg.mr.types import AnyMR
from il_nlg.plugins.systems.generation.knowledge import instance_for
from il_nlg.plugins.systems.generation.machine import layout
from il_nlg.plugins.systems.generation.system import Generation

WHOLE_TEXT = "text"
"""What stands for the slot, in a system that has no plan."""


class Step(NamedTuple):
    slot: str
    """The slot being worded; empty for a content action."""
    action: str
    scores: dict[str, float]
    """Of every legal action, the highest first."""
    costs: dict[str, float]
    """Of every legal action, the lowest first; empty without a reference."""


class Explanation(NamedTuple):
    sentence: Output
    steps: list[Step]
    alignment: str


def explain(model: Model, system: Generation, mr: AnyMR, reference: str | None) -> Explanation:
    """Costs come from the model's own loss, with roll-outs by the model's own policy."""
    sentence = model.write([mr])[0][0]
    if len(parts := system.divide(mr)) != 1 or len(system.knowledge.composition.parts(mr)) > 1:
        if parts and reference is not None:
            raise InputError("this MR is said in several parts: give a reference for one of them")
        steps = [step for part in parts for step in explain(model, system, part, None).steps]
        return Explanation(sentence, steps, "")
    if sentence.state is None:
        return Explanation(sentence, [], "")
    instance = sentence.state.batch.instances[sentence.state.instances[0]]
    training, alignment = None, ""
    if reference is not None:
        settings = _settings_for_costs(model)
        target = instance_for(system.knowledge, Row(parts[0], reference), settings.build("aligner"))
        alignment = system.show_alignment(target)
        if target.input == instance.input:
            instance = Instance(instance.input, target.reference, instance.key)
            training = Training(system, [instance], settings, 0)

    def ranked(actions: list[int], values: list[float], sign: int) -> dict[str, float]:
        order = sorted(zip(actions, values, strict=True), key=lambda pair: sign * pair[1])
        return {system.codebook.actions[action]: value for action, value in order}

    state, steps = begin(system, Batch([instance])), []
    plans = not state.data[0, layout.CLOSED]
    for slot, action in _path(system, sentence.state, plans):
        legal = system.actions(state)
        actions, costs = legal.values.tolist(), {}
        scores = ranked(actions, logits(model.policy, system, state, legal, 1.0).tolist(), -1)
        if training:
            costs = ranked(actions, training.roll_out(state, model.policy).costs.tolist(), 1)
        steps.append(Step(slot, system.codebook.actions[action], scores, costs))
        advance(system, state, np.array([action]))
    return Explanation(sentence, steps, alignment)


def _settings_for_costs(model: Model) -> Settings:
    """A loss that needs no reference is replaced by the default, and so its file is never run."""
    if "aligner" not in model.settings:
        raise InputError("this model writes token by token, so it can't align a reference")
    used = {"aligner": model.settings["aligner"], "rollout.top_k": 0}
    losses = {one.name: one for one in get_registry().components("loss")}
    if (loss := losses.get(model.settings["loss"]["name"])) and loss.load().needs_reference:
        used["loss"] = model.settings["loss"]
    return resolve([Layer(used, "the model")], "generation")


def _path(system: Generation, finished: States, plans: bool) -> list[tuple[str, int]]:
    """The actions that led to a finished state, each with the slot that it words."""
    row = finished.data[finished.rows[0]].tolist()
    words = iter(row[layout.SLOTS + row[layout.SLOT_COUNT] :])

    def next_phrase(name: str) -> list[tuple[str, int]]:
        phrase = itertools.takewhile(lambda word: word != layout.END_PHRASE, words)
        return [(name, word) for word in (*phrase, layout.END_PHRASE)]

    if not plans:
        return next_phrase(WHOLE_TEXT) if row[layout.PLANNED] else []
    path, postponed = [], []
    for slot in row[layout.SLOTS : layout.SLOTS + row[layout.PLANNED]]:
        path.append(("", layout.FIRST_SLOT + slot))
        phrase = next_phrase(system.codebook.actions[layout.FIRST_SLOT + slot])
        if system.order == "alternate":
            path += phrase
        else:
            postponed += phrase
    return [*path, ("", layout.END_PLAN), *postponed]
