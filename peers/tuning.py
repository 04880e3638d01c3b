"""Chooses among a package's settings by trying them, where no one setting suits every problem."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

Setting = TypeVar("Setting")
# Trains with a setting for so many epochs, and gives the seconds of the protocol's phases.
Attempt = Callable[[Setting, int], dict[str, float]]

TRIED_EPOCHS = 2
LEAST_TRYING = 0.03  # seconds; a single short run could be the scheduler's doing


def forecast(attempt: Attempt[Setting], setting: Setting, epochs: int) -> float:
    """The seconds of training for `epochs`. The first run, which compiles, does not count."""
    attempt(setting, 1)
    least, end = float("inf"), time.perf_counter() + LEAST_TRYING
    while True:
        seconds = attempt(setting, TRIED_EPOCHS)
        least = min(least, seconds.get("prepare", 0) + seconds["steps"] * epochs / TRIED_EPOCHS)
        if time.perf_counter() >= end:
            return least


def fastest(settings: Sequence[Setting], attempt: Attempt[Setting], epochs: int) -> Setting:
    """A setting that raises MemoryError is passed over. If all do, the first is given."""
    if len(settings) == 1:
        return settings[0]

    def cost(setting: Setting) -> float:
        try:
            return forecast(attempt, setting, epochs)
        except MemoryError:
            return float("inf")

    return min(settings, key=cost)
