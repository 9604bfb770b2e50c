"""One folder a vehicle, each with a `vehicle.Vehicle`. A board holds only one."""

# A vehicle's declarations extend the core's, so those must be complete first.
from firmware import blackbox, supervisor  # noqa: F401
from firmware.estimation import air, estimator  # noqa: F401
