"""What a timeline can ask of a plane alone."""

from firmware.link import wire
from groundstation.client.airfield import Tower
from hil.rig.aircraft import RiggedAircraft
from hil.timeline.actions import Action
from hil.vehicles.plane.thrower import ORDERS, carry_out


def tower(rigged: RiggedAircraft) -> Tower:
    """Gives that plane its clearances."""
    return Tower(rigged.vehicle, rigged.plan.airfield)


def _hold(pitch_mode: int, help: str) -> Action:
    return Action(
        lambda rigged, step: rigged.vehicle.set_pitch_mode(pitch_mode, step.value or 0.0),
        help,
        ("value",),
    )


ACTIONS = {
    "height_m": Action(
        lambda rigged, step: rigged.vehicle.set_pitch_mode(
            wire.HOLD_ALTITUDE, rigged.plan.runway.elevation_m + (step.value or 0.0)
        ),
        "Hold this height above the ground.",
        ("value",),
    ),
    "climb_mps": _hold(wire.HOLD_CLIMB_RATE, "Hold this climb rate."),
    "pitch_deg": _hold(wire.HOLD_PITCH, "Hold this pitch."),
    "flight_path_deg": _hold(wire.HOLD_FLIGHT_PATH, "Hold this angle of climb."),
    "go_around": Action(lambda rigged, _: rigged.vehicle.go_around(), "Abandon the landing."),
    "reject_takeoff": Action(lambda rigged, _: rigged.vehicle.reject_takeoff(), "Stop the roll."),
    "landing_sequence": Action(
        lambda rigged, _: rigged.vehicle.start_landing_sequence(), "Land from anywhere."
    ),
    "cleared_to_land": Action(
        lambda rigged, _: tower(rigged).clear_to_land(),
        "Intercept the nearest runway's localizer from the present heading, and land.",
    ),
    "taxi": Action(
        lambda rigged, step: tower(rigged).taxi_to(step.name or ""),
        "Taxi to this stand, hold or runway; if it is landing, afterwards.",
        ("name",),
    ),
    "hold": Action(lambda rigged, _: tower(rigged).hold(), "Stop taxiing."),
    "continue": Action(
        lambda rigged, _: tower(rigged).proceed(), "Release a hold, or override a stop for traffic."
    ),
    "take_off": Action(
        lambda rigged, _: tower(rigged).take_off(), "Taxi onto the nearest runway, and take off."
    ),
}
HAND_ACTIONS = {
    order: Action(lambda rigged, step: carry_out(rigged, step.do), f"By hand: {help}", asks=False)
    for order, help in ORDERS.items()
}
