"""An aircraft as its owner can measure it: the `[build]` table of an aircraft file."""

from typing import Literal, Self

from pydantic import Field, model_validator

from groundstation.client.files.datafile import Table


def _measured(meaning: str, low: float, high: float) -> float | None:
    return Field(None, ge=low, le=high, description=meaning)


class Derivatives(Table):
    """Measured coefficients, each in place of the one that is worked out.

    They are for a radian, about the balance point, in body axes. Rates are scaled by the chord or
    the span over twice the airspeed. Positive elevator is nose down, aileron right, rudder left.
    """

    lift_0: float | None = _measured("Lift at no angle of attack.", -0.3, 0.8)
    lift_alpha: float | None = _measured("Lift slope.", 1, 7)
    lift_q: float | None = _measured("Lift from pitch rate.", -30, 30)
    lift_elevator: float | None = _measured("Lift from the elevator.", -3, 3)
    lift_max: float | None = _measured("Lift at the stall.", 0.5, 2.5)
    drag_0: float | None = _measured("Drag at no angle of attack.", 0.005, 0.3)
    drag_alpha: float | None = _measured("Drag from the angle of attack.", -1, 1)
    drag_alpha2: float | None = _measured("Drag from its square.", 0, 10)
    drag_beta2: float | None = _measured("Drag from the sideslip's square.", 0, 3)
    drag_elevator2: float | None = _measured("Drag from the elevator's square.", 0, 3)
    pitch_0: float | None = _measured("Pitching moment at no angle of attack.", -0.5, 0.5)
    pitch_alpha: float | None = _measured("Pitch stiffness; below 0 is stable.", -6, 2)
    pitch_q: float | None = _measured("Pitch damping.", -80, 0)
    pitch_elevator: float | None = _measured("Elevator power.", -6, -0.02)
    side_beta: float | None = _measured("Side force from sideslip.", -2, -0.01)
    side_p: float | None = _measured("Side force from roll rate.", -2, 2)
    side_r: float | None = _measured("Side force from yaw rate.", -2, 2)
    side_aileron: float | None = _measured("Side force from the ailerons.", -1, 1)
    side_rudder: float | None = _measured("Side force from the rudder.", -1, 1)
    roll_beta: float | None = _measured("Dihedral effect.", -1, 0.2)
    roll_p: float | None = _measured("Roll damping.", -1.5, -0.05)
    roll_r: float | None = _measured("Roll from yaw rate.", -1, 1)
    roll_aileron: float | None = _measured("Aileron power.", 0.01, 1.5)
    roll_rudder: float | None = _measured("Roll from the rudder.", -0.5, 0.5)
    yaw_beta: float | None = _measured("Weathercock stability.", -0.2, 1)
    yaw_p: float | None = _measured("Yaw from roll rate.", -1, 1)
    yaw_r: float | None = _measured("Yaw damping.", -2, 0)
    yaw_aileron: float | None = _measured("Yaw from the ailerons.", -0.5, 0.5)
    yaw_rudder: float | None = _measured("Rudder power.", -1, -0.002)


class Build(Table):
    """What the model is made from. A key with no default follows from the others."""

    layout: Literal["conventional", "vtail", "wing"] = Field(description="`wing` has no tail.")
    span_m: float = Field(ge=0.4, le=6, description="From tip to tip.")
    wing_area_m2: float = Field(ge=0.03, le=5, description="The span times the average chord.")
    mass_kg: float = Field(ge=0.08, le=30, description="Ready to fly.")
    motor_w: float = Field(
        ge=0, le=15000, description="Drawn at full throttle; 0 for a pure glider."
    )
    battery_wh: float = Field(0, ge=0, le=5000, description="Volts times amp-hours.")
    launch: Literal["hand", "wheels"] = Field(description="`hand` lands on its belly.")

    sweep_deg: float | None = _measured("Of the leading edge: 25 for a `wing`, or 0.", 0, 45)
    taper: float | None = _measured("Tip chord over root chord: 0.6 for a `wing`, or 0.8.", 0.2, 1)
    dihedral_deg: float | None = _measured(
        "Of each wing: 0 for a `wing`, 3 with ailerons, 9 without.", -5, 15
    )
    balance_m: float | None = _measured(
        "The balance point, behind the leading edge at the root.", 0, 3
    )
    tail_arm_m: float | None = _measured(
        "From the wing's leading edge to the tail's: 3 chords, or 40% of the span.", 0.1, 4
    )
    tailplane_m2: float | None = _measured("The tailplane's area, seen from above.", 0.002, 2)
    fin_m2: float | None = _measured(
        "The area of all fins or winglets, or of both halves of a V, seen from the side.", 0.001, 2
    )
    ailerons: bool = Field(True, description="Without them, the rudder turns it.")
    aileron_span_m: float | None = _measured(
        "The length of one aileron or elevon: a quarter of the span.", 0.03, 3
    )
    aileron_chord_m: float | None = _measured("Its width: a fifth of the wing there.", 0.005, 0.5)
    aileron_throw_deg: float = Field(20, ge=3, le=45, description="Each way; also of elevons.")
    elevator_throw_deg: float = Field(20, ge=3, le=45, description="Also of ruddervators.")
    rudder_throw_deg: float = Field(25, ge=3, le=45, description="Each way.")
    servo_s: float = Field(0.12, ge=0.03, le=0.5, description="A servo's time for 60 degrees.")
    cells: int | None = Field(None, ge=1, le=14, description="Lithium cells in series.")
    propeller_m: float | None = _measured("The propeller's diameter.", 0.05, 1)
    tail_wheel: bool = Field(False, description="On wheels: in place of a nose wheel.")
    inertia_kgm2: tuple[float, float, float, float] | None = Field(
        None, description="In roll, pitch and yaw, and the product of roll and yaw."
    )
    derivatives: Derivatives = Field(Derivatives(), description="See below.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        slenderness = self.span_m**2 / self.wing_area_m2
        if not 2 <= slenderness <= 30:
            raise ValueError(
                f"a wing of {self.span_m:g} m and {self.wing_area_m2:g} m² has an aspect ratio of "
                f"{slenderness:.3g}, and must have 2 to 30: give metres and square metres"
            )
        if self.motor_w and self.battery_wh < 0.1:
            raise ValueError("a motor needs a battery: give 'battery_wh'")
        if not self.motor_w and self.launch == "wheels":
            raise ValueError('a pure glider cannot take off from wheels: give launch = "hand"')
        if self.layout == "wing" and (self.tail_arm_m or self.tailplane_m2):
            raise ValueError("a wing has no tail: leave out 'tail_arm_m' and 'tailplane_m2'")
        if not self.ailerons and self.layout != "conventional":
            raise ValueError("only the conventional layout flies with no ailerons")
        if self.tail_wheel and (self.launch != "wheels" or self.layout == "wing"):
            raise ValueError("'tail_wheel' needs a tail, and launch = \"wheels\"")
        if self.inertia_kgm2 and not _is_a_body(*self.inertia_kgm2):
            raise ValueError(
                "no body has this 'inertia_kgm2': each moment is above 0 and at most the sum of "
                "the other two, and the product is small beside them"
            )
        return self


def _is_a_body(roll: float, pitch: float, yaw: float, product: float) -> bool:
    along, across, up = pitch + yaw - roll, roll + yaw - pitch, roll + pitch - yaw
    is_in_range = 1e-5 < min(roll, pitch, yaw) <= max(roll, pitch, yaw) < 1e3
    return is_in_range and min(along, across, up) >= 0 and 4 * product * product <= along * up
