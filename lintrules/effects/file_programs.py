"""What programs do to files: those of programs.toml, and those whose options need more."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from lintrules.effects.kinds import (
    MADE_UP_NAME,
    CheckHostKey,
    Effect,
    Opaque,
    Read,
    Validate,
    Write,
    filled_folder,
    ssh_checks,
)
from lintrules.effects.options import Options, Words, parse
from lintrules.knowledge.tables import PLACES, ProgramFacts, Tables
from lintrules.values.terms import has_holes


def described(words: Words, tables: Tables) -> list[Effect] | None:
    """None for a program that the table does not have."""
    for subcommand, facts in tables.usages(posixpath.basename(words[0])):
        options, operands = _split(words, facts)
        if operands[: len(subcommand)] == subcommand:
            return _effects(words, facts, options, operands[len(subcommand) :])
    return None


def _split(words: Words, facts: ProgramFacts) -> tuple[Options, Words]:
    valued = {*facts.valued, *facts.reads, *facts.writes, *facts.into, *facts.fills, *facts.edits}
    options: Options = {}
    operands = []
    rest = iter(words[1:])
    for word in rest:
        name, equals, value = word.partition("=")
        if equals and (name.startswith("-") or f"{name}=" in valued):
            options[name if name.startswith("-") else f"{name}="] = value
        elif word.startswith("-") and word != "-":
            options[word] = next(rest, "") if word in valued else ""
        else:
            operands.append(word)
    return options, operands


def _effects(words: Words, facts: ProgramFacts, options: Options, operands: Words) -> list[Effect]:
    if not options.keys().isdisjoint(facts.unless):
        return [Opaque(tuple(words))]
    given = {"first": operands[:1], "second": operands[1:2], "rest": operands[1:], "all": operands}
    given |= {".": ["."], **{name: [value] for name, value in options.items()}}

    def paths(places: tuple[str, ...]) -> Words:
        found = (path for place in places for path in given.get(place, ()))
        return [path for path in found if path not in ("", "-") and ":" not in path]

    effects: list[Effect] = [Read(path) for path in paths(facts.reads)]
    for path in paths(facts.writes):
        effects.append(
            Write(path, "stream", mode=facts.mode or None, makes_parents=facts.makes_parents)
        )
    for path in paths((*facts.writes, *facts.edits)):
        effects += [Write(path + suffix, "stream", makes_parents=True) for suffix in facts.beside]
    effects += [Write(path, "edit") for path in paths(facts.edits)]
    effects += [Write(path, "into", recursive=True, fills=True) for path in paths(facts.into)[:1]]
    effects += map(filled_folder, paths(facts.fills)[:1])
    if facts.uses_ssh and "StrictHostKeyChecking" not in " ".join(words):
        effects += ssh_checks(operands)
    if not set(facts.validates).isdisjoint(words):
        effects.append(Validate())
    known = {effect.path for effect in effects if isinstance(effect, (Read, Write))}
    rest = tuple(word for word in words if word.rpartition("=")[2] not in known)
    return [*effects, Opaque(rest)]


def _copy(words: Words) -> list[Effect]:
    name = posixpath.basename(words[0])
    options, operands = parse(words, "tSomg owner group mode" if name == "install" else "tS")
    given = options if name == "install" else {}
    owner, group, mode = (given.get(key[0]) or given.get(key) for key in ("owner", "group", "mode"))
    if "d" in given or "directory" in given:
        return [Write(path, "folder", owner, group, mode, makes_parents=True) for path in operands]
    *sources, target = [*operands, options["t"] + "/"] if "t" in options else operands or [""]
    effects: list[Effect] = []
    for source in sources:
        if name != "ln":
            effects.append(Read(source, moves=name == "mv"))
        inside = target.endswith("/") or len(sources) > 1 or "*" in source
        inside = inside or (PLACES.is_folder(target) and "T" not in options)
        path = f"{target}/{posixpath.basename(source.rstrip('/'))}" if inside else target
        tree = name == "mv" or not options.keys().isdisjoint("rRa")
        write = Write(path, "file", owner, group, mode, tree, "D" in options, is_link=name == "ln")
        keeps_owners = name == "mv" or (name == "cp" and not options.keys().isdisjoint("ap"))
        write = write.but(fills=tree, keeps_owners=keeps_owners)
        effects.append(write.but(kind="stream") if name == "cp" else write)
    return effects


def _mkdir(words: Words) -> list[Effect]:
    options, paths = parse(words, "m mode")
    parents = "p" in options or "parents" in options
    mode = options.get("m") or options.get("mode")
    return [
        Write(p, "folder", mode=mode, makes_parents=parents, exclusive=not parents) for p in paths
    ]


def _remove(words: Words) -> list[Effect]:
    options, paths = parse(words)
    return [Write(path, "remove", exclusive="f" not in options) for path in paths]


def _attributes(words: Words) -> list[Effect]:
    options, operands = parse(words)
    name, (value, *paths) = posixpath.basename(words[0]), operands or [""]
    owner, colon, group = value.partition(":" if ":" in value or has_holes(value) else ".")
    parts = {
        "chown": (owner or None, group or (owner if colon else None), None),
        "chgrp": (None, value, None),
        "chmod": (None, None, value),
    }[name]
    return [Write(path, "own", *parts, "R" in options or "recursive" in options) for path in paths]


def _tee(words: Words) -> list[Effect]:
    options, paths = parse(words)
    return [Write(path, "append" if "a" in options else "stream") for path in paths]


def _sed(words: Words) -> list[Effect]:
    in_place = any(word.startswith(("-i", "--in-place")) for word in words)
    return [Write(words[-1], "edit", pattern=" ".join(words[1:-1]))] if in_place else []


def _tar(words: Words) -> list[Effect]:
    if words[1:] and not words[1].startswith("-"):
        words = [words[0], "-" + words[1], *words[2:]]
    options, members = parse(words, "fCXT file directory exclude")
    archive = options.get("f") or options.get("file") or "-"
    if "c" in options or "create" in options:
        base = options.get("C") or options.get("directory") or ""
        packed = [Read(posixpath.join(base, member)) for member in members]
        return [*packed, Write(archive, "stream")] if archive != "-" else [*packed]
    effects: list[Effect] = [Read(archive)] if archive != "-" else []
    if "x" in options or "extract" in options:
        folder = options.get("C") or options.get("directory") or "."
        effects.append(Write(folder, "into", recursive=True, fills=True, keeps_owners=True))
    return effects


def _rsync(words: Words) -> list[Effect]:
    options, operands = parse(words, "eBf exclude include rsh filter exclude-from rsync-path")
    if len(operands) < 2 or "n" in options or "dry-run" in options:
        return [Opaque(tuple(words))]
    *sources, target = operands
    effects: list[Effect] = [Read(path) for path in sources if _is_here(path)]
    if _is_here(target):
        effects.append(synchronised(target))
    return [*effects, *_peers(words, operands), Opaque(tuple(words))]


def _scp(words: Words) -> list[Effect]:
    return [*_peers(words, parse(words, "iPoFlJ")[1]), Opaque(tuple(words))]


def _peers(words: Words, operands: Words) -> list[CheckHostKey]:
    remote = (each.partition(":")[0] for each in operands if re.match(r"[^/:]+:(?!:|//)", each))
    has_policy = re.search("StrictHostKeyChecking|KnownHostsFile", " ".join(words))
    return (
        []
        if has_policy
        else [CheckHostKey(each.rpartition("@")[2], is_peer=True) for each in remote]
    )


def _is_here(path: str) -> bool:
    return ":" not in path and path.startswith(("/", "~", "."))


def synchronised(target: str) -> Write:
    if posixpath.splitext(target)[1]:
        return Write(target, keeps_owners=True)
    return filled_folder(target).but(keeps_owners=True)


def _checksum(words: Words) -> list[Effect]:
    options, paths = parse(words)
    reads = [Read(path) for path in paths if path != "-"]
    return [*reads, Validate()] if "c" in options or "check" in options else [*reads]


def _mktemp(words: Words) -> list[Effect]:
    options, patterns = parse(words, "p")
    if "u" in options or "dry-run" in options:
        return []
    folder = posixpath.dirname("".join(patterns[:1])) or options.get("p") or options.get("tmpdir")
    return [temporary(folder, "d" in options or "directory" in options, "stdout")]


def temporary(folder: str | None, is_folder: bool, returned_as: str) -> Write:
    path = f"{folder or '/tmp'}/{MADE_UP_NAME}"
    mode = "0700" if is_folder else "0600"
    return Write(path, "folder" if is_folder else "file", mode=mode, returned_as=(returned_as,))


FILE_PROGRAMS: dict[str, Callable[[Words], list[Effect]]] = {
    **dict.fromkeys(("cp", "mv", "install", "ln"), _copy),
    **dict.fromkeys(("chown", "chgrp", "chmod"), _attributes),
    **dict.fromkeys(
        ("cat", "zcat"),
        lambda words: [Read(path) for path in parse(words)[1] if path != "-"],
    ),
    **dict.fromkeys(
        ("head", "tail"),
        lambda words: [Read(path) for path in parse(words, "nc lines bytes")[1] if path != "-"],
    ),
    **dict.fromkeys(("sha512sum", "sha256sum", "sha1sum", "md5sum"), _checksum),
    "mkdir": _mkdir,
    "mktemp": _mktemp,
    "rm": _remove,
    "rsync": _rsync,
    "scp": _scp,
    "tee": _tee,
    "sed": _sed,
    "tar": _tar,
    "touch": lambda words: [Write(path, "append") for path in parse(words, "dtr")[1]],
}
