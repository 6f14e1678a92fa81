"""The release of ansible-core that a project runs, by what its own files state."""

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ansible.release import __version__ as installed_version

from lintrules.knowledge.releases import NEWEST, OLDEST, Release, release_of
from lintrules.lazy_regex import regex
from lintrules.project.disk import Disk
from lintrules.project.name_files import wrappers_beside
from lintrules.project.project import Project
from lintrules.project.roots import folders_above, folders_of_one_owner, repository_of
from lintrules.project.tasks import leaves, parse_tasks
from lintrules.syntax.yaml_tree import Yaml, as_list, has_yaml_suffix

if TYPE_CHECKING:
    from packaging.specifiers import SpecifierSet

# The strongest evidence first.
_PIN_FILES = [
    re.compile(pattern)
    for pattern in (
        r"(?:uv|poetry|pdm|Pipfile)\.lock",
        r"requirements\.(?:txt|in)|constraints\.txt",
        r"pyproject\.toml|Pipfile|setup\.(?:cfg|py)",
        r"execution-environment\.ya?ml",
        r"[\w.-]*requirements[\w.-]*\.(?:txt|in)",
    )
]
_PACKAGE_MARKS = ("pyproject.toml", "setup.py", "setup.cfg")
_BUILDS = ("Vagrantfile", "Dockerfile", "Containerfile", ".travis.yml", ".gitlab-ci.yml")
_IN_A_VARIABLE = regex(r"""(?i)\bansible(?:_core)?[_.]version ?[:?]?[=-] ?["']?(\d+\.\d+[\d.]*)""")
_LISTS_OF_PACKAGES = (".packages", "/packages.txt", "/bindep.txt", "/Dockerfile", "/Containerfile")
# As dnf and apt take it.
_AS_A_PACKAGE = regex(r"(?m)^[^#\n]*?(?<![\w./-])ansible(?:-core)?[-=](2\.\d+\.\d+)")
_INSTALLS = regex(r"\b(?:pip[3x]?|brew) install [^#\n]*")
_SETS_UP_ANSIBLE = regex(
    r"/(?:(?:install|setup)[-_]ansible|ansible[-_](?:install|control\w*))/tasks/"
)
_LINE = regex(r"(?m)^[^#\n]+")
_RUNS_LOCALLY = regex(r"(?:-c|--connection)[ =]local\b|\bansible-pull\b")
_MANUALS = ("README", "INSTALL")
_PIN_IN_A_MANUAL = regex(r"(?i)(?<![\w./-])(ansible(?:-core)?) ?== ?(\d+\.\d+(?:\.\d+)?)")
_AS_ANSIBLE_PRINTS_IT = regex(r"\bansible(?:-playbook)? \[core (2\.\d+)")
_RELEASE_IN_A_MANUAL = regex(r"(?i)\bansible(?:-core)? v?(2\.\d+)")
_AS_ITS_VERSION = regex(r"(?i)\bansible \(?version (2\.\d+)[\d.]*\)?[ \t\r]*(?:\n|$|\]\()")
_WAS_TRIED = regex(r"(?is)\b(?:tested|used) (?:with|on|against)\b.{0,120}?ansible(?:-core)? v?2\.")
ABOUT_THE_RELEASE = (
    _INSTALLS,
    _AS_ANSIBLE_PRINTS_IT,
    _PIN_IN_A_MANUAL,
    _RELEASE_IN_A_MANUAL,
    _AS_ITS_VERSION,
    _WAS_TRIED,
)
_OLD_INCLUDE = regex(r"(?m)^[ -]*include: +\S+\.ya?ml")
_PINS_BELOW = regex(r"/requirements\.txt$|/requirements/[^/]+\.txt$")
_OF_A_CHORE = regex(r"doc|test|molecule|lint|example")
_BOUND = r"(?:[<>=!~]=|[<>^~])\s{0,3}[0-9][\w.*]{0,20}"
# As pip, Poetry, Pipenv and their lock files write it.
_PIN = regex(
    r"""(?<![\w./-])(ansible(?:[-_]core)?)(?:\[\w+\])?"""
    r"""(?:"\s+version = "|"?\s{0,3}[=:]\s{0,3}(?:\{[^{}]{0,2000}?"?version"?\s?[=:]\s?)?["']"""
    rf"""|\s{{0,3}}\(?(?={_BOUND}))((?:{_BOUND}|[0-9][\w.*]{{0,20}})(?:\s{{0,3}},\s{{0,3}}{_BOUND}){{0,5}})""",
    re.IGNORECASE,
)
_COMMENT = regex(r"(?:^|\s)#.*")
_ASSERTED = regex(
    r"""ansible_version\.(?:full|string) is version(?:_compare)?"""
    r"""\(\s*["']?([\w.]+)["']?,\s*["']([<>=]=?|[lg][te])["']\s*\)"""
)
_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "=": "=="}
# The bundle `ansible` 9 carries ansible-core 2.16, and so on back to 3.
_BUNDLE_OFFSET = 7
_CONCEIVABLE = [Release(2, minor) for minor in range(60)]


class ChosenRelease(NamedTuple):
    """As it was stated, which may lie outside the releases that we know."""

    stated: Release
    # A file, or words for a source that is none.
    source: str
    is_file: bool = False

    @property
    def release(self) -> Release:
        return min(max(self.stated, OLDEST), NEWEST)


def installed_release() -> ChosenRelease:
    return ChosenRelease(release_of(installed_version) or NEWEST, "the installed release")


def release_of_project(project: Project) -> ChosenRelease:
    installed = installed_release()
    for path, allowed, is_installed_by_it in _statements(project):
        is_open = _CONCEIVABLE[-1] in allowed
        if allowed and is_installed_by_it and not is_open:
            return ChosenRelease(max(allowed), path, is_file=True)
        if allowed and installed.stated not in allowed:
            nearest = min(allowed, key=lambda each: abs(each.minor - installed.stated.minor))
            return ChosenRelease(nearest, path, is_file=True)
    return installed


def _statements(project: Project) -> Iterator[tuple[str, list[Release], bool]]:
    """Each file with the releases that it allows, and whether pip takes the newest of them."""
    disk = project.disk
    folders = [each for each in folders_above(project.root) if project.holds(f"{each}/")]
    if not repository_of(project.root):
        # An archive of a Python package has its playbooks somewhere below the pins.
        above = folders_of_one_owner(project.root)
        packages = (
            n for n, f in enumerate(above) if any(disk.is_file(f"{f}/{m}") for m in _PACKAGE_MARKS)
        )
        folders = list(dict.fromkeys([*folders, *above[: next(packages, 0) + 1]]))
    for pattern in _PIN_FILES:
        for folder in folders:
            for path in (f"{folder}/{n}" for n in disk.entries(folder) if pattern.fullmatch(n)):
                yield from _pins_in(disk, path)
    for folder in folders:
        below = (
            n
            for n, is_folder in disk.entries(folder).items()
            if is_folder and not _OF_A_CHORE.search(n)
        )
        for path in (
            f"{folder}/{n}/{each}" for n in below for each in disk.entries(f"{folder}/{n}")
        ):
            if _PINS_BELOW.search(path) and not _OF_A_CHORE.search(os.path.basename(path)):
                yield from _pins_in(disk, path)
    builds = [f"{f}/{n}" for f in folders for n in disk.entries(f) if n.startswith(_BUILDS)]
    for path in builds:
        # A matrix of several releases shows no one of them to be the project's.
        if len(set(_PIN.findall(_COMMENT.sub("", disk.peek(path))))) == 1:
            yield from _pins_in(disk, path)
    for path in (each for each in project.files if each.endswith(_LISTS_OF_PACKAGES)):
        if len(versions := set(_AS_A_PACKAGE.findall(disk.peek(path)))) == 1:
            yield path, _allowed(min(versions)), True
    scripts = (each for each in wrappers_beside(project) if each.endswith((".sh", "Makefile")))
    for path in (*builds, *scripts):
        yield from _set_by_a_script(disk, path)
    yield from _installed_by_a_task(project)
    for path in project.files:
        if has_yaml_suffix(path) and "ansible_version." in disk.peek(path):
            if bounds := _asserted_bounds(disk, path):
                yield path, _allowed(bounds), False
    for path in filter(disk.is_file, (f"{folder}/meta/runtime.yml" for folder in folders)):
        if isinstance(tree := disk.parsed(path), dict):
            yield path, _allowed(str(tree.get("requires_ansible"))), False
    for path in (f"{f}/{n}" for f in folders for n in disk.entries(f) if n.startswith(_MANUALS)):
        yield from _installed_by_a_command(disk, [path])
        if len(shown := set(_AS_ANSIBLE_PRINTS_IT.findall(disk.peek(path)))) == 1:
            yield path, _allowed(min(shown)), True
        if len(pins := set(_PIN_IN_A_MANUAL.findall(disk.peek(path)))) == 1:
            name, version = min(pins)
            yield path, _allowed(version, is_bundle=name.lower() == "ansible"), True
        if (tested := _tested_with(disk.peek(path))) and _cannot_run_a_known_release(project):
            yield path, [tested], True


def _tested_with(manual: str) -> Release | None:
    """The newest that it names, if it asks for an old one, or was tried with only such."""
    demanded = _AS_ITS_VERSION.findall(manual)
    named = map(release_of, (*_RELEASE_IN_A_MANUAL.findall(manual), *demanded))
    newest = max(filter(None, named), default=OLDEST)
    return newest if newest < OLDEST and (demanded or _WAS_TRIED.search(manual)) else None


def _cannot_run_a_known_release(project: Project) -> bool:
    """A manual may be out of date, so the files must bear it out."""
    texts = (project.disk.peek(path) for path in project.files if has_yaml_suffix(path))
    return any(map(_OLD_INCLUDE.search, texts))


def _pins_in(disk: Disk, path: str) -> Iterator[tuple[str, list[Release], bool]]:
    pins = _PIN.findall(_COMMENT.sub("", disk.peek(path)))
    for name, bounds in sorted(pins, key=lambda pin: -len(pin[0]))[:1]:
        yield path, _allowed(bounds, is_bundle=name.lower() == "ansible"), True


def _set_by_a_script(disk: Disk, path: str) -> Iterator[tuple[str, list[Release], bool]]:
    if len(versions := set(_IN_A_VARIABLE.findall(disk.peek(path)))) == 1:
        yield path, _allowed(min(versions), is_bundle=not min(versions).startswith("2.")), True
    yield from _installed_by_a_command(disk, [path])


def _installed_by_a_command(
    disk: Disk, paths: list[str], command: re.Pattern[str] = _INSTALLS
) -> Iterator[tuple[str, list[Release], bool]]:
    """Of several that are capped, the newest. One that is not shows that any will do."""
    commands = ((path, each) for path in paths for each in command.findall(disk.peek(path)))
    pins = [
        (_allowed(bounds, is_bundle=name.lower() == "ansible"), path)
        for path, each in commands
        for name, bounds in _PIN.findall(each.replace("ansible@", "ansible=="))
    ]
    if pins and all(allowed and _CONCEIVABLE[-1] not in allowed for allowed, _ in pins):
        allowed, path = max(pins, key=lambda pin: pin[0][-1])
        yield path, allowed, True


def _installed_by_a_task(project: Project) -> Iterator[tuple[str, list[Release], bool]]:
    """On the controller, as the role's name shows, or on hosts that run playbooks themselves."""
    disk, tasks = project.disk, [path for path in project.files if "/tasks/" in path]
    yield from _installed_by_a_command(disk, list(filter(_SETS_UP_ANSIBLE.search, tasks)), _LINE)
    if any(_RUNS_LOCALLY.search(disk.peek(path)) for path in project.files if path.endswith(".sh")):
        yield from _installed_by_a_command(disk, tasks)


def _asserted_bounds(disk: Disk, path: str) -> str:
    """Those of an unconditional `assert`, in words or in variables of the same play or role."""
    tree, bounds = disk.parsed(path), []
    role = os.path.dirname(os.path.dirname(path))
    of_the_role = [disk.parsed(f"{role}/{each}/main.yml") for each in ("defaults", "vars")]
    for entry in (each for each in as_list(tree) if isinstance(each, dict) and "when" not in each):
        known: dict[Yaml, Yaml] = {}
        for mapping in (*of_the_role, entry.get("vars")):
            known |= mapping if isinstance(mapping, dict) else {}
        inner = [*as_list(entry.get("pre_tasks")), *as_list(entry.get("tasks"))]
        for task in leaves(parse_tasks(inner if "hosts" in entry else entry)):
            is_firm = task.module == "assert" and task.written.keys().isdisjoint(
                ("when", "ignore_errors")
            )
            for condition in as_list(task.arguments.get("that")) if is_firm else ():
                if found := _ASSERTED.fullmatch(str(condition).strip()):
                    bounds.append(
                        f"{_SIGNS.get(found[2], found[2])}{known.get(found[1], found[1])}"
                    )
    return ",".join(bounds)


def _allowed(bounds: str, is_bundle: bool = False) -> list[Release]:
    if (specifiers := _specifiers(bounds)) is None:
        return []
    named = [each.version.removesuffix(".*") for each in specifiers]

    def allows(release: Release) -> bool:
        is_renumbered = is_bundle and release.minor - _BUNDLE_OFFSET > 3
        series = str(release.minor - _BUNDLE_OFFSET) if is_renumbered else str(release)
        own = (each for each in named if f"{each}.".startswith(f"{series}."))
        versions = (f"{series}.0", f"{series}.99", *own)
        return any(specifiers.contains(each, prereleases=True) for each in versions)

    return list(filter(allows, _CONCEIVABLE))


def _specifiers(bounds: str) -> "SpecifierSet | None":
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    parts = []
    for bound in bounds.replace(" ", "").split(","):
        number = bound.lstrip("^~").split(".")
        if bound[:1] in ("^", "~") and number[0].isdecimal():
            # Poetry's: any later one with the same first, or first two, numbers.
            series = ".".join(number[: 1 if bound[0] == "^" else 2])
            parts += [f">={bound[1:]}", f"=={series}.*"]
        else:
            parts.append(f"=={bound}" if bound[:1].isdecimal() else bound)
    try:
        return SpecifierSet(",".join(parts))
    except InvalidSpecifier:
        return None
