"""All that Ansible refuses in one task, as it is written."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from lintrules import limits
from lintrules.knowledge.releases import Release
from lintrules.knowledge.signatures import TAKE_ANY_NAME
from lintrules.models.refusals import arguments, conditions, forms, keywords, modules
from lintrules.models.refusals.arguments import Callee
from lintrules.models.refusals.refusal import About, Refusal
from lintrules.models.refusals.values import NOUNS, is_open
from lintrules.project.modules import Module, Modules
from lintrules.project.project import Project
from lintrules.project.roles import IN_A_COLLECTION
from lintrules.project.tasks import FREE_FORM, Task
from lintrules.syntax.jinja import is_template
from lintrules.syntax.yaml_tree import as_list, position_of
from lintrules.trace.context import Context

_READ_AT_LOAD = ("include_tasks", "include_role", "import_tasks", "import_role")


class Setting(NamedTuple):
    """What the meaning of a task depends on, apart from its own text."""

    release: Release
    folder: str
    collections: tuple[str, ...]
    has_module_defaults: bool
    may_listen: bool


class Verdict(NamedTuple):
    refusals: tuple[Refusal, ...]
    # Set where only the evaluated arguments can show whether they are taken.
    callee: Callee | None = None


def _setting_in(task: Task, context: Context, release: Release) -> Setting:
    values, role, play = context.keywords.values, context.role, context.play.play
    listed = [*as_list(task.written.get("collections")), *as_list(values.get("collections"))]
    may_listen = "listen" in task.written and not (
        task.at.path.endswith("/tasks/main.yml")
        or any(task in tasks for name, tasks in play.sections.items() if name != "handlers")
    )
    return Setting(
        release,
        context.play.folder,
        (*(role.collections if role else ()), *map(str, listed)),
        "module_defaults" in values or "module_defaults" in task.written,
        may_listen,
    )


class Verdicts:
    """Those of one project, whose walks meet a task again and again."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_place: dict[Hashable, Verdict] = {}
        self._by_meaning: dict[Hashable, Verdict] = {}

    def on(self, task: Task, context: Context, release: Release) -> Verdict:
        # Only where a `listen` is allowed depends on the play itself.
        play = context.play.play if "listen" in task.written else context.play.folder
        place = task, context.keywords, context.roles[-1:], play, release
        if (verdict := self._by_place.get(place)) is None:
            verdict = self._by_place[place] = self._in(task, _setting_in(task, context, release))
        return verdict

    def _in(self, task: Task, setting: Setting) -> Verdict:
        """Most folders and collections lead to the same module."""
        module = _module_of(self._project, task, setting)
        found = module and (module.status, id(module.signature), module.core, module.meant)
        key = task, found, setting.release, setting.has_module_defaults, setting.may_listen
        if key not in self._by_meaning:
            self._by_meaning[key] = _verdict_on(self._project, task, setting, module)
        return self._by_meaning[key]


def _module_of(project: Project, task: Task, setting: Setting) -> Module | None:
    if task.is_block:
        return None
    own = [name for name, at in project.collections.items() if task.at.path.startswith(f"{at}/")]
    own += map(".".join, IN_A_COLLECTION.findall(task.at.path))
    listed = (*own, *setting.collections)
    return project.built(Modules).find(task.written_module, setting.release, setting.folder, listed)


def _verdict_on(project: Project, task: Task, setting: Setting, module: Module | None) -> Verdict:
    release = setting.release
    is_strict = project.config.flag("invalid_task_attribute_failed", default=True)
    found = [
        *keywords.of_task(task, release, setting.may_listen, is_strict),
        *forms.of_task(task, release),
        *conditions.of_task(task),
    ]
    if module is None:
        return Verdict(tuple(found))
    found += modules.of_task(task, module, release)
    if task.is_unbalanced:
        return Verdict((*found, _unbalanced(task)))
    if module.signature is None:
        return Verdict(tuple(found))
    name, dated = module.core or task.written_module, release if module.core else None
    callee = Callee(name, module.signature, task.module_at, dated)
    given = {**task.arguments, **task.misplaced}
    is_templated = isinstance(task.written.get("args"), str) or (
        FREE_FORM in given and FREE_FORM not in module.signature.options
    )
    # A second key beside the module is most likely an argument that has lost its indentation.
    is_whole = not (is_templated or setting.has_module_defaults or found)
    refused = [*arguments.of_whole(callee, given, is_whole), *_of_free_form(task, callee)]
    at_load = module.core in _READ_AT_LOAD
    found += (each._replace(at_load=at_load) for each in refused)
    is_open_yet = is_templated or setting.has_module_defaults or _has_open_values(task, callee)
    return Verdict(tuple(found), callee if is_open_yet and name not in TAKE_ANY_NAME else None)


def _has_open_values(task: Task, callee: Callee) -> bool:
    signature = callee.signature
    if any(
        not signature.name_of(key) and arguments.may_be_omitted(value)
        for key, value in task.arguments.items()
    ):
        return True
    open_names = (str(key) for key, value in task.arguments.items() if is_open(value))
    options = (signature.options[name] for name in map(signature.name_of, open_names) if name)
    return any(each.choices or each.options or each.type in NOUNS for each in options)


def _of_free_form(task: Task, callee: Callee) -> Iterator[Refusal]:
    rest = task.arguments.get(FREE_FORM)
    is_refused = callee.signature.is_closed and FREE_FORM not in callee.signature.options
    if is_refused and isinstance(rest, str) and not is_template(rest):
        if len(rest) <= limits.LINE_CHARACTERS:
            yield Refusal(
                About.ARGUMENT,
                position_of(rest, task.module_at),
                FREE_FORM,
                f"{callee.name} takes only `key=value` pairs, and this has other words",
                "does not support raw params",
                "quote a value that has spaces, or write the arguments as a mapping",
            )


def _unbalanced(task: Task) -> Refusal:
    return Refusal(
        About.QUOTING,
        task.module_at,
        "quotes",
        "a quote or a Jinja block is never closed here; one in a comment counts too",
        "failed at splitting arguments, either an unbalanced jinja2 block or quotes",
        "close it, or write the arguments as a mapping, such as with `cmd`",
    )
