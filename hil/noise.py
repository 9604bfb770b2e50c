"""Seeded noise, for sensors and for the air."""

from collections.abc import Callable
from itertools import chain, count

import numpy as np

Noise = Callable[[], float]


def white_noise(seed: int, sensor: int) -> Noise:
    """Standard normal numbers. Each sensor has its own, so a fault in one disturbs no other."""
    generator = np.random.default_rng([seed, sensor])
    batches = (generator.standard_normal(128).tolist() for _ in count())  # few, to stay in cache
    return chain.from_iterable(batches).__next__
