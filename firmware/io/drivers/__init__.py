"""One file for each chip. `firmware/io/sensors.py` says what a driver is."""
