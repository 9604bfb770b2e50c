"""Editing a mission, the path that it asks for, and the checks that it must pass."""
