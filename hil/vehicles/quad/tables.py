"""What a quad's aircraft file holds, and a scenario's `[plant]` table for it."""

from pydantic import Field

from groundstation.client.files.datafile import Table
from hil.vehicles.hovering.tables import HoveringAirframe, Surroundings


class Frame(Table):
    """An X, with a foot under each motor."""

    mass_kg: float = Field(ge=0.02, le=100, description="With the battery.")
    arm_m: float = Field(ge=0.02, le=3, description="From the centre of gravity to each motor.")
    roll_inertia: float = Field(ge=1e-6, le=100, description="In kg m2.")
    pitch_inertia: float = Field(ge=1e-6, le=100, description="In kg m2.")
    yaw_inertia: float = Field(ge=1e-6, le=100, description="In kg m2.")
    leg_m: float = Field(ge=0.01, le=2, description="From the centre of gravity down to the feet.")
    drag_area_m2: float = Field(ge=0, le=10, description="Area times the drag coefficient.")


class Rotor(Table):
    """Each of the four motors, with its propeller. Speeds are in rad/s, at sea level."""

    kv: float = Field(ge=20, le=50_000, description="Unloaded rpm for each volt.")
    resistance_ohm: float = Field(ge=0, le=10, description="Of the winding and its controller.")
    lag_s: float = Field(ge=0.002, le=1, description="The time constant of its speed.")
    inertia: float = Field(ge=0, le=1, description="Of all that turns, in kg m2.")
    diameter_m: float = Field(ge=0.02, le=2, description="Of the propeller.")
    pitch_m: float = Field(ge=0.01, le=2, description="The advance a turn at which thrust ends.")
    thrust: float = Field(gt=0, le=1, description="Newtons, over the speed squared.")
    torque: float = Field(gt=0, le=1, description="Newton metres, over the speed squared.")
    drag: float = Field(ge=0, le=1, description="Newtons, over the speed and the air's m/s across.")
    gyro_shake_dps: float = Field(ge=0, le=200, description="Its vibration's amplitude in a hover.")
    accel_shake_mps2: float = Field(
        ge=0, le=50, description="The accelerometer's vibration in a hover."
    )


class Pack(Table):
    """A lithium polymer battery."""

    cells: int = Field(ge=1, le=14, description="In series.")
    capacity_mah: float = Field(ge=10, le=1e6, description="From full to empty.")
    resistance_ohm: float = Field(ge=0, le=1, description="Of the whole pack, with its leads.")


class Quadcopter(HoveringAirframe):
    frame: Frame = Field(description="See below.")
    rotor: Rotor = Field(description="See below.")
    battery: Pack = Field(description="See below.")


class Setup(Surroundings):
    charge: float = Field(1, ge=0, le=1, description="Of the battery, at the start.")
    payload_kg: float = Field(0, ge=0, le=100, description="At the centre of gravity.")
    substep_hz: float = Field(
        3200, ge=3200, le=100_000, description="The physics takes at least so many steps a second."
    )
