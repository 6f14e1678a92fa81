"""Measure the CPU time and peak memory of `lintrules check`, beside `ansible-lint --offline`.

Both must be on PATH. They work on copies, so the corpus stays as it is.
"""

from __future__ import annotations

import argparse
import fnmatch
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from statistics import median, median_high

from corpus import projects_in
from endless_projects import ENDLESS
from generated_inputs import ONE_PLAYBOOK, grown_inventory, write_project_with_roles
from growing_projects import SHAPES
from growth import endless, growth
from measuring import Cost, measure

import lintrules as package

PARTS = ("projects", "one-file", "roles", "hosts", "growth", "endless")
HOST_COUNTS = (50, 5000)
PARSE_ONLY = Path(__file__).resolve().with_name("parse_only.py")
# Each program prints these only once it has been through the files.
LINTRULES_SUMMARY = re.compile(r"^Followed (\d+ of \d+ tasks?)", re.MULTILINE)
ANSIBLE_LINT_SUMMARY = re.compile(r"\d+ failure\(s\), \d+ warning\(s\) (?:in|on) [1-9]\d* files")


def main() -> None:
    options = parse_arguments()
    versions = [f"{name} {version(name)}" for name in ("lintrules", "ansible-lint", "ansible-core")]
    print(f"{', '.join(versions)}, Python {platform.python_version()}, {os.cpu_count()} cores")
    print(
        f"CPU is user and system time, with children: the median of {options.repeat} runs or more,"
    )
    print("the least of them in growth and endless, and one run of ansible-lint on a project.")
    print("Memory is the peak of the largest process.")
    compile_lintrules()
    measured = {"projects": projects, "one-file": one_file, "roles": roles, "hosts": hosts}
    gates = {"growth": growth, "endless": endless}
    failures: list[str] = []
    for part in options.parts:
        print(f"\n{part}", flush=True)
        if part in gates:
            failures += gates[part](options.shapes, options.repeat)
        else:
            measured[part](options)
    if failures:
        sys.exit("\n".join(["", *failures]))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", type=Path, nargs="?", help="a folder that holds one folder for each project"
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, help="default: all that can run")
    parser.add_argument("--projects", nargs="+", metavar="NAME", help="default: all")
    parser.add_argument("--shapes", nargs="+", default=["*"], metavar="GLOB", help="default: all")
    parser.add_argument("--skip-ansible-lint", action="store_true", help="it takes minutes")
    parser.add_argument("--repeat", type=int, default=3, metavar="N", help="default: 3")
    parser.add_argument(
        "--roles", type=int, default=50, metavar="N", help="compare N with 10 N (default: 50)"
    )
    parser.add_argument(
        "--hosts",
        nargs=3,
        metavar=("PROJECT", "PLAYBOOK", "INVENTORY"),
        help="what the hosts part grows: a project of the corpus, and two paths inside it",
    )
    options = parser.parse_args()
    if options.repeat < 1 or options.roles < 1:
        parser.error("--repeat and --roles must be at least 1")
    can_run = {"projects": options.corpus, "hosts": options.hosts}
    options.parts = options.parts or [part for part in PARTS if can_run.get(part, True)]
    if not options.corpus and not can_run.keys().isdisjoint(options.parts):
        parser.error("the projects and hosts parts need a corpus")
    if not any(fnmatch.filter([*SHAPES, *ENDLESS], each) for each in options.shapes):
        parser.error(f"--shapes matches none of {', '.join([*SHAPES, *ENDLESS])}")
    if "hosts" in options.parts and not options.hosts:
        parser.error("the hosts part needs --hosts")
    return options


def compile_lintrules() -> None:
    """As pip does for ansible-lint. An editable install may have no bytecode, or be barred from
    writing it, and each run would then pay for compiling the source."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", *package.__path__], check=True)


def projects(options: argparse.Namespace) -> None:
    """A shared machine changes speed within minutes, so the programs run at the same time."""
    for project in projects_in(options.corpus, options.projects):
        with (
            scratch_project(project) as folder,
            scratch_project(project) as other,
            ThreadPoolExecutor(1) as pool,
        ):
            theirs = None if options.skip_ansible_lint else pool.submit(ansible_lint, other, 1)
            runs, parsings = [], []
            while len(runs) < options.repeat or (theirs and not theirs.done()):
                runs.append(lintrules(folder))
                parsings.append(parsing_seconds(folder))
            ours, parsing = median_high(runs), median(parsings)
            print_row(project.name, ours, f"{ours.output}; {len(runs)} runs")
            note = f"lintrules takes {ours.seconds / parsing:.1f} times as long"
            print(f"  {'  parsing alone':24}{parsing:8.2f} s{'':12}{note}", flush=True)
            if theirs:
                print_theirs(theirs.result(), ours)


def one_file(options: argparse.Namespace) -> None:
    with scratch_project() as folder:
        (folder / "site.yml").write_text(ONE_PLAYBOOK, encoding="utf-8")
        # By turns, so that a change in the machine's speed falls on both.
        ours, theirs = [], []
        for _ in range(options.repeat):
            ours += (lintrules(folder, "site.yml") for _ in range(3))
            theirs += [] if options.skip_ansible_lint else [ansible_lint(folder, 1, "site.yml")]
        cost = median_high(ours)
        print_row("site.yml", cost, cost.output)
        if theirs:
            print_theirs(median_high(theirs), cost)


def roles(options: argparse.Namespace) -> None:
    seconds = []
    for count in (1, options.roles, 10 * options.roles):
        with scratch_project() as folder:
            write_project_with_roles(folder, count)
            seconds.append(timed(f"roles: {count}", folder, options.repeat).seconds)
    one, few, many = seconds
    print(f"  ten times the roles cost {many / few:.1f} times as much")
    # Start-up is a large share of the smaller run, and flatters the ratio.
    if few > one:
        print(f"  and {(many - one) / (few - one):.1f} times, less the cost of the one-role run")


def hosts(options: argparse.Namespace) -> None:
    name, playbook, inventory = options.hosts
    (project,) = projects_in(options.corpus, [name])
    seconds = []
    for count in HOST_COUNTS:
        with scratch_project(project) as folder:
            try:
                grown = grown_inventory((project / inventory).read_text(encoding="utf-8"), count)
            except (OSError, ValueError) as error:
                sys.exit(f"--hosts: {error}")
            # Beside the original, so that the same group_vars apply.
            file = (folder / inventory).with_name("grown-inventory")
            file.write_text(grown, encoding="utf-8")
            cost = timed(f"hosts: {count}", folder, options.repeat, playbook, "-i", str(file))
            seconds.append(cost.seconds)
    few, many = HOST_COUNTS
    print(f"  {many} hosts cost {seconds[1] / seconds[0]:.1f} times as much as {few}")


@contextmanager
def scratch_project(original: Path | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "project")
        if original:
            shutil.copytree(original, folder, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        # Both programs look for settings up to the top of a repository.
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        yield folder


def lintrules(folder: Path, *arguments: str) -> Cost:
    cost = measure(["lintrules", "check", *arguments], folder)
    summary = LINTRULES_SUMMARY.search(cost.output)
    if cost.status not in (0, 1) or not summary:
        sys.exit(f"lintrules did not finish:\n{cost.output[-2000:]}")
    return cost._replace(output=f"followed {summary[1]}")


def timed(label: str, folder: Path, repeat: int, *arguments: str) -> Cost:
    cost = median_high(lintrules(folder, *arguments) for _ in range(repeat))
    print_row(label, cost, cost.output)
    return cost


def ansible_lint(folder: Path, repeat: int, *arguments: str) -> Cost:
    def run(*words: str) -> Cost:
        with tempfile.TemporaryDirectory() as empty:
            variables = {
                # In place of the folder that holds the lintrules extension.
                "ANSIBLE_LINT_CUSTOM_RULESDIR": empty,
                "ANSIBLE_HOME": f"{empty}/.ansible",
                "XDG_CACHE_HOME": f"{empty}/.cache",
            }
            shutil.rmtree(folder / ".ansible", ignore_errors=True)
            return measure(["ansible-lint", "--offline", *words], folder, variables)

    if "lintrules" in run("--list-tags").output.replace(sys.prefix, ""):
        sys.exit("ansible-lint loads the lintrules extension, which would count against it")
    cost = median_high(run(*arguments) for _ in range(repeat))
    summary = ANSIBLE_LINT_SUMMARY.search(cost.output)
    if cost.status not in (0, 2) or not summary:
        sys.exit(f"ansible-lint did not finish:\n{cost.output[-2000:]}")
    return cost._replace(output=summary[0])


def print_theirs(cost: Cost, ours: Cost) -> None:
    ratio = cost.seconds / ours.seconds
    print_row("  ansible-lint", cost, f"{ratio:.1f} times as long; {cost.output}")


def parsing_seconds(folder: Path) -> float:
    cost = measure([sys.executable, str(PARSE_ONLY)], folder)
    if cost.status:
        sys.exit(cost.output)
    return float(cost.output)


def print_row(label: str, cost: Cost, note: str) -> None:
    print(f"  {label:24}{cost.seconds:8.2f} s{cost.megabytes:6.0f} MB   {note}", flush=True)


if __name__ == "__main__":
    main()
