"""The one error that stops a check."""


class CannotCheck(Exception):
    """The input or the settings are unusable; the message tells the user why."""
