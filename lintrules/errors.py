"""The one error that stops a check, and what is told of any other."""


class CannotCheck(Exception):
    """The input or the settings are unusable; the message tells the user why."""


class GitFailure(CannotCheck):
    """Git could not answer, which says nothing about the project."""


def described(bug: Exception) -> str:
    """Its own message is left out, as that may quote any value of the project."""
    frame = bug.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    place = f" in {frame.tb_frame.f_globals.get('__name__')}:{frame.tb_lineno}" if frame else ""
    return f"internal error: {type(bug).__name__}{place}"
