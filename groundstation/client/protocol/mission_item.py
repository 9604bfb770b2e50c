"""A mission as the ground station holds it: a list of items whose row 0 is home."""

from dataclasses import dataclass

from groundstation.client.protocol.framing import mavlink

SEA_LEVEL_FRAMES = (mavlink.MAV_FRAME_GLOBAL, mavlink.MAV_FRAME_GLOBAL_INT)


@dataclass(frozen=True)
class MissionItem:
    """One MAVLink mission item. A jump's target counts rows from home, which is row 0."""

    command: int
    frame: int = 3
    lat_deg: float = 0.0
    lon_deg: float = 0.0
    alt_m: float = 0.0
    params: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    autocontinue: bool = True
