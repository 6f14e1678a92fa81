"""Print, as JSON, the tables of the ansible-core that this Python has installed."""

from __future__ import annotations

import ast
import json
import re
import sys
from pathlib import Path

import ansible
import describe_modules
import yaml
from ansible.module_utils.facts.system.distribution import Distribution
from ansible.playbook.block import Block
from ansible.playbook.handler import Handler
from ansible.playbook.loop_control import LoopControl
from ansible.playbook.play import Play
from ansible.playbook.playbook_include import PlaybookInclude
from ansible.playbook.role.include import RoleInclude
from ansible.playbook.role.metadata import RoleMetadata
from ansible.playbook.task import Task
from ansible.playbook.task_include import TaskInclude
from ansible.plugins import loader
from ansible.release import __version__

CORE = Path(ansible.__path__[0])
PLACES = {
    "Play": Play,
    "PlaybookInclude": PlaybookInclude,
    "RoleInclude": RoleInclude,
    "RoleMetadata": RoleMetadata,
    "Block": Block,
    "Task": Task,
    "Handler": Handler,
    "LoopControl": LoopControl,
}
# The parser takes these apart before it looks at the attributes, and makes `loop_with` itself.
PARSED_APART = {"Play": ["user"], "Task": ["local_action"], "Handler": ["local_action"]}


def keywords() -> dict:
    """By place: each keyword with its type."""
    found = {}
    for place, holder in PLACES.items():
        attributes = holder.fattributes.items()
        types = {each.alias or name: each.isa or "any" for name, each in attributes}
        found[place] = types | dict.fromkeys(PARSED_APART.get(place, ()), "string")
        found[place].pop("loop_with", None)
    kept = {*TaskInclude.VALID_INCLUDE_KEYWORDS, "local_action"}
    found["TaskInclude"] = {name: kind for name, kind in found["Task"].items() if name in kept}
    return found


def routing() -> dict:
    table = (CORE / "config/ansible_builtin_runtime.yml").read_bytes()
    return yaml.safe_load(table)["plugin_routing"]


def plugins(routes: dict) -> dict:
    """By kind: the short names, of its own plugins and of those that it sends to a collection."""
    found = {}
    for kind in ("filter", "test", "lookup"):
        if kind == "lookup":
            own = [path.stem for path in (CORE / "plugins/lookup").glob("[a-z]*.py")]
        else:
            own = [each.ansible_name for each in getattr(loader, f"{kind}_loader").all()]
        short = (name.removeprefix("ansible.builtin.") for name in own)
        found[kind] = {name: True for name in (*short, *routes.get(kind, ())) if "." not in name}
    return found


def moved_modules(routes: dict) -> dict:
    """By short name: where it leads, or nothing for one that is gone."""
    entries = {**routes["action"], **routes["modules"]}
    return {
        name: "" if "tombstone" in entry else entry["redirect"].removesuffix(f".{name}")
        for name, entry in entries.items()
        if entry.keys() & {"redirect", "tombstone"}
    }


def _stored_keys(source: Path) -> set[str]:
    keys = []
    for node in ast.walk(ast.parse(source.read_text())):
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            keys.append(node.slice)
        keys += node.keys if isinstance(node, ast.Dict) else []
        if isinstance(node, ast.Assign) and "_fact_ids" in ast.dump(node.targets[0]):
            keys += ast.walk(node.value)
    words = (key.value for key in keys if isinstance(key, ast.Constant))
    return {word for word in words if re.fullmatch(r"[a-z]\w+", str(word))}


def facts() -> dict:
    collectors = (CORE / "module_utils/facts").rglob("*.py")
    sources = (path for path in CORE.rglob("*") if path.suffix in (".py", ".yml"))
    variables = {
        name
        for path in sources
        if path.parent.name in ("config", "connection", "become", "shell", "doc_fragments", "vars")
        for name in re.findall(r"(?:name: |['\"])(ansible_[a-z0-9_]*[a-z0-9])\b", path.read_text())
    }
    return {
        "keys": {key: True for path in collectors for key in _stored_keys(path)},
        "variables": dict.fromkeys(variables, True),
        "families": Distribution.OS_FAMILY,
    }


def main() -> None:
    loader.init_plugin_loader()
    names, routes = describe_modules.module_names(), routing()
    tables = {
        "modules": {name: describe_modules.module(name) for name in names},
        "results": {name: describe_modules.result(name) for name in names},
        "moved_modules": moved_modules(routes),
        "keywords": keywords(),
        "plugins": plugins(routes),
        "facts": facts(),
    }
    json.dump({"version": __version__, "tables": tables}, sys.stdout, sort_keys=True)


if __name__ == "__main__":
    main()
