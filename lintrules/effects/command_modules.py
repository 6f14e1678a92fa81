"""The effects of `command`, `shell`, `raw` and `script`."""

import posixpath
from collections.abc import Iterator

from lintrules.effects import commands, programs, service_programs
from lintrules.effects.arguments import Arguments
from lintrules.effects.kinds import (
    Effect,
    Need,
    Opaque,
    Read,
    Service,
    Wait,
    Write,
    clean_path,
)
from lintrules.knowledge.tables import Tables
from lintrules.project.tasks import FREE_FORM
from lintrules.syntax.shell import split_words
from lintrules.values.terms import has_holes, to_text


def of_command(module: str, arguments: Arguments, tables: Tables) -> list[Effect]:
    reader = commands.CommandReader(tables, arguments.text("chdir"))
    if isinstance(argv := arguments.get("argv"), list):
        reader.run_alone([to_text(word) for word in argv])
    elif module == "command":
        reader.run_alone(split_words(arguments.text(FREE_FORM, "cmd", "argv") or ""))
    else:
        reader.run_script(arguments.text(FREE_FORM, "cmd") or "")
    unknown = any(isinstance(effect, Opaque) for effect in reader.effects)
    if unknown and (created := arguments.text("creates")):
        reader.effects += _created(clean_path(created), reader.effects)
    if "removes" in arguments:
        return [effect.but(optional=True) for effect in reader.effects]
    folder = arguments.text("chdir")
    return [Need(clean_path(folder), "folder"), *reader.effects] if folder else reader.effects


def _created(path: str, effects: list[Effect]) -> list[Effect]:
    """What `creates` shows. It may be a mere marker, unless the program is given that path."""
    if (
        not path.startswith("/")
        or has_holes(path[-1])
        or any(isinstance(e, Write) and e.path == path for e in effects)
    ):
        return [Opaque((path,))]
    only = effects[0] if len(effects) == 1 else None
    is_given = isinstance(only, Opaque) and path in only.words and not _is_a_client(only.words[0])
    write = Write(
        path, makes_parents=is_given, by_shell=True, guessed=not is_given, optional=not is_given
    )
    sudo = only.sudo if only else None
    return [Opaque((path,), sudo=sudo), write.but(sudo=sudo)]


def _is_a_client(program: str) -> bool:
    """Its daemon does the writing."""
    return has_holes(program) or posixpath.basename(program) in ("docker", "podman", "ssh", "virsh")


def of_script(arguments: Arguments, tables: Tables) -> Iterator[Effect]:
    words = (arguments.text(FREE_FORM, "cmd") or "").split()
    yield Opaque(("script", *words))
    if not words:
        return
    yield Read(clean_path(words[0]), local=True)
    inner = (
        commands.effects_of_script(arguments.content, words, tables) if arguments.content else None
    )
    yield from inner or ()
    if inner is None or any(isinstance(effect, Opaque) for effect in inner):
        if programs.is_named_a_wait(words[0]):
            yield Wait(guessed=True)
        elif not any(isinstance(effect, Service) for effect in inner or ()):
            yield from service_programs.guessed([f"/{posixpath.basename(words[0])}", *words[1:]])
