"""Reads the sentences that the bundler has moved to a file, to spare the heap."""

FILE = "sentences.txt"

_file = open(__file__[: __file__.rfind("/") + 1] + FILE, "rb")  # noqa: SIM115


def read_sentence(place: int) -> str:
    """`place` is the offset in the file times 256, plus the length."""
    _file.seek(place >> 8)
    return str(_file.read(place & 0xFF), "utf-8")
