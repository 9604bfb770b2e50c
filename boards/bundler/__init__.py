"""Turns a vehicle's source, and a user's controller, into the files that a board runs."""
