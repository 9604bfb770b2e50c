"""Lockstep broken on purpose: the plant runs ahead on old outputs, by a pattern that repeats."""

import random
from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from groundstation.client.files.datafile import Table


class Stale(Table):
    """Spells of fresh and of old outputs take turns. The seed draws the length of each."""

    fresh_ticks: tuple[int, int] = Field((1, 4), description="Least and most in a fresh spell.")
    stale_ticks: tuple[int, int] = Field((1, 4), description="Least and most in a stale one.")
    deaf: bool = Field(
        False,
        description="The firmware also misses those ticks' sensor frames, as a busy one does.",
    )

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        for least, most in (self.fresh_ticks, self.stale_ticks):
            if not 1 <= least <= most <= 1000:
                raise ValueError("a spell is [least, most] ticks, from 1 to 1000")
        return self

    def pattern(self, seed: int) -> Iterator[bool]:
        """For each tick, whether it is stale."""
        luck = random.Random(f"stale {seed}")
        while True:
            yield from [False] * luck.randint(*self.fresh_ticks)
            yield from [True] * luck.randint(*self.stale_ticks)
