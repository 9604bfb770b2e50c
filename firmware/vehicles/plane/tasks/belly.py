"""The end of a landing on the belly: motor off, a steady sink into the grass, and a slide to rest.

A light aircraft rides every gust. So the elevator answers the sink itself, more than the pitch.
"""

from math import radians

from firmware.control.maths import clamp
from firmware.control.sink_terms import LEAD, MOST_SCALE, PITCH_MEMORY_S, RATE_LEAD, TRIM_S
from firmware.records import GRAVITY, State
from firmware.vehicles.plane import airframe as air
from firmware.vehicles.plane import declare
from firmware.vehicles.plane.control.cascade import PITCH, Cascade

BELLY_SINK_P = declare.param(
    "BELLY_SINK_P", 0, 0, 5, "s/m", "Elevator for sinking too fast; 0 flares on the CLIMB loop."
)
BELLY_SINK_D = declare.param("BELLY_SINK_D", 0, 0, 1, "s²/m", "Elevator for falling faster.")
BELLY_PITCH_P = declare.param("BELLY_PITCH_P", 0, 0, 20, "", "Elevator against a change of pitch.")
BELLY_PITCH_D = declare.param("BELLY_PITCH_D", 0, 0, 5, "s", "Elevator against the pitch rate.")

_STEEPEST_MPS = 0.8  # a faster sink is no reason to lower the nose further, so near the ground
_SLIDING_MPS2, _MOST_DRAG = 3.0, 0.008  # and the air's share, for each square of the airspeed
_PRESSED = 0.25  # rad less pitch in a slide, or a gust would lift it off again
_GRASS_MPS2 = 6.2  # on the whole of a slide, with what it loses in the air before
_PATH_GRADIENT, _PATH_LEAD_M = 1 / 26, 7.5
_PATH_RATE = 0.7  # 1/s
_OFF_PATH_M = 3.5  # any further, and the mark is out of reach, or there is none
_SLOW, _SLOW_SINK_MPS = 1.65, 1.8  # times SPEED_MIN, and the sink added for each that it lacks
_DIVE_PER_M, _LEAST_DIVE_MPS, _MOST_DIVE_MPS = 0.7, 2.0, 2.5  # likewise
_LEAST_SINK_MPS, _MOST_SINK_MPS = -0.1, 1.35


def is_sliding(state: State, sideways: float = 0.0) -> bool:
    """A gust jolts it, but only grass brakes it so hard. A side force counts by that share."""
    x, y, _ = state.force
    most_mps2 = _SLIDING_MPS2 + _MOST_DRAG * state.airspeed_mps * state.airspeed_mps
    return -x > most_mps2 or abs(y) * sideways > most_mps2


def aim_sink(
    sink_mps: float, height_m: float, to_go_m: float, least_mps: float, state: State
) -> float:
    """Keep to a flat path from which the slide ends at the mark, and be down before the stall."""
    slide_m = state.ground_speed_mps**2 * (0.5 / _GRASS_MPS2)
    high_m = height_m - (to_go_m - slide_m + _PATH_LEAD_M) * _PATH_GRADIENT
    if abs(high_m) < _OFF_PATH_M:
        sink_mps += high_m * _PATH_RATE
    slow = max(_SLOW - state.airspeed_mps / least_mps, 0.0)
    # Far from where the ground should be, it may have a long way to go, and must keep flying.
    diving_mps = slow * clamp(abs(height_m) * _DIVE_PER_M, _LEAST_DIVE_MPS, _MOST_DIVE_MPS)
    return max(clamp(sink_mps + slow * _SLOW_SINK_MPS, _LEAST_SINK_MPS, _MOST_SINK_MPS), diving_mps)


def hold_sink(cascade: Cascade, sink_mps: float, lowest: float, state: State, dt: float) -> None:
    """The pitch loop's integrator is the trim, and the pitch stays from `lowest` to the stall."""
    param, loop, scale = cascade.param, cascade.pitch, min(cascade.surface_scale, MOST_SCALE)
    if not param[BELLY_SINK_P]:
        cascade.force_climb_rate(-sink_mps, state, dt)
        return
    x, _, z = state.force
    rising_mps2 = x * state.pitch - z * state.cos_roll - GRAVITY
    lift = (-sink_mps - state.climb_mps) * param[BELLY_SINK_P]
    nose_low = loop.target - state.pitch
    if state.on_ground:  # to answer the grass's blows would set it hopping
        lift, rising_mps2 = max(lift, 0.0), 0.0
        nose_low -= _PRESSED * param[air.LAND_BELLY]
    wanted = lift - rising_mps2 * param[BELLY_SINK_D] + nose_low * param[BELLY_PITCH_P]
    loop.target += (state.pitch - loop.target) * dt / PITCH_MEMORY_S
    path = max(state.climb_angle, -_STEEPEST_MPS / param[air.SPEED_MIN])
    highest = min(cascade.pitch_ceiling, path + radians(param[air.ALPHA_MAX]))
    gain = param[PITCH] * 2 + param[BELLY_PITCH_P]
    pull = clamp(wanted, (lowest - state.pitch) * gain, (highest - state.pitch) * gain)
    loop.i = clamp(loop.i + (lift if pull == wanted else pull) * scale * dt / TRIM_S, -1.0, 1.0)
    rate = state.pitch_rate + (state.pitch_rate - cascade.last_pitch_rate) * RATE_LEAD
    cascade.last_pitch_rate = state.pitch_rate
    elevator = loop.i + (pull - rate * param[BELLY_PITCH_D]) * scale
    elevator += (elevator - cascade.outputs[air.ELEVATOR]) * LEAD
    cascade.outputs[air.ELEVATOR] = clamp(elevator, -1.0, 1.0)
