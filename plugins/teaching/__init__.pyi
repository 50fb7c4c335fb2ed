from .loop import teach as teach
from .outcome import Change as Change
from .outcome import Outcome as Outcome
