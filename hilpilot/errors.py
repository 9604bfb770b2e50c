"""The error that only the Python API raises."""


class Refused(Exception):
    """The vehicle would not do as it was told. The text is its reason."""
