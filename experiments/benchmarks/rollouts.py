"""One epoch of LOLS with learned roll-outs, as each shortcut is turned on. CPU time, one core."""

import time
from collections.abc import Iterator

import attrs

from il_nlg.core import Batch, begin, configure, finish, prepare, run_epochs, train
from il_nlg.experiments.benchmarks.processes import call

EPOCH = {
    "preset": "paper",
    "epochs": 1,
    "strategy": {"schedule": "fixed", "expert_probability": 0, "correction": "off"},
}
SHORTCUTS = {
    "none": (False, False, 0),
    "merged instances": (True, False, 0),
    "and remembered completions": (True, True, 0),
    "and the top 5": (True, True, 5),
}
# The baseline would take an hour on all of laptop, so every 40th MR stands for it.
SAMPLES = {"sf-hotel": 1, "laptop": 40}


def measure() -> Iterator[tuple[str, str]]:
    # First, as a child's peak memory is never less than its parent's was.
    usage = call(__name__, "epoch_seconds", "sf-hotel", 1, ["and remembered completions"])
    yield "sf-hotel, every action: peak memory", f"{usage.gigabytes:.2f} GB"
    for data, every in SAMPLES.items():
        seconds = epoch_seconds(data, every, list(SHORTCUTS))
        for name, (taken, rollouts) in seconds.items():
            ratio = seconds["none"][0] / taken
            yield (
                f"{data}, shortcuts: {name}",
                f"{taken:.2f} s, {rollouts:,} roll-outs, {ratio:.1f} times as fast",
            )
        yield f"{data}: policy steps a second", f"{steps_a_second(data):,.0f}"


def epoch_seconds(data: str, every: int, shortcuts: list[str]) -> dict[str, tuple[float, int]]:
    """All start from the same initial policy, trained on the whole corpus."""
    train("demo", {**EPOCH, "split.train_rows": 50}, jobs=1)
    (corpus,), settings = configure(data, EPOCH)
    groundwork = prepare(corpus, settings, 0)
    frames = set(list(dict.fromkeys(one.input for one in groundwork.instances))[::every])
    merged = [one for one in groundwork.instances if one.input in frames]
    apart = [attrs.evolve(one, weight=1) for one in merged for _ in range(one.weight)]
    found = {}
    for name in shortcuts:
        merge, remember, top_k = SHORTCUTS[name]
        _, settings = configure(
            corpus, {**EPOCH, "rollout": {"remember": remember, "top_k": top_k}}
        )
        epochs = run_epochs(
            attrs.evolve(groundwork, instances=merged if merge else apart), corpus, settings, 0
        )
        next(epochs)
        started = time.process_time()
        rollouts = next(epochs).rollouts
        found[name] = (time.process_time() - started, rollouts)
    return found


def steps_a_second(data: str) -> float:
    (corpus,), settings = configure(data, EPOCH)
    groundwork = prepare(corpus, settings, 0)
    states = begin(groundwork.system, Batch(groundwork.instances))
    started = time.process_time()
    finish(groundwork.system, states, groundwork.initial)
    return states.steps.sum() / (time.process_time() - started)
