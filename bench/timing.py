"""The one way that every contender is timed."""

import math
from collections.abc import Callable

# Takes a number of steps, waits for them, and gives the wall seconds.
Advance = Callable[[int], float]


def warm_up(advance: Advance, batch: int, seconds: float) -> tuple[int, float]:
    """Lengthens a run until it lasts about `seconds`. Gives its steps, a multiple of `batch`, and the time of one."""
    steps = batch
    while (elapsed := advance(steps)) < 0.7 * seconds:
        steps = batch * math.ceil(steps / batch * min(seconds / elapsed, 30))
    return steps, elapsed / steps


def sample(advance: Advance, batch: int, seconds: float, samples: int) -> list[float]:
    """Seconds a step, in each of several runs."""
    steps, _ = warm_up(advance, batch, seconds)
    return [advance(steps) / steps for _ in range(samples)]
