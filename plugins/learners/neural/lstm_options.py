"""What a user may set for the recurrent learners."""

import attrs

from il_nlg.core import option
from il_nlg.plugins.networks.devices import DEVICE_HELP

UNVALIDATED_ROUNDS = 4
"""Until then, a policy that validates well has been lucky rather than well trained."""


@attrs.frozen(slots=False)
class LstmOptions:
    hidden: int = option(128, "Units in the LSTM", minimum=1, maximum=4096)
    embedding: int = option(64, "Numbers for each action and symbol", minimum=1, maximum=4096)
    dropout: float = option(0.2, "Dropout on log loss", minimum=0, maximum=0.9)
    batch: int = option(32, "Paths in a minibatch", minimum=1)
    rate: float = option(0.01, "AdamW's step on log loss", minimum=0, maximum=1)
    rounds: int = option(
        10, "The most rounds on log loss; each is a pass, of 30 to 400 updates", minimum=1
    )
    patience: int = option(3, "Stop after this many rounds with no gain on validation", minimum=1)
    cost_rate: float = option(0.002, "AdamW's step on costs", minimum=0, maximum=1)
    cost_passes: int = option(1, "Passes on expected cost, in a fit to a whole epoch", minimum=1)
    anchor: float = option(
        0.0, "Added to the cost of an action, for how implausible it was before costs", minimum=0
    )
    device: str = option("auto", DEVICE_HELP)
    threads: int = option(1, "torch's threads in this process", minimum=1, maximum=256)
