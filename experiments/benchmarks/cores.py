"""One training run on two cores against one: whole commands, once the kernels are compiled."""

from collections.abc import Iterator

from il_nlg.experiments.benchmarks.training import timed

DATA = "e2e"


def measure() -> Iterator[tuple[str, str]]:
    timed("demo", 2)
    (one, first), (two, second) = timed(DATA, 1), timed(DATA, 2)
    yield f"{DATA}, one core and two", f"{one.seconds:.0f} s and {two.seconds:.0f} s"
    yield "two cores against one", f"{one.seconds / two.seconds:.2f} times as fast"
    yield "the two models", "identical" if first == second else "DIFFERENT"
