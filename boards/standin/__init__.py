"""A stand-in for a board: the little of `machine` and `time` that the firmware uses."""
