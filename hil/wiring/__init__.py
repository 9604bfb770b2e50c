"""Wiring files: which chips an aircraft has, and on which pins."""
