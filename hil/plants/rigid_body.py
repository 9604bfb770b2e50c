"""The rigid body that the quad, the simple helicopter and the thruster craft share.

Body axes are ahead, right and down. World axes are north, east and down, on a flat Earth.
"""

import math

from hil.plants.vectors import ZERO, Matrix, Vector, add, apply, apply_transposed, cross, dot, scale

GRAVITY_MPS2 = 9.80665
_SMALL_TURN_SQUARED = 0.002**2  # of half a step, in radians: below it, one guess is enough


class RigidBody:
    """`position` and `velocity` are the centre of mass's, in world axes. `rates` are in body axes.

    `attitude` is the quaternion (w, x, y, z) that turns body axes into world axes.
    """

    def __init__(self, mass_kg: float, inertia: Matrix, gravity_mps2: float = GRAVITY_MPS2) -> None:
        self.gravity_mps2 = gravity_mps2
        self.position = self.velocity = self.rates = self.centre = ZERO
        self.attitude = (1.0, 0.0, 0.0, 0.0)
        self.load = (0.0,) * 6
        """The force and the torque of the latest step."""
        self._held = (0.0,) * 6
        self._felt = (0.0,) * 4  # the impulse in body axes, and the time, since the last reading
        self.set_mass(mass_kg, inertia)

    def set_mass(
        self, mass_kg: float, inertia: Matrix | None = None, centre: Vector | None = None
    ) -> None:
        """Burn or lose a part. What remains keeps its place and its motion.

        `inertia` is about the centre of mass, and `centre` is from the airframe's datum.
        """
        if not mass_kg > 0:
            raise ValueError("the mass must be above zero")
        if inertia is not None:
            self.inverse_inertia = _invert(inertia)
            self.inertia = inertia
        self.mass_kg = mass_kg
        if centre is not None:
            shift = add(centre, self.centre, -1)
            self.position = add(self.position, self.to_world(shift))
            self.velocity = add(self.velocity, self.to_world(cross(self.rates, shift)))
            self.centre = centre

    def step(
        self, fx: float, fy: float, fz: float, tx: float, ty: float, tz: float, dt: float
    ) -> None:
        """Move under gravity, and a force and a torque about the centre of mass, in body axes.

        The midpoint rule. The attitude and the angular momentum take the same turn, so the
        momentum is conserved to rounding. Written out, because it runs thousands of times a second.
        """
        self.load = (fx, fy, fz, tx, ty, tz)
        x, y, z, felt_s = self._felt
        self._felt = (x + fx * dt, y + fy * dt, z + fz * dt, felt_s + dt)
        held_n, held_e, held_d, x, y, z = self._held
        half = dt * 0.5
        tx, ty, tz = (tx + x) * half, (ty + y) * half, (tz + z) * half

        (xx, xy, xz), (_, yy, yz), (_, _, zz) = self.inertia
        p, q, r = self.rates
        lx = xx * p + xy * q + xz * r + tx
        ly = xy * p + yy * q + yz * r + ty
        lz = xz * p + yz * q + zz * r + tz

        # (a, b, c) is half the step's turn, and (x, y, z) the momentum halfway through it.
        (xx, xy, xz), (_, yy, yz), (_, _, zz) = self.inverse_inertia
        a, b, c = p * half, q * half, r * half
        x, y, z = lx, ly, lz
        for _ in (0,) if a * a + b * b + c * c < _SMALL_TURN_SQUARED else (0, 1, 2):
            x, y, z = lx + y * c - z * b, ly + z * a - x * c, lz + x * b - y * a
            a = (xx * x + xy * y + xz * z) * half
            b = (xy * x + yy * y + yz * z) * half
            c = (xz * x + yz * y + zz * z) * half
        x, y, z = ly * c - lz * b, lz * a - lx * c, lx * b - ly * a
        twice = 2.0 / (1.0 + a * a + b * b + c * c)
        lx += (x + y * c - z * b) * twice + tx
        ly += (y + z * a - x * c) * twice + ty
        lz += (z + x * b - y * a) * twice + tz
        self.rates = (
            xx * lx + xy * ly + xz * lz,
            xy * lx + yy * ly + yz * lz,
            xz * lx + yz * ly + zz * lz,
        )

        w0, x0, y0, z0 = self.attitude
        w = w0 - x0 * a - y0 * b - z0 * c
        x = x0 + w0 * a + y0 * c - z0 * b
        y = y0 + w0 * b + z0 * a - x0 * c
        z = z0 + w0 * c + x0 * b - y0 * a
        unit = (w * w + x * x + y * y + z * z) ** -0.5
        w, x, y, z = self.attitude = (w * unit, x * unit, y * unit, z * unit)

        w, x, y, z = w + w0, x + x0, y + y0, z + z0  # the attitude halfway, not normalised
        twice = 2.0 / (w * w + x * x + y * y + z * z)
        a, b, c = (y * fz - z * fy) * twice, (z * fx - x * fz) * twice, (x * fy - y * fx) * twice
        per_mass = dt / self.mass_kg
        vn0, ve0, vd0 = self.velocity
        vn = vn0 + (fx + w * a + y * c - z * b + held_n) * per_mass
        ve = ve0 + (fy + w * b + z * a - x * c + held_e) * per_mass
        vd = vd0 + (fz + w * c + x * b - y * a + held_d) * per_mass + self.gravity_mps2 * dt
        self.velocity = (vn, ve, vd)
        x, y, z = self.position
        self.position = (x + (vn0 + vn) * half, y + (ve0 + ve) * half, z + (vd0 + vd) * half)

    def hold(self, force: Vector, torque: Vector) -> None:
        """Add a force in world axes and a torque in body axes to each step, until the next call."""
        self._held = force + torque

    def strike(self, impulse: Vector, at: Vector | None = None, twist: Vector = ZERO) -> None:
        """A blow in N s, at a point from the datum or else at the centre of mass, and an angular
        one in N m s. All in body axes.
        """
        if at is not None:
            twist = add(twist, cross(add(at, self.centre, -1), impulse))
        self.velocity = add(self.velocity, self.to_world(impulse), 1 / self.mass_kg)
        self.rates = add(self.rates, apply(self.inverse_inertia, twist))
        x, y, z, felt_s = self._felt
        self._felt = (*add((x, y, z), impulse), felt_s)

    def read_accelerometer(self) -> Vector:
        """The mean specific force in body axes since the last reading, blows included."""
        x, y, z, felt_s = self._felt
        self._felt = (0.0,) * 4
        force = scale((x, y, z), 1 / felt_s) if felt_s else ZERO
        north, east, down = self._held[:3]
        if north or east or down:
            force = add(force, self.to_body((north, east, down)))
        return scale(force, 1 / self.mass_kg)

    @property
    def rotation(self) -> Matrix:
        """From body to world axes. Its rows are north, east and down as the body sees them."""
        w, x, y, z = self.attitude
        return (
            (1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
            (2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
            (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
        )

    def to_world(self, vector: Vector) -> Vector:
        return apply(self.rotation, vector)

    def to_body(self, vector: Vector) -> Vector:
        return apply_transposed(self.rotation, vector)

    @property
    def euler(self) -> Vector:
        """Roll, pitch, and the heading from 0 to 2π. Exact with the nose straight up or down."""
        w, x, y, z = self.attitude
        both, apart = math.atan2(z + x, w - y), math.atan2(z - x, w + y)
        pitch = 2 * math.atan2(math.hypot(w + y, z - x), math.hypot(w - y, z + x)) - math.pi / 2
        return math.remainder(both - apart, math.tau), pitch, (both + apart) % math.tau

    def set_euler(self, roll: float, pitch: float, heading: float) -> None:
        """For the start of a flight."""
        cr, cp, ch = (math.cos(angle / 2) for angle in (roll, pitch, heading))
        sr, sp, sh = (math.sin(angle / 2) for angle in (roll, pitch, heading))
        self.attitude = (
            cr * cp * ch + sr * sp * sh,
            sr * cp * ch - cr * sp * sh,
            cr * sp * ch + sr * cp * sh,
            cr * cp * sh - sr * sp * ch,
        )


def _invert(inertia: Matrix) -> Matrix:
    x, y, z = inertia
    if not all(map(math.isclose, (x[1], x[2], y[2]), (y[0], z[0], z[1]))):
        raise ValueError("the inertia tensor must be symmetric")
    volume = dot(x, cross(y, z))
    if not (x[0] > 0 and cross(x, y)[2] > 0 and volume > 0):
        raise ValueError("the inertia tensor must be positive definite")
    share = 1 / volume
    return scale(cross(y, z), share), scale(cross(z, x), share), scale(cross(x, y), share)
