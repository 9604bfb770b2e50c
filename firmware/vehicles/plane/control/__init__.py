"""The loops, from a target to the surfaces and the throttle."""
