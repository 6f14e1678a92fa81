"""Plays, and the imports that join playbooks."""

from lintrules.knowledge.keywords import PLAY_KEYWORDS
from lintrules.project.disk import Disk
from lintrules.project.tasks import Task, parse_tasks
from lintrules.syntax.position import Unreadable
from lintrules.syntax.yaml_tree import Mapping, Yaml, has_yaml_suffix

PLAY_SECTIONS = ("pre_tasks", "tasks", "post_tasks", "handlers")
IMPORTS = ("import_playbook", "ansible.builtin.import_playbook", "ansible.legacy.import_playbook")


class Play:
    def __init__(self, written: Mapping) -> None:
        self.written = written
        self.at = written.at
        self.name = str(written.get("name") or written.get("hosts") or "")
        self.sections: dict[str, list[Task]] = {
            name: parse_tasks(written.get(name)) for name in PLAY_SECTIONS
        }
        keys = () if "hosts" in written else (*IMPORTS, "include")
        self.imports: Yaml = next((written[key] for key in keys if key in written), None)


def is_playbook(tree: object) -> bool:
    """Bare `include:` entries alone do not tell, since task files have them too."""
    return isinstance(tree, list) and any(
        isinstance(entry, Mapping) and (_is_play(entry) or any(key in entry for key in IMPORTS))
        for entry in tree
    )


def _is_play(entry: Mapping) -> bool:
    marks = (*PLAY_SECTIONS, "roles", "gather_facts")
    if "hosts" in entry:
        return any(key in entry for key in marks)
    # Without its `hosts`, it takes more to tell a play from data.
    has_work = any(isinstance(entry.get(key), list) for key in (*PLAY_SECTIONS, "roles"))
    is_like_one = entry.keys() & {"become", "gather_facts"} or {"host", "tasks"} <= entry.keys()
    return has_work and bool(is_like_one) and entry.keys() - {"host"} <= PLAY_KEYWORDS


def lacks_its_dash(tree: object) -> bool:
    """Whether a whole file is one play, and not data with a key named `hosts`."""
    if not isinstance(tree, Mapping):
        return False
    if any(key in tree for key in IMPORTS):
        return True
    has_work = any(isinstance(tree.get(key), list) for key in (*PLAY_SECTIONS, "roles"))
    return has_work and isinstance(tree.get("hosts"), (str, list)) and tree.keys() <= PLAY_KEYWORDS


def may_hold_tasks(disk: Disk, path: str) -> bool:
    """A name that is partly unknown also fits files that were never meant."""
    tree = disk.parsed(path)
    if isinstance(tree, Unreadable):
        return has_yaml_suffix(path) and "/tasks/" in path
    is_data = isinstance(tree, (dict, str)) or (
        isinstance(tree, list) and any(isinstance(e, str) for e in tree)
    )
    return not (is_data or is_playbook(tree))
