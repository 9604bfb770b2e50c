"""One folder a vehicle, each with a `VehicleType`: all that the simulator knows of that vehicle."""
