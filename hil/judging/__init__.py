"""Measures the plant's truth, and holds it to limits."""
