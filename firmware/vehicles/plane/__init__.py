"""The fixed-wing aircraft. The defaults suit a light single-engined aeroplane."""

from firmware import params
from firmware.declarations import Declarations

# It still lands on this much less than the usual margin, with 3% of its ticks late.
EXTRA_HEAP = -6_000

declare = Declarations(params.declare)
