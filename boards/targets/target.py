"""What the rig needs from anything that runs the firmware: a byte stream that may break."""

from typing import Protocol


class Target(Protocol):
    """Running firmware, reached as MAVLink bytes."""

    patience_s: float
    """How long a silence means that the firmware is gone."""

    def write(self, data: bytes) -> None:
        """Send bytes. Never blocks for longer than `patience_s`."""

    def read(self, timeout_s: float) -> bytes:
        """Return what has arrived, waiting at most `timeout_s` for the first byte."""

    def close(self) -> None:
        """Release the port and end whatever this target started."""
