"""What the link asks of a serial line. For readers and the type checker: no board loads it."""

from typing import Protocol


class Port(Protocol):
    def wait(self, timeout_ms: int) -> object:
        """Until there is a byte to read. The other two methods never wait."""

    def read(self, least: int) -> bytes:
        """What has come. Fewer than `least` bytes are of no use yet, and it may keep them back."""

    def write(self, data: bytes) -> object:
        """Bytes that the other end does not take may be lost."""
