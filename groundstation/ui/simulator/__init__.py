"""The Simulator page: which flight to simulate, and its time, weather and faults."""
