"""Regular expressions that are compiled when they are first used.

A small check uses few of those that the modules define, and compiling all costs a tenth of it.
"""

import re
from typing import cast


class _OnFirstUse:
    def __init__(self, pattern: str, flags: int) -> None:
        self._given = pattern, flags

    def __getattr__(self, name: str) -> object:
        found = self.__dict__[name] = getattr(re.compile(*self._given), name)
        return found


def regex(text: str, flags: int = 0) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _OnFirstUse(text, flags))
