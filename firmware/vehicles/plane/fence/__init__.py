"""Obeying a fence of shapes: a part, which a board loads only if a flight needs it."""
