"""A finding's level and witness must name runs that really fail, and no finding means none does."""

import os
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from guarded_plays import FAMILIES, OTHER_FAMILY, PLATFORM, RESULTS, Play
from guarded_runs import Run, real_runs
from projects import analyse_arguments

BATCH = 40
QUICK = range(BATCH)
# The longer run has other seeds, since the quick ones have been run already.
SEEDS = range(BATCH, BATCH + int(os.environ.get("LINTRULES_SEEDS", "0"))) or QUICK
BATCHES = [SEEDS[start : start + BATCH] for start in range(0, len(SEEDS), BATCH)]
KINDS = {"error", "warning", "clean"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text_of(play):
    plain = {"hosts": "all", "gather_facts": True, "vars": play.defaults, "tasks": play.tasks}
    return yaml.safe_dump([plain], sort_keys=False, width=1000)


def findings_of(play, monkeypatch):
    folder = Path(f"seed{play.seed}")
    folder.mkdir()
    (folder / "site.yml").write_text(text_of(play))
    (folder / "hosts.ini").write_text("web1\n")
    with monkeypatch.context() as patch:
        patch.chdir(folder)
        found = analyse_arguments(["site.yml", "-i", "hosts.ini"]).findings
        # That rule says that a task is skipped, and not that a run fails.
        return [each for each in found if each.rule != "impossible-condition"]


def named_by(witness, play):
    """The values that a witness gives to switches, or None if it describes no run of this play."""
    named = {}
    for clause in witness:
        name, _, word = clause.partition(" is ")
        if name in play.defaults and word in ("on", "off"):
            value = word == "on"
        elif name == PLATFORM and re.fullmatch(r"\S+", word):
            value = word if word in FAMILIES else OTHER_FAMILY
        else:
            return None
        if named.setdefault(name, value) != value:
            return None
    return named


def runs_with(values, runs):
    return [run for run in runs if values.items() <= run.setting.items()]


def why_not_always(task, runs):
    """Empty if some of the runs get to the task, and all of those fail there."""
    arrived = [run for run in runs if task in run.reached]
    if not arrived:
        return f"every run is stopped before it: {[run.setting for run in runs]}"
    passed = [run.setting for run in arrived if task not in run.failed]
    return f"it does not fail with {passed}" if passed else ""


def why_wrong(finding, play, runs):
    named = named_by(finding.witness, play)
    if named is None:
        return "its witness is malformed"
    if not finding.task:
        return "it names no task"
    if not play.has_platform:
        named.pop(PLATFORM, None)
    values = play.defaults if finding.level == "error" else play.defaults | named
    return why_not_always(finding.task.name, runs_with(values, runs))


def disagreements(play, runs, findings):
    if not findings:
        failures = ((task, run.setting) for run in runs for task in run.failed)
        return [
            f"missed: {task} fails with {setting}"
            for task, setting in failures
            if play.reads[task] in RESULTS or not play.demands(play.reads[task])
        ][:1]
    reasons = ((each, why_wrong(each, play, runs)) for each in findings)
    return [f"wrong {each.level} at line {each.at.line}: {why}" for each, why in reasons if why]


def report(play, findings, problems):
    shown = [
        f"{each.level}[{each.rule}] at line {each.at.line} ({each.task and each.task.name}): "
        f"{each.message}; witness {each.witness}"
        for each in findings
    ]
    return "\n".join([f"==== seed {play.seed}", text_of(play), *shown, *problems])


def real_kind(play, runs):
    by_default = runs_with(play.defaults, runs)
    if not all(why_not_always(task, by_default) for task in play.reads):
        return "error"
    return "warning" if any(run.failed for run in runs) else "clean"


def reported_kind(findings):
    levels = {each.level for each in findings}
    return next((level for level in ("error", "warning", "note") if level in levels), "clean")


@pytest.mark.parametrize("seeds", BATCHES, ids=lambda seeds: f"{seeds[0]}-{seeds[-1]}")
def test_findings_name_the_runs_that_fail(seeds, monkeypatch):
    plays = [Play(seed) for seed in seeds]
    reports, real, reported = [], set(), set()
    for play, runs in zip(plays, real_runs(plays), strict=True):
        findings = findings_of(play, monkeypatch)
        real.add(real_kind(play, runs))
        reported.add(reported_kind(findings))
        if problems := disagreements(play, runs, findings):
            reports.append(report(play, findings, problems))
    if reports:
        score = f"{len(plays) - len(reports)} of {len(plays)} plays agree"
        pytest.fail("\n\n".join([score, *reports]), pytrace=False)
    if seeds == QUICK:
        assert real == KINDS
        assert reported >= KINDS


def test_running_without_forks_changes_nothing():
    plays = [Play(seed) for seed in (8, 12)]
    runs = real_runs(plays, forks=True)
    assert any(run.failed for each in runs for run in each)
    assert real_runs(plays) == runs


@pytest.mark.parametrize(
    ("level", "witness", "is_right"),
    [
        ("error", (), False),
        ("warning", (), False),
        ("warning", ("sw_a is on",), True),
        ("warning", ("sw_a is off",), False),
        ("note", ("os_family is Alpine",), True),
        ("warning", ("os_family is Debian",), False),
        ("warning", ("sw_a is on", "os_family is RedHat"), False),
        ("warning", ("sw_a is off", "sw_a is on"), False),
        ("warning", ("sw_a is true",), False),
    ],
)
def test_how_a_witness_is_judged(level, witness, is_right):
    """RedHat is stopped first. The task fails on other families, and wherever the switch is on."""
    runs = [
        Run(
            {"sw_a": is_on, PLATFORM: family},
            reached=["read"] * (family != "RedHat"),
            failed=["read"] * (family == OTHER_FAMILY or (is_on and family != "RedHat")),
        )
        for is_on in (False, True)
        for family in (*FAMILIES, OTHER_FAMILY)
    ]
    play = SimpleNamespace(defaults={"sw_a": False}, has_platform=True)
    finding = SimpleNamespace(level=level, witness=witness, task=SimpleNamespace(name="read"))
    assert (not why_wrong(finding, play, runs)) == is_right
