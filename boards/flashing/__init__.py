"""Puts MicroPython and the firmware on a board, and finds out what is there."""
