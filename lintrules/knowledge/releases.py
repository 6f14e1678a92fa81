"""The releases of ansible-core, and all that differs between them. `make releases` proves it."""

import re
from enum import Enum
from typing import NamedTuple

from lintrules.errors import CannotCheck


class Release(NamedTuple):
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"

    def has(self, change: "Change") -> bool:
        return self >= change.since


RELEASES = tuple(Release(2, minor) for minor in range(16, 23))
OLDEST, NEWEST = RELEASES[0], RELEASES[-1]
_WRITTEN = re.compile(r"([0-9]{1,3})\.([0-9]{1,3})(?:\.[0-9]\w{0,12}(?:\.\w{1,12})?)?")


def release_of(version: str) -> Release | None:
    found = _WRITTEN.fullmatch(version.strip())
    return Release(int(found[1]), int(found[2])) if found else None


def named_release(version: str, where: str) -> Release:
    """One that the user has asked for, which may be newer than any that we know."""
    release = release_of(version)
    # 9.0 and its like number the `ansible` bundle.
    if release is None or release < OLDEST or release.major > NEWEST.major + 1:
        raise CannotCheck(
            f"{where}: '{version}' is not a known release of ansible-core;"
            f" choose one from {OLDEST} to {NEWEST}"
        )
    return release


class Change(Enum):
    """How evaluation changed, with the minor release that brought it."""

    BOOLEAN_CONDITIONS = 19, "a condition must give a boolean"
    EXPRESSION_CONDITIONS = 19, "a condition is one expression, and is no longer templated first"
    NATIVE_VALUES = 19, "a template keeps its numbers and its none"
    TEXT_STAYS_TEXT = 19, "text that spells a list, a mapping or a boolean stays text"
    LAZY_CONTAINERS = 19, "only the entry that is read is templated"
    UNDEFINED_PASSES_FILTERS = 19, "a filter hands an undefined value on"
    TYPE_TESTS_NEED_A_VALUE = 19, "`is string`, `is none` and their like fail on an undefined value"
    NO_ELSE_IS_NO_VALUE = 19, "an `if` without `else` gives no argument, and escapes `default`"
    LATE_PLUGINS = 19, "a filter or test in an `if` is looked up only when it is reached"
    RANGES_NOT_STORED = 19, "a range cannot be a value"
    WHOLE_MAPPING_ITEM = 19, "`with_items` takes a mapping as one item"
    OMIT_DROPS_ENTRIES = 19, "`omit` removes its entry from a list or mapping"
    TYPED_OVERRIDES = 19, "a `#jinja2:` header takes only real booleans"
    FIRST_FOUND_WITHOUT_FOLDER = 19, "the `first_found` lookup searches no files folder"
    DELEGATE_COMES_FIRST = 19, "`delegate_to` fails even where `when` is false"
    UNDEFINED_ALWAYS_FAILS = 19, "`error_on_undefined_vars` is ignored"
    LOOP_HAS_NO_SKIPPED = 21, "the result of a loop that ran has no `skipped`"

    def __init__(self, minor: int, words: str) -> None:
        self.since = Release(2, minor)
        self.words = words


class Place(Enum):
    PLAY = "a play's keyword"
    LOOP_CONTROL = "a key of loop_control"
    ARGUMENT = "an argument"
    CONNECTION = "a connection"
    FORM = "a way to write a keyword"


class Feature(NamedTuple):
    """Something that only some releases accept."""

    place: Place
    name: str
    # For an argument.
    module: str = ""
    # The first minor release that has it, and the first that no longer does.
    since: int = 0
    until: int = 0
    instead: str = ""


LISTED_VARS = Feature(Place.FORM, "`vars` as a list", until=18, instead="write one mapping")
MAPPED_REGISTER = Feature(Place.FORM, "`register` as a mapping", since=21)
OWN_RESULT = Feature(Place.FORM, "`_task`", since=21, instead="read the registered name")
KEYWORD_AS_FACT = Feature(Place.FORM, "a fact named as a Python keyword", since=19)
NULL_PATH = Feature(Place.FORM, "an empty `path` of stat", since=19)
_YUM_OPTIONS = """async deltarpm_metadata_percentage gpgcakey http_caching keepalive
metadata_expire_filter mirrorlist_expire protect ssl_check_cert_permissions ui_repoid_vars"""
FEATURES = (
    Feature(Place.PLAY, "validate_argspec", since=20),
    Feature(Place.LOOP_CONTROL, "break_when", since=18),
    Feature(Place.ARGUMENT, "public", "import_role", since=17),
    Feature(Place.ARGUMENT, "rescuable", "include_role", since=21),
    Feature(Place.ARGUMENT, "install_repoquery", "dnf", until=20),
    Feature(Place.ARGUMENT, "gpg_whitelist", "git", until=21, instead="write `gpg_allowlist`"),
    Feature(Place.ARGUMENT, "keepcache", "yum_repository", until=20),
    *(Feature(Place.ARGUMENT, name, "yum_repository", until=22) for name in _YUM_OPTIONS.split()),
    *(
        Feature(Place.CONNECTION, name, until=21, instead="use the `ssh` connection")
        for name in ("paramiko", "paramiko_ssh")
    ),
)
