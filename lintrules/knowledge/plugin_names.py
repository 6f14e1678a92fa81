"""The filters, tests and lookups that Ansible knows by a short name."""

from jinja2 import filters, tests

from lintrules.knowledge.core import table
from lintrules.knowledge.releases import OLDEST, Release


def has_plugin(release: Release, kind: str, name: str) -> bool:
    return name in table("plugins", release)[kind]


# Those of every release.
LOOKUPS = frozenset(table("plugins", OLDEST)["lookup"])
FILTERS = frozenset({*filters.FILTERS, *table("plugins", OLDEST)["filter"]})
TESTS = frozenset({*tests.TESTS, *table("plugins", OLDEST)["test"]})
