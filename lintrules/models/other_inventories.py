"""The hosts and groups of those inventories of a project that a run does not have."""

from lintrules.project.inventory_discovery import recognised_inventories
from lintrules.project.inventory_sources import load_inventory
from lintrules.project.project import Project
from lintrules.project.set_aside import is_an_example
from lintrules.trace.trace import Trace


def _names(project: Project) -> set[str]:
    found = (load_inventory(project.disk, e.sources) for e in recognised_inventories(project))
    return {name for each in found for name in (*each.groups, *each.hosts)}


def is_in_another_inventory(trace: Trace, name: str) -> bool:
    return name not in trace.fleet.members and name in trace.project.built(_names)


def is_a_sample_among_others(trace: Trace, name: str) -> bool:
    """The run's inventory is an example, and another that its user may add has the name."""
    files = trace.fleet.environment.inventory.files
    is_a_sample = any(is_an_example(trace.project, path) for path in files)
    return is_a_sample and is_in_another_inventory(trace, name)
