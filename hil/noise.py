"""Seeded noise, for sensors and for the air."""

from collections.abc import Callable, Iterator

import numpy as np

Noise = Callable[[], float]


def white_noise(seed: int, sensor: int) -> Noise:
    """Standard normal numbers. Each sensor has its own, so a fault in one disturbs no other."""

    def numbers() -> Iterator[float]:
        generator = np.random.default_rng([seed, sensor])
        while True:
            yield from generator.standard_normal(128).tolist()  # few, to stay in the cache

    return numbers().__next__
