"""Keeps watch on the traffic along a taxi route, a few aircraft at a time."""

from firmware.vehicles.plane.airfield.taxi_route import CLEAR_M, TaxiRoute
from firmware.vehicles.plane.airfield.traffic import Contact, Traffic

_AT_A_TIME = 2
_LOST_M = -1.0  # ranks silent traffic ahead of any that is heard


class Lookout:
    """A round of all contacts finds the nearest stop. A nearer one counts as soon as it is seen."""

    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic
        self.free_m = 0.0
        self.cause: "Contact | None" = None  # None also until the first round is over
        self.is_lost = False  # the cause is that it has fallen silent
        self.overridden: "list[int]" = []  # the addresses that the operator has said to pass
        self._unseen: "list[int]" = []
        self._nearest_m = 0.0
        self._nearest: "Contact | None" = None

    def look_again(self, free_m: float) -> None:
        """The way ahead has changed: go no further than this until all have been looked at."""
        self.free_m = free_m
        self.cause, self.is_lost = None, False
        self._begin_round()

    def override(self) -> None:
        """Set the present cause aside. Silent traffic is then taken to stand where it last was."""
        if self.is_lost:
            self._traffic.trust_the_silent()
        elif self.cause:
            self.overridden.append(self.cause.address)
        self.look_again(self.free_m)

    def update(self, route: TaxiRoute, reach_m: float, moved_m: float) -> None:
        self.free_m -= moved_m
        if self._nearest and self._nearest_m > 0:
            self._nearest_m = max(self._nearest_m - moved_m, 0.0)
        for _ in range(min(len(self._unseen), _AT_A_TIME)):
            self._look_at(self._unseen.pop(), route, reach_m)
        if not self._unseen:
            self._adopt()
            self._begin_round()

    def _look_at(self, address: int, route: TaxiRoute, reach_m: float) -> None:
        traffic, cause = self._traffic, self.cause
        contact, is_overridden = traffic.contacts.get(address), address in self.overridden
        free_m = CLEAR_M
        if contact and traffic.is_lost(contact, route, reach_m):
            free_m = _LOST_M
        elif contact:
            was_in_way = is_overridden or (cause is not None and cause.address == address)
            free_m = traffic.free_m(contact, route, reach_m, was_in_way)
        if is_overridden and free_m == CLEAR_M:
            self.overridden.remove(address)  # that conflict has passed, so the check re-arms
        elif free_m < self._nearest_m and (free_m == _LOST_M or not is_overridden):
            self._nearest_m, self._nearest = free_m, contact
            if free_m < self.free_m:
                self._adopt()

    def _adopt(self) -> None:
        self.free_m, self.cause = self._nearest_m, self._nearest
        self.is_lost = self._nearest_m == _LOST_M

    def _begin_round(self) -> None:
        contacts = self._traffic.contacts
        self._unseen = sorted(contacts)  # a dict's own order differs from one Python to another
        if self.overridden:
            self.overridden = [address for address in self.overridden if address in contacts]
        self._nearest_m, self._nearest = CLEAR_M, None
