"""One whole flight: its plan, its aircraft, its result and its files."""
