"""How long to wait before connecting again."""

import time
from collections.abc import Callable

LONGEST_WAIT = 120.0
"""Discord resets a token after 1,000 new sessions in a day; this allows 720."""
STEADY_SECONDS = 60.0


class Backoff:
    """No wait after a connection that lasted; a doubling one while they keep failing.

    Not tenacity's, whose count of attempts never starts again.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._next = 0.0
        self._started = clock()

    def wait(self) -> float:
        now = self._clock()
        wait = 0.0 if now - self._started > STEADY_SECONDS else self._next
        self._next = min(max(wait * 2, 0.5), LONGEST_WAIT)
        self._started = now + wait
        return wait
