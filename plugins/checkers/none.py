"""The checker that turns checking off."""

from typing import Any

from il_nlg.core import Checker, Fault


class NoChecker(Checker):
    """No checker: training is quicker, and only the decoder gives doubts."""

    judges_outputs = False

    def faults(self, input: Any, text: str) -> list[Fault]:
        return []
