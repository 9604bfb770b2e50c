"""How a plane is cleared to taxi, beyond the MAVLink standard. docs/protocol.md explains it."""

CMD_TAXI_POINT = 31000  # MAV_CMD_WAYPOINT_USER_1
MAX_TAXI_POINTS = 40

# What a taxi route does at a point. The last two can only end one.
PASS = 0
HOLD_SHORT = 1
STAND = 2
TAKE_OFF = 3  # the last leg is the runway: line up on it, and go

MODE_TAXI = 50  # clear of ArduPlane's numbers
