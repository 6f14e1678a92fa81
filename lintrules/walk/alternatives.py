"""The values to try for an unknown name that chooses task files, as in `{{ action }}.yml`."""

from collections import Counter
from collections.abc import Iterator

from lintrules.lazy_regex import regex
from lintrules.project.tasks import Task
from lintrules.trace.trace import Alternative
from lintrules.walk.includes import is_included_by_sibling
from lintrules.walk.walk import Walk

_TASKS_FROM = regex(r"tasks_from: *['\"]?([\w-]+)")


def alternatives(first: Walk, reached: set[Task]) -> Iterator[Alternative]:
    """From the walk that left the name unknown. Walk each one before asking for the next, and add
    the tasks that it has met to `reached`.
    """
    if not first.include_sites:
        return
    project = first.project
    name, sites = max(first.include_sites.items(), key=lambda pair: len(pair[1]))
    having = Counter(value for values in sites.values() for value in values)
    # A file that the playbook asks for by name is another way into the roles, and no value.
    texts = map(project.disk.peek, first.trace.files & project.documents.playbooks.keys())
    entry_points = {name for text in texts for name in _TASKS_FROM.findall(text)}
    parts = {}
    for value, count in sorted(having.items()):
        if 2 * count < len(sites) or value in entry_points:
            continue
        paths = [values[value] for values in sites.values() if value in values]
        if 2 * sum(is_included_by_sibling(first.session, path) for path in paths) > count:
            parts[value] = paths
        else:
            yield Alternative(name, value, likely=count >= 0.75 * len(sites))
    # A file that its siblings include is a value too, if they have left some of it unseen.
    for value, paths in parts.items():
        tasks = (task for path in paths for task in project.tasks(path) or ())
        if not reached.issuperset(tasks):
            yield Alternative(name, value, likely=False)
