"""Checks of what makes or judges whole outputs: decoders, metrics, checkers and teachers."""

import itertools
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from il_nlg.core import Checker, Fault, Question, Teacher, get_registry, score
from il_nlg.plugins.kit.trial import ROWS, Chance, Trial, reloaded, require

QUESTIONS = 3
"""Few, as a teacher may be slow or cost money."""


def rivals_greedy_decoding(trial: Trial) -> None:
    """It must get most of the way from chance to what the policy does unaided."""

    def merit(outputs: Sequence[str]) -> float:
        return score(trial.corpus, "valid", outputs, trial.settings).merit()

    model, inputs = trial.checkpoints[0].model, [row.input for row in trial.corpus.splits["valid"]]
    unaided = attrs.evolve(model, decoder=get_registry().find("decoder", "greedy").load()())
    chance = merit(attrs.evolve(unaided, policy=Chance()).predict(inputs))
    floor, reached = (
        chance + 0.8 * (merit(unaided.predict(inputs)) - chance),
        merit(model.predict(inputs)),
    )
    require(reached >= floor, f"it scores {reached:.3g}, and must reach {floor:.3g}")


def decodes_each_input_alone(trial: Trial) -> None:
    model, inputs = trial.checkpoints[0].model, trial.inputs[:: ROWS // 4]
    alone = [model.predict([input])[0] for input in inputs]
    require(model.predict(inputs) == alone, "an output depends on the others in its batch")


def prefers_references_to_babble(trial: Trial) -> None:
    if not trial.component.load().judges_outputs:
        return
    name, right = trial.component.name, _references(trial)
    settings = attrs.evolve(trial.settings, metrics=(name,))
    good, bad = (
        score(trial.corpus, "train", texts, settings).totals()[name]
        for texts in (right, _babble(right))
    )
    better = good < bad if trial.component.load().lower_is_better else good > bad
    require(better, f"references score {good:.3g} and babble {bad:.3g}; is lower_is_better right?")


def doubts_babble_more_than_references(trial: Trial) -> None:
    if not (checker := trial.checkpoints[0].model.checker):
        return
    inputs, right = [row.input for row in trial.corpus.splits["train"]], _references(trial)
    for measure in (lambda input, text: len(_faults(checker, input, text)), checker.risk):
        good, bad = (
            np.mean(list(map(measure, inputs, texts))) for texts in (right, _babble(right))
        )
        require(good < bad, f"it finds {good:.3g} faults in a reference, and {bad:.3g} in babble")


def judges_alike_once_loaded(trial: Trial) -> None:
    def verdicts(checker: Any) -> list[list[Fault]]:
        return [_faults(checker, *pair) for pair in zip(inputs * 2, texts, strict=True)]

    model = trial.checkpoints[0].model
    if not model.checker:
        return
    inputs, right = [row.input for row in trial.corpus.splits["train"]], _references(trial)
    texts = [*right, *_babble(right)]
    same = verdicts(reloaded(model).checker) == verdicts(model.checker)
    require(same, "the loaded checker finds other faults: do save and load hold what it learns?")


def answers_with_a_text_or_passes(trial: Trial) -> None:
    """A teacher that overrides `teach` instead may wait for a person, so it is not asked."""
    if trial.component.load().answer is Teacher.answer:
        return
    teacher, system = trial.teacher(), trial.settings.build("system")
    for row in trial.corpus.splits["train"][:QUESTIONS]:
        line = system.show(row.input)
        answer = teacher.answer(Question(line, line))
        require(isinstance(answer, str | None), f"it answers {line} with {answer!r}")


def _faults(checker: Checker, input: Any, text: str) -> list[Fault]:
    found = checker.faults(input, text)
    sound = isinstance(found, list | tuple) and all(isinstance(one, Fault) for one in found)
    require(sound, f"faults must give a list of Fault, not {found!r}")
    return list(found)


def _references(trial: Trial) -> list[str]:
    system = trial.settings.build("system")
    return [system.show(row.reference) for row in trial.corpus.splits["train"]]


def _babble(texts: Sequence[str]) -> list[str]:
    """For each text, as many words, made by repeating the first three of the next text."""
    return [
        " ".join(itertools.islice(itertools.cycle(other.split()[:3]), len(own.split())))
        for own, other in zip(texts, [*texts[1:], texts[0]], strict=True)
    ]
