"""The modules that Ansible cannot find."""

from collections.abc import Iterator

from lintrules.knowledge.releases import OLDEST, RETIRED_MODULES, Release
from lintrules.knowledge.signatures import core_modules
from lintrules.models.refusals.history import of_other_releases
from lintrules.models.refusals.refusal import About, Refusal, removal
from lintrules.project.modules import Module, Status
from lintrules.project.near_miss import suggestion
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position

_NOT_INSTALLED = "no module of that name is installed apart from the project"


def gone(name: str, at: Position) -> Refusal:
    instead = RETIRED_MODULES.get(name, "see the changelog of its collection")
    found = removal(at, name, f"`{name}`", OLDEST, instead)._replace(
        ansible_says=f"The '{name}' action plugin has been removed"
    )
    return found if name in RETIRED_MODULES else found._replace(message=f"`{name}` is removed")


def of_task(task: Task, module: Module, release: Release) -> Iterator[Refusal]:
    name, at = task.written_module, task.module_at
    says = f"couldn't resolve module/action '{name}'"
    if not name:
        help = "name a module, or look for a stray dash before the one below"
        message = "this task has no module"
        yield Refusal(About.MODULE, task.at, "", message, "no module/action detected in task", help)
    elif module.status is Status.GONE:
        yield gone(task.module, at)
    elif module.status is Status.FOUND or not (module.meant or module.status is not Status.UNSEEN):
        return
    elif dated := of_other_releases(
        lambda each: task.full_module in core_modules(each), release, About.MODULE, at, name, name
    ):
        yield dated._replace(ansible_says=says)
    else:
        is_certain = module.meant or module.status is Status.REFUSED
        is_swapped = any(sorted(each) == sorted(name) for each in module.meant)
        yield Refusal(
            About.MODULE,
            at,
            name,
            f"there is no module named '{name}'",
            says,
            suggestion(list(module.meant), "if a collection has it, use its full name"),
            module.meant,
            # The name after `action` is looked up only when the task runs.
            at_load=task.module_key == name,
            since=None if module.meant else OLDEST,
            assuming="" if is_certain and module.status is not Status.UNSEEN else _NOT_INSTALLED,
            is_unlikely=module.status is Status.UNSEEN and "." not in name and not is_swapped,
            needs_whole_run=module.status is Status.NOWHERE,
        )
