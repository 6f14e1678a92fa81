"""The generated tables are those of the installed release of ansible-core."""

import sys

import pytest
from generate_tables import FOLDER, changes, described_by

from lintrules.knowledge.core import table
from lintrules.knowledge.releases import RELEASES, RETIRED_ARGUMENTS, release_of
from lintrules.knowledge.signatures import core_signature


def test_the_tables_are_current():
    described = described_by(sys.executable)
    release = release_of(described["version"])
    assert described["tables"].keys() == {path.stem for path in FOLDER.glob("*.json")}
    stale = {name: changes(table(name, release), t) for name, t in described["tables"].items()}
    assert not any(stale.values()), "run `make tables`"


@pytest.mark.parametrize("release", RELEASES, ids=str)
def test_no_release_has_a_retired_argument(release):
    assert not [(m, a) for m, a in RETIRED_ARGUMENTS if core_signature(m, release).name_of(a)]
