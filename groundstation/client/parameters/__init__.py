"""Searching, comparing and changing a vehicle's parameters."""
