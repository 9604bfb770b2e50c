"""A craft that flies on thrusters and gyros alone. It is given its layout as parameters."""

from firmware import params
from firmware.declarations import Declarations

declare = Declarations(params.declare)

# Bytes beyond what its code's size suggests, for the allocator's tables. Only the host reads this.
EXTRA_HEAP = 12_000
