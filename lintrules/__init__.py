"""A static linter that follows a whole Ansible run."""

from lintrules.errors import CannotCheck

# Under `python -m` this file runs while the checked folder is still on the path, so it must not
# import `typing` or anything else that a project could bring along.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from lintrules.api import check

__all__ = ["CannotCheck", "check"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Importing any one module runs this file, and should not load the whole engine.
    if name == "check":
        from lintrules.api import check

        return check
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
