"""Automatic tuning in the simulator: its flights, and the check of its landings."""
