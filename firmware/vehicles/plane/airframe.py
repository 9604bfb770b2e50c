"""The plane's outputs, and the limits that every phase of flight shares. Speeds are indicated."""

from firmware.vehicles.plane import declare

AILERON = declare.output("aileron", -1, 1, "Positive rolls right.")
ELEVATOR = declare.output("elevator", -1, 1, "Positive raises the nose.")
RUDDER = declare.output("rudder", -1, 1, "Positive yaws right.")
THROTTLE = declare.output("throttle", 0, 1, "Of all the engines.")
FLAPS = declare.output("flaps", 0, 1, "1 is fully down.")
GEAR = declare.output("gear", 0, 1, "1 is down.")
SPEED_BRAKE = declare.output("speed_brake", 0, 1, "1 is fully out.")
WHEEL_BRAKE = declare.output("wheel_brake", 0, 1, "Of both main wheels.")
STEERING = declare.output("steering", -1, 1, "The nose wheel; positive turns right.")

SPEED_CRUISE = declare.param("SPEED_CRUISE", 48, 5, 300, "m/s", "Airspeed when no other is set.")
SPEED_MIN = declare.param(
    "SPEED_MIN", 28, 3, 200, "m/s", "Lowest airspeed. Below it, height is traded for speed."
)
SPEED_MAX = declare.param(
    "SPEED_MAX", 62, 5, 400, "m/s", "Highest airspeed. Above it, the nose comes up."
)
SPEED_CLEAN = declare.param(
    "SPEED_CLEAN", 34, 3, 200, "m/s", "Lowest airspeed at which the flaps may be up."
)
CLIMB_MAX = declare.param("CLIMB_MAX", 3.5, 0.5, 100, "m/s", "Fastest climb.")
SINK_MAX = declare.param("SINK_MAX", 5, 0.5, 100, "m/s", "Fastest descent.")
BANK_MAX = declare.param("BANK_MAX", 30, 5, 70, "deg", "Steepest bank in a turn.")
PITCH_MAX = declare.param("PITCH_MAX", 15, 3, 45, "deg", "Highest and lowest pitch.")
ALPHA_MAX = declare.param(
    "ALPHA_MAX", 11, 2, 30, "deg", "Stall protection: the highest angle of attack."
)
LOAD_MAX = declare.param(
    "LOAD_MAX", 3.8, 1.5, 20, "g", "The airframe's limit load factor. A pull-out stays below it."
)
GEAR_HEIGHT = declare.param(
    "GEAR_HEIGHT", 1.35, 0, 10, "m", "Height of the centre of gravity when on the wheels."
)
TKOFF_FLAPS = declare.param(
    "TKOFF_FLAPS", 0, 0, 1, "", "Flap setting for the takeoff, and for flight below SPEED_CLEAN."
)
SPEED_BRAKE_MAX = declare.param(
    "SPEED_BRAKE_MAX", 0, 0, 1, "", "Most speed brake in flight with the flaps up; 0 for none."
)
BRAKE_MAX = declare.param("BRAKE_MAX", 0.5, 0.05, 1, "", "How hard the wheels brake to a stop.")
TKOFF_THROW = declare.param(
    "TKOFF_THROW", 0, 0, 15, "m/s", "A sudden gain of this speed is a hand's throw; 0 for wheels."
)
LAND_BELLY = declare.param(
    "LAND_BELLY", 0, 0, 1, "", "1 lands with the motor off, and with no land item at home."
)
GLIDER = declare.param("GLIDER", 0, 0, 1, "", "1 if it has no motor.")
