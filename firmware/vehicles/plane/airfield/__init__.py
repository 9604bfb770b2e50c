"""Taxiing, traffic and the localizer: a part that a board loads only for a flight that needs it."""
