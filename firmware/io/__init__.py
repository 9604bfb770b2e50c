"""Where readings and time come from, and where the outputs go. `interface.py` says how."""

# What `Io.read` finds.
NOTHING = 0
TICK = 1
RESET = 2  # the first tick of a new flight
