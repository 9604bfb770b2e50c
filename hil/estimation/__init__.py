"""`hilpilot estimate`: the firmware's estimator, run over a recorded flight."""
