"""Runs plants and firmware in lockstep, and links them to ground stations."""
