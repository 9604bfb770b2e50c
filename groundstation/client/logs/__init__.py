"""What is made of a telemetry log: a replay, plots, a summary, CSV and the blackbox."""
