"""The numbers of a plane's outputs, as its firmware declares them."""

AILERON, ELEVATOR, RUDDER, THROTTLE, FLAPS, GEAR, SPEED_BRAKE, WHEEL_BRAKE, STEERING = range(9)
