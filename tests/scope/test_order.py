"""Findings do not depend on the order in which playbooks or inventories are checked."""

import json
import os
from itertools import permutations

import pytest
from scratch_projects import write_files
from sharing_projects import INVENTORIES, PLAYBOOKS, project_files

from lintrules.analysis import analyse
from lintrules.configuration.loader import Configurations

SEEDS = range(int(os.environ.get("LINTRULES_SEEDS", "12")))
FIELDS = "rule level at message witness assumptions related route hosts".split()


def findings(folder, playbooks, inventories):
    runs = (
        f"[[runs]]\nplaybooks = {json.dumps(playbooks)}\n"
        f'inventories = ["inventories/{name}/hosts.ini"]\n'
        for name in inventories
    )
    write_files(folder, {".lintrules.toml": "".join(runs)})
    analysis = analyse(playbooks, settings_at=Configurations().settings_at)
    return [{name: getattr(each, name) for name in FIELDS} for each in analysis.findings]


def differences(first, second, folder):
    def places(found):
        return [f"{each['rule']} at {each['at'].path}:{each['at'].line}" for each in found]

    if places(first) != places(second):
        lines = [f"findings:\n  {places(first)}\n  {places(second)}"]
    else:
        lines = [
            f"{name} of {place}:\n  {one[name]}\n  {other[name]}"
            for place, one, other in zip(places(first), first, second, strict=True)
            for name in FIELDS
            if one[name] != other[name]
        ]
    return "\n".join(lines).replace(f"{folder}/", "")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shuffled", ["playbooks", "inventories"])
def test_every_order_gives_the_same_findings(shuffled, seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, project_files(seed))
    given = {"playbooks": PLAYBOOKS, "inventories": INVENTORIES}
    first, *others = permutations(given[shuffled])
    expected = findings(tmp_path, **given)
    for order in others:
        found = findings(tmp_path, **given | {shuffled: order})
        if found != expected:
            heading = f"seed {seed}, in {tmp_path}: {first} against {order}"
            pytest.fail(f"{heading}\n{differences(expected, found, tmp_path)}", pytrace=False)


def test_the_projects_draw_findings(tmp_path, monkeypatch):
    drawn = []
    for seed in SEEDS:
        folder = tmp_path / str(seed)
        write_files(folder, project_files(seed))
        monkeypatch.chdir(folder)
        drawn.append(findings(folder, PLAYBOOKS, INVENTORIES))
    assert sum(map(bool, drawn)) >= len(SEEDS) * 2 / 3
    rules = {each["rule"] for found in drawn for each in found}
    assert rules >= {"undefined-variable", "masked-failure"}
