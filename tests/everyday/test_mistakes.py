"""Thirty model-written mistakes in one realistic project. Those without a rule are not found."""

import json
import shutil
from pathlib import Path

import pytest

import lintrules

HERE = Path(__file__).parent
MISTAKES = [each for each in json.loads((HERE / "mistakes.json").read_bytes()) if each["rule"]]


def said_of(folder, edits=()):
    shutil.copytree(HERE / "project", folder)
    for edit in edits:
        path = folder / edit["path"]
        path.write_text(path.read_text().replace(edit["old"], edit["new"]))
    return {(each.rule, each.subject) for each in lintrules.check(folder).findings}


@pytest.fixture(scope="module")
def said_before(tmp_path_factory):
    return said_of(tmp_path_factory.mktemp("clean") / "project")


def test_without_a_mistake_only_its_restarts_lack_a_wait(said_before):
    assert {rule for rule, _ in said_before} == {"restart-without-wait"}


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda each: each["name"])
def test_a_mistake(tmp_path, said_before, mistake):
    new = said_of(tmp_path / "project", mistake["edits"]) - said_before
    assert {rule for rule, _ in new} == {mistake["rule"]}
