"""The fixed-wing aircraft. The defaults suit a light single-engined aeroplane."""

from firmware import params
from firmware.declarations import Declarations

declare = Declarations(params.declare)
