import signal

import pytest

CPU_SECONDS = 60


class NeverEnds(BaseException):
    """Not an `Exception`, which the code under test may catch."""


@pytest.fixture
def must_end():
    """Stops a test that loops. The limit is on CPU time, and far above what any needs."""

    def stop(*_):
        raise NeverEnds

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, before)
