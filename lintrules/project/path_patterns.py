"""Whether a path lies at or below one of some paths or shell-style patterns."""

import fnmatch


def is_under(path: str, patterns: list[str] | tuple[str, ...]) -> bool:
    return any(
        (path + "/").startswith(each.rstrip("/") + "/")
        or fnmatch.fnmatchcase(path + "/", each.rstrip("/") + "/*")
        for each in patterns
    )
