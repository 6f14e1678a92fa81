"""The effects of the modules that handle files, where the table cannot give them."""

import posixpath
from collections.abc import Callable, Iterator

from lintrules.effects import file_programs
from lintrules.effects.arguments import Arguments
from lintrules.effects.kinds import (
    Call,
    Effect,
    Listing,
    Need,
    Opaque,
    Read,
    TrustHostKey,
    Write,
    WriteKind,
    address_in,
    clean_path,
    filled_folder,
    ssh_checks,
)
from lintrules.jinja.operations import to_flag
from lintrules.knowledge.tables import PLACES
from lintrules.syntax.yaml_tree import as_list
from lintrules.values.terms import named, to_text


def inside(target: str, name: str) -> str:
    """Where a file of this name lands, when the target may be a folder."""
    return f"{target}/{name}" if target.endswith("/") or PLACES.is_folder(target) else target


def _file(arguments: Arguments) -> Iterator[Effect]:
    path = arguments.first("path", "dest", "name")
    state = arguments.get("state") or ("directory" if arguments.flag("recurse") else "file")
    kinds: dict[str, WriteKind] = {"directory": "folder", "absent": "remove", "file": "own"}
    kinds |= {"touch": "append", "link": "file", "hard": "file"}
    if isinstance(state, str) and state in kinds:
        recursive = arguments.flag("recurse")
        write = arguments.write(path, kinds[state]).but(
            recursive=recursive, is_link=state == "link"
        )
        yield write.but(makes_parents=state == "directory", returned_as=("path", "dest"))
    else:
        yield Opaque((clean_path(path),))


def _deploy(arguments: Arguments) -> Iterator[Effect]:
    source, target = arguments.text("src"), arguments.text("dest") or ""
    if source:
        yield from _source(source, arguments)
    parents = target.endswith("/") or bool(source and source.endswith("/"))
    is_tree = bool(source and source.endswith("/"))
    if source and (PLACES.is_folder(clean_path(target)) or not is_tree):
        target = inside(target, posixpath.basename(source) or repr(named("file")))
    content = arguments.text("content") or arguments.content
    write = arguments.write(target, "file").but(makes_parents=parents, content=content)
    yield write.but(fills=is_tree, recursive=is_tree, returned_as=() if is_tree else ("dest",))


def _assemble(arguments: Arguments) -> Iterator[Effect]:
    remote = to_flag(arguments.get("remote_src", True))
    if isinstance(remote, bool):
        yield Read(clean_path(arguments.get("src")), local=not remote)
    yield arguments.write(arguments.get("dest"), "file").but(returned_as=("dest",))


def _git(arguments: Arguments) -> Iterator[Effect]:
    if arguments.get("dest") and to_flag(arguments.get("clone", True)) is not False:
        yield filled_folder(clean_path(arguments["dest"]))
    if not (arguments.flag("accept_hostkey", "accept_newhostkey") or "ssh_opts" in arguments):
        yield from ssh_checks([arguments.text("repo", "name") or ""])


def _tempfile(arguments: Arguments) -> Iterator[Effect]:
    is_folder = arguments.get("state") == "directory"
    yield file_programs.temporary(arguments.text("path"), is_folder, "path")


def _find(arguments: Arguments) -> Iterator[Effect]:
    folders = as_list(arguments.first("paths", "path", "name"))
    if len(folders) == 1 and "," not in to_text(folders[0]):
        yield Listing(clean_path(folders[0]))


def _cron(arguments: Arguments) -> Iterator[Effect]:
    if file := arguments.text("cron_file"):
        yield Write(clean_path(posixpath.join("/etc/cron.d", file)), "append")
    if (user := arguments.text("user")) and arguments.get("state") != "absent":
        yield Need(user, "user")


def _source(source: str, arguments: Arguments) -> Iterator[Effect]:
    remote = to_flag(arguments.get("remote_src"))
    if "copy" in arguments:
        remote = not arguments.flag("copy")
    if "://" in source:
        yield Call(*(address_in(source) or ()))
    elif isinstance(remote, bool):
        yield Read(clean_path(source), local=not remote)


def _unarchive(arguments: Arguments) -> Iterator[Effect]:
    yield from _source(arguments.text("src") or "", arguments)
    yield arguments.write(arguments.get("dest"), "into").but(
        recursive=True,
        fills=True,
        keeps_owners=True,
    )
    created = arguments.text("creates")
    if created and created.startswith(clean_path(arguments.get("dest")) + "/"):
        yield Write(clean_path(created), fills=True, guessed=True, optional=True)


def _fetch(arguments: Arguments) -> Iterator[Effect]:
    source, target = clean_path(arguments.get("src")), arguments.text("dest") or ""
    yield Read(source, optional=to_flag(arguments.get("fail_on_missing", True)) is not True)
    if not arguments.flag("flat"):
        target = f"{target}/{named('inventory_hostname', per_host=True)!r}/{source}"
    elif target.endswith("/"):
        target += posixpath.basename(source)
    content = repr(named("fetched", per_host=True))
    yield Write(
        clean_path(target), local=True, makes_parents=True, content=content, returned_as=("dest",)
    )


def _known_hosts(arguments: Arguments) -> Iterator[Effect]:
    path = clean_path(arguments.get("path") or "~/.ssh/known_hosts")
    write, name = Write(path, "edit", makes_parents=True), arguments.text("name", "host") or ""
    if arguments.get("state") == "absent":
        yield write.but(pattern=name)
    else:
        yield from (write.but(content=name), TrustHostKey())


def _synchronize(arguments: Arguments) -> Iterator[Effect]:
    source, target = clean_path(arguments.get("src")), clean_path(arguments.get("dest"))
    mode = arguments.get("mode", "push")
    yield Opaque((target,), local=mode == "pull")
    # A delegate takes the controller's place, which an effect cannot say.
    if mode in ("push", "pull") and not arguments.is_delegated and ":" not in source + target:
        yield Read(source, local=mode == "push")
        yield file_programs.synchronised(target).but(local=mode == "pull")


FILE_MODULES: dict[str, Callable[[Arguments], Iterator[Effect]]] = {
    "file": _file,
    "copy": _deploy,
    "template": _deploy,
    "unarchive": _unarchive,
    "fetch": _fetch,
    "assemble": _assemble,
    "git": _git,
    "tempfile": _tempfile,
    "find": _find,
    "cron": _cron,
    "known_hosts": _known_hosts,
    "synchronize": _synchronize,
}
