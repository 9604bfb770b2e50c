"""A battery whose voltage falls as it empties, and sags under load."""

from typing import Protocol

import numpy as np

# A lithium polymer cell at rest. Past empty it collapses.
_CHARGES = np.array([-0.03, 0.0, 0.05, 0.2, 0.5, 0.8, 1.0])
_CELL_VOLTS = np.array([0.0, 3.3, 3.6, 3.72, 3.84, 4.03, 4.2])
_SAG_LAG_S = 0.05
_COULOMBS_A_MAH = 3.6
_CHARGE_STEP = 1e-4  # between two readings of the curve


class Pack(Protocol):
    @property
    def cells(self) -> int: ...

    @property
    def capacity_mah(self) -> float: ...

    @property
    def resistance_ohm(self) -> float: ...


class Battery:
    def __init__(self, pack: Pack, charge: float) -> None:
        self._pack = pack
        self.charge = charge
        self.used_mah = self.amperes = self._sag_volts = 0.0
        self._read_curve()
        self.volts = self._rest_volts

    def draw(self, amperes: float, dt: float) -> None:
        pack, used_mah = self._pack, amperes * dt / _COULOMBS_A_MAH
        self.amperes = amperes
        self.used_mah += used_mah
        self.charge -= used_mah / pack.capacity_mah
        if self._read_at - self.charge > _CHARGE_STEP:
            self._read_curve()
        self._sag_volts += (
            (amperes * pack.resistance_ohm - self._sag_volts) * dt / (dt + _SAG_LAG_S)
        )
        self.volts = max(self._rest_volts - self._sag_volts, 0.0)

    def _read_curve(self) -> None:
        self._read_at = self.charge
        self._rest_volts = self._pack.cells * float(np.interp(self.charge, _CHARGES, _CELL_VOLTS))
