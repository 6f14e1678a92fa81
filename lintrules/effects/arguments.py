"""A module's arguments, as the effects ask for them."""

from lintrules.effects.kinds import (
    Write,
    WriteKind,
    clean_path,
)
from lintrules.jinja.operations import to_flag
from lintrules.values.terms import Value, to_text


class Arguments(dict[str, Value]):
    """A module's evaluated arguments, with the text of the file that it deploys, if known."""

    content: str | None = None
    is_delegated = False

    def first(self, *names: str) -> Value:
        for name in names:
            if (value := self.get(name)) is not None:
                return value
        return None

    def text(self, *names: str) -> str | None:
        value = self.first(*names)
        return None if value is None else to_text(value)

    def flag(self, *names: str) -> bool:
        """Whether it is on, or may be."""
        return to_flag(self.first(*names)) is not False

    def write(self, path: Value, kind: WriteKind) -> Write:
        mode = self.get("mode")
        mode = f"{mode:04o}" if type(mode) is int else self.text("mode")
        owner, group, in_place = self.text("owner"), self.text("group"), self.flag("unsafe_writes")
        return Write(clean_path(path), kind, owner, group, mode, in_place=in_place)
