"""Lay out an integration target as ansible-test does, and list the runs that it makes."""

from __future__ import annotations

import argparse
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml
from core_sdist import TARGETS
from runme_scripts import Invocation, Shell
from shell_words import UNKNOWN

HOST = "testhost ansible_connection=local ansible_pipelining=yes ansible_python_interpreter=python3"
WINDOWS_HOST = "testhost ansible_connection=winrm ansible_host=192.0.2.1 ansible_user=tester"
# ansible-test writes these beside the targets.
HARNESS = {
    "inventory": f"[testgroup]\n{HOST}\n",
    "inventory.winrm": f"[windows]\n{WINDOWS_HOST}\n",
    "inventory.empty": "",
    "integration.cfg": "",
}
# Their values must not be taken for playbooks.
OTHER_VALUED_OPTIONS = (
    "-t --tags --skip-tags -l --limit -f --forks -c --connection -u --user -M --module-path -T"
    " --timeout --start-at-task --vault-id --vault-password-file --vault-pass-file --become-user"
    " --become-method --become-password-file --connection-password-file --ssh-extra-args"
).split()


@dataclass(frozen=True)
class Run:
    playbooks: tuple[str, ...]
    options: tuple[str, ...]
    folder: Path
    environment: tuple[tuple[str, str], ...]
    may_fail: bool = False


def lay_out(name: str, source: Path, root: Path) -> Path:
    """Copy only what the target needs, since other targets' names would explain its own."""
    target = root / TARGETS / name
    if not target.exists() and (source / TARGETS / name).is_dir():
        shutil.copytree(source / TARGETS / name, target)
        for file, text in HARNESS.items():
            (target.parent.parent / file).write_text(text)
        for needed in _needs(target):
            lay_out(needed, source, root)
    return target


def runs_of(target: Path) -> list[Run | None]:
    """None stands for a command whose playbook, inventory or variables cannot be read."""
    harness = target.parent.parent
    is_windows = "windows" in _aliases(target)
    environment = {
        "ANSIBLE_CONFIG": str(harness / "integration.cfg"),
        "ANSIBLE_INVENTORY": str(harness / "inventory.empty"),
        "INVENTORY_PATH": str(harness / ("inventory.winrm" if is_windows else "inventory")),
        "OUTPUT_DIR": "/tmp/output",
    }
    if (target / "runme.sh").exists():
        variables = {key: [value] for key, value in environment.items()}
        shell = Shell(target, {**variables, "@": [], "PWD": [str(target)]})
        return [_run(each) for each in shell.read(target / "runme.sh")]
    if not any((target / part).is_dir() for part in ("tasks", "defaults", "meta")):
        return []
    play = {
        "hosts": "windows" if is_windows else "testhost",
        "gather_facts": "gather_facts/yes" in _aliases(target)
        or not (is_windows or "gather_facts/no" in _aliases(target)),
        "vars": {"output_dir": environment["OUTPUT_DIR"]},
        "roles": [target.name],
    }
    if is_windows:
        play["vars"]["win_output_dir"] = r"C:\ansible_testing"
    (harness / "play.yml").write_text(yaml.safe_dump([play], sort_keys=False))
    environment["ANSIBLE_ROLES_PATH"] = str(target.parent)
    arguments = ["play.yml", "-i", environment["INVENTORY_PATH"]]
    return [_run(Invocation(arguments, harness, environment, may_fail=False))]


def _run(invocation: Invocation) -> Run | None:
    folder = invocation.folder
    settings = {k: v for k, v in invocation.environment.items() if k.startswith("ANSIBLE_")}
    try:
        given, rest = _parser().parse_known_args(invocation.arguments)
    except argparse.ArgumentError:
        return None
    playbooks = [word for word in rest if not word.startswith("-")]
    inventories = given.inventory or [settings.get("ANSIBLE_INVENTORY", UNKNOWN)]
    files = [
        *playbooks,
        *(each for each in inventories if "," not in each),
        *(each[1:] for each in given.extra_vars if each.startswith("@")),
    ]
    options = [f"-i{each}" for each in inventories] + [f"-e{e}" for e in given.extra_vars if e]
    paths = [settings.get(f"ANSIBLE_{key}", "") for key in ("ROLES_PATH", "COLLECTIONS_PATH")]
    if UNKNOWN in "".join([*options, *paths]) or not playbooks:
        return None
    if not all(os.path.exists(folder / each) for each in files):
        return None
    known = sorted((key, value) for key, value in settings.items() if UNKNOWN not in value)
    return Run(tuple(playbooks), tuple(options), folder, tuple(known), invocation.may_fail)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-i", "--inventory", "--inventory-file", action="append", default=[])
    parser.add_argument("-e", "--extra-vars", action="append", default=[])
    parser.add_argument(*OTHER_VALUED_OPTIONS)
    return parser


def _aliases(target: Path) -> list[str]:
    path = target / "aliases"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [line.partition("#")[0].strip() for line in lines]


def _needs(target: Path) -> list[str]:
    prefixes = ("needs/target/", "setup/once/", "setup/always/")
    names = [alias.split("/")[2] for alias in _aliases(target) if alias.startswith(prefixes)]
    for path in target.glob("meta/main.y*ml"):
        for each in (yaml.safe_load(path.read_bytes()) or {}).get("dependencies") or []:
            names.append(each if isinstance(each, str) else each.get("role") or each["name"])
    return names
