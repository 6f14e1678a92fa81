"""The keywords that a play, a block, a task or a role's metadata may not have."""

from collections.abc import Iterator

from lintrules.knowledge.keywords import UNMISTAKABLE_KEYWORDS, Place, keywords_of
from lintrules.knowledge.releases import OLDEST, RETIRED_KEYWORDS, Release
from lintrules.models.refusals.history import of_other_releases
from lintrules.models.refusals.refusal import About, Refusal, removal
from lintrules.models.refusals.values import NOUNS, fits
from lintrules.project.near_miss import closest, slips_for, suggestion
from lintrules.project.playbooks import IMPORTS, Play
from lintrules.project.roles import RoleEntry
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, Yaml, as_list, position_of

_DYNAMIC = ("include_tasks", "include_role")
_IMPORTED = ("import_tasks", "import_role")
_WORDS = {
    Place.PLAY: "a play",
    Place.PLAYBOOK_IMPORT: "import_playbook",
    Place.METADATA: "a role's meta/main.yml",
    Place.BLOCK: "a block",
    Place.TASK: "a task",
    Place.HANDLER: "a task",
    Place.INCLUDE: "an include",
    Place.LOOP_CONTROL: "loop_control",
}
# For a keyword that is right in another place.
_ELSEWHERE = {
    Place.PLAY: "put it on the tasks, or on a block around them",
    Place.BLOCK: "put it on the tasks; to repeat them all, loop over an `include_tasks`",
    Place.INCLUDE: "put it under `apply`, or on a block around the include",
    Place.TASK: "only a handler listens",
}
_TYPED = ("bool", "int", "float")


def of_mapping(
    written: Mapping, place: Place, release: Release, besides: tuple[Yaml, ...] = ()
) -> Iterator[Refusal]:
    """`besides` are the keys that are no keywords."""
    taken = keywords_of(place, release)
    for key, value in written.items():
        if key in besides:
            continue
        if key not in taken:
            yield _refused(str(key), position_of(key, written.at), place, release, written)
        elif taken[key] in _TYPED and not fits(value, taken[key]):
            yield _mistyped(str(key), position_of(key, written.at), taken[key], place)
    names = written.get("vars")
    for name in names if isinstance(names, dict) else ():
        yield from _of_a_variable(name, written.at, at_load=True)


def _refused(name: str, at: Position, place: Place, release: Release, written: Mapping) -> Refusal:
    says = f"'{name}' is not a valid attribute for a {place.value}"
    if place in (Place.TASK, Place.HANDLER) and name != "listen":
        says = "conflicting action statements"
    what = f"`{name}` of {_WORDS[place]}"
    if name in RETIRED_KEYWORDS:
        return removal(at, name, what, OLDEST, RETIRED_KEYWORDS[name])._replace(ansible_says=says)
    if dated := of_other_releases(
        lambda each: name in keywords_of(place, each), release, About.KEYWORD, at, name, what
    ):
        return dated._replace(ansible_says=says)
    free = keywords_of(place, release).keys() - written.keys()
    is_elsewhere = name.startswith("with_") or name in keywords_of(Place.HANDLER, release)
    meant = [] if is_elsewhere else closest(name, free)
    otherwise = "if it is an argument, indent it under the module; a task has only one module"
    if is_elsewhere or place not in (Place.TASK, Place.HANDLER):
        otherwise = _ELSEWHERE.get(place, "") * is_elsewhere or "leave it out, or move it"
    return Refusal(
        About.KEYWORD,
        at,
        name,
        f"`{name}` is no keyword of {_WORDS[place]}",
        says,
        suggestion(meant, otherwise),
        tuple(slips_for(name, meant)),
        since=None if slips_for(name, meant) else OLDEST,
    )


def _mistyped(name: str, at: Position, kind: str, place: Place) -> Refusal:
    return Refusal(
        About.TYPE,
        at,
        name,
        f"`{name}` takes {NOUNS[kind]}",
        f"Error processing keyword '{name}'",
        "name the user with `become_user`" if name == "become" else "for a variable, add {{ }}",
        at_load=place in (Place.PLAY, Place.BLOCK),
        since=OLDEST,
    )


def _of_a_variable(name: Yaml, near: Position, at_load: bool) -> Iterator[Refusal]:
    if isinstance(name, str) and name and not name.isidentifier() and "{" not in name:
        yield Refusal(
            About.KEYWORD,
            position_of(name, near),
            name,
            f"'{name}' cannot be the name of a variable",
            "Invalid variable name",
            "use letters, digits and underscores, and start with no digit",
            at_load=at_load,
            since=OLDEST,
        )


def of_play(play: Play, release: Release) -> Iterator[Refusal]:
    written = play.written
    if play.imports is not None:
        return of_mapping(written, Place.PLAYBOOK_IMPORT, release, (*IMPORTS, "include"))
    # A play without `hosts` is unreadable already.
    return of_mapping(written, Place.PLAY, release, () if "hosts" in written else ("host",))


def of_role_entry(entry: RoleEntry) -> Iterator[Refusal]:
    """Any other key is taken for a variable, so these do nothing."""
    for key in entry.parameters:
        meant = slips_for(str(key), ("become", "become_user", "tags", "when"))
        if meant or key in UNMISTAKABLE_KEYWORDS:
            yield Refusal(
                About.KEYWORD,
                position_of(key, entry.at),
                str(key),
                f"`{key}` is no keyword of a listed role, so it only sets a variable",
                help=suggestion(meant, "use `include_role` in a task"),
                meant=tuple(meant),
                assuming="no variable of that name is meant",
            )


def of_task(task: Task, release: Release, may_listen: bool, is_strict: bool) -> Iterator[Refusal]:
    """`is_strict` is false where the settings let an include have any keyword of a task."""
    written = task.as_written
    if task.is_block:
        yield from of_mapping(written, Place.BLOCK, release)
        return
    loops = [key for key in written if key == "loop" or str(key).startswith("with_")]
    place = Place.HANDLER if may_listen else Place.TASK
    if task.full_module in _DYNAMIC and is_strict:
        place = Place.INCLUDE
    besides = (task.module_key, *loops, *["listen"] * may_listen)
    yield from of_mapping(written, place, release, besides)
    if isinstance(control := written.get("loop_control"), Mapping):
        yield from of_mapping(control, Place.LOOP_CONTROL, release)
    if task.full_module in _DYNAMIC and isinstance(applied := task.arguments.get("apply"), Mapping):
        yield from of_mapping(applied, Place.BLOCK, release)
    loops = [key for key in loops if written[key] is not None]
    # Ansible lets `loop` follow a `with_`, and refuses the other order.
    seconds = [key for key in loops[1:] if key != "loop"]
    if seconds or (loops and task.full_module in _IMPORTED):
        yield _bad_loop(task, str((seconds or loops)[-1]), is_second=bool(seconds))
    facts = task.arguments if task.full_module == "set_fact" else ()
    for name in (*as_list(written.get("register")), *facts):
        yield from _of_a_variable(name, task.at, at_load=False)


def _bad_loop(task: Task, key: str, is_second: bool) -> Refusal:
    at, module = task.written.key_position(key), task.module
    if is_second:
        return Refusal(
            About.KEYWORD, at, key, "a task has only one loop", "duplicate loop in task", "keep one"
        )
    return Refusal(
        About.KEYWORD,
        at,
        key,
        f"{module} cannot loop",
        f"You cannot use loops on '{module}' statements",
        f"write `{module.replace('import', 'include')}`",
    )
