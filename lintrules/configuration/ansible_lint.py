"""What a project has already told ansible-lint, read without importing it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from lintrules.configuration.keys import anchored
from lintrules.configuration.model import Configuration
from lintrules.configuration.search import files_above, read_settings_text
from lintrules.errors import CannotCheck
from lintrules.project.disk import Disk
from lintrules.rules.registry import RULES

# Every rule has these tags inside ansible-lint, which requires one of its own.
RULE_TAGS = ("lintrules", "unpredictability")

SETTINGS_NAMES = (
    ".ansible-lint",
    ".ansible-lint.yml",
    ".ansible-lint.yaml",
    ".config/ansible-lint.yml",
    ".config/ansible-lint.yaml",
)
IGNORE_FILE_NAMES = (".ansible-lint-ignore", ".config/ansible-lint-ignore.txt")


# A file, and the folder at which its paths start.
Found = tuple[Path, str] | None


def ansible_lint_files(disk: Disk, folder: str) -> tuple[Found, Found]:
    """The nearest settings, and the nearest ignore file."""
    return (
        next(files_above(disk, folder, SETTINGS_NAMES), None),
        next(files_above(disk, folder, IGNORE_FILE_NAMES), None),
    )


def with_ansible_lint_files(
    disk: Disk, configuration: Configuration, files: tuple[Found, Found]
) -> Configuration:
    for found, apply in zip(files, (_with_settings, _with_ignore_file), strict=True):
        if found:
            configuration = apply(configuration, read_settings_text(disk, found[0]), *found)
    return configuration


def with_exclusions(
    configuration: Configuration, exclude_paths: Iterable[str], folder: str
) -> Configuration:
    settings = configuration.settings
    patterns = [anchored(form, folder) for entry in exclude_paths for form in _forms(entry)]
    return replace(
        configuration,
        settings=replace(settings, exclude=(*settings.exclude, *patterns)),
        hidden_paths=tuple(patterns),
    )


def with_mocks(
    configuration: Configuration, roles: Iterable[str], modules: Iterable[str], extra_vars: object
) -> Configuration:
    # Their values are often made up, only to get past a syntax check.
    names = tuple(map(str, extra_vars)) if isinstance(extra_vars, dict) else ()
    settings = replace(
        configuration.settings,
        supplied_roles=tuple(roles),
        supplied_modules=tuple(modules),
        extra_names=names,
    )
    return replace(configuration, settings=settings)


def _forms(entry: str) -> Iterator[str]:
    """ansible-lint reads an entry both as a path and as a line of a .gitignore."""
    entry = os.path.expandvars(entry).strip().rstrip("/")
    if not entry:
        return
    yield entry
    if entry.startswith("/"):
        yield entry.lstrip("/")
    elif "/" not in entry:
        yield f"*/{entry}"
    if "**/" in entry:
        yield entry.replace("**/", "")


def _with_settings(
    configuration: Configuration, text: str, file: Path, folder: str
) -> Configuration:
    import yaml

    where = os.path.relpath(file)
    try:
        settings = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # The whole message would quote the line.
        mark = getattr(error, "problem_mark", None)
        line = f" at line {mark.line + 1}" if mark else ""
        raise CannotCheck(f"{where} is not valid YAML{line}") from error
    if not isinstance(settings, dict):
        raise CannotCheck(f"{where} must be a YAML mapping")

    def listed(key: str) -> list[str]:
        entries = settings.get(key) or []
        if not isinstance(entries, list):
            raise CannotCheck(f"{where}: {key} must be a list")
        # Old files list rules by number.
        return [entry for entry in entries if isinstance(entry, str)]

    mocked = with_mocks(
        configuration, listed("mock_roles"), listed("mock_modules"), settings.get("extra_vars")
    )
    return replace(
        with_exclusions(mocked, listed("exclude_paths"), folder),
        read_from=(*configuration.read_from, str(file)),
        ignore=configuration.ignore | _our_rules(listed("skip_list")),
        tolerated_rules=_our_rules(listed("warn_list")),
    )


def _our_rules(names: list[str]) -> frozenset[str]:
    every_rule = any(tag in names for tag in RULE_TAGS)
    return frozenset(rule for rule in RULES if every_rule or rule in names)


def _with_ignore_file(
    configuration: Configuration, text: str, file: Path, folder: str
) -> Configuration:
    tolerated: set[tuple[str, str]] = set()
    ignored: set[tuple[str, str]] = set()
    for line in text.splitlines():
        match line.partition("#")[0].split():
            case [path, rule, *qualifiers]:
                entries = ignored if qualifiers == ["skip"] else tolerated
                entries.add((os.path.normpath(os.path.join(folder, path)), rule))
    return replace(
        configuration,
        read_from=(*configuration.read_from, str(file)),
        tolerated_in_file=frozenset(tolerated),
        ignored_in_file=frozenset(ignored),
    )
