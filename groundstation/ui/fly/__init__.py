"""The Fly page: the flight display, the plots and the autopilot panel."""
