"""The two ways in which a target fails."""


class SetupError(Exception):
    """The target cannot be used as asked. The message gives the remedy."""


class TargetError(Exception):
    """The firmware died, fell silent or was unplugged. The message has its traceback, if any."""
