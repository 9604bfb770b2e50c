"""Missions, alike for every vehicle: what an item means, how they are held, and their order."""
