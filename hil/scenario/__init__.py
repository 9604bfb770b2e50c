"""Reads what a flight is to be: scenario and aircraft files, flags, weather and faults."""
