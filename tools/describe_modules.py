"""What the modules of the ansible-core that this Python has installed take and return.

A module's arguments are those that it hands to Ansible's validator, caught as it does so. Its
documentation only adds to them, and alone it leaves a record open.
"""

from __future__ import annotations

import ast
import difflib
import importlib
import re
from pathlib import Path
from unittest import mock

import ansible.modules
import yaml
from ansible.module_utils import basic
from ansible.parsing.mod_args import RAW_PARAM_MODULES
from ansible.playbook.role_include import IncludeRole
from ansible.playbook.task_include import TaskInclude
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import fragment_loader
from ansible.utils.plugin_docs import get_docstring

MODULES = Path(ansible.modules.__path__[0])
ACTIONS = MODULES.parent / "plugins/action"
SETS = ("mutually_exclusive", "required_one_of", "required_together", "required_if")
# These actions hand each argument that they do not use to one of these modules, which refuses it.
HANDED_TO = {
    **{name: [name] for name in ("assemble", "command", "copy", "unarchive", "uri")},
    **dict.fromkeys(("dnf", "yum"), ("dnf", "dnf5", "yum")),
    "service": ["service", "systemd_service", "sysvinit"],
    "shell": ["command"],
    "template": ["copy"],
    # Or to that of any other package manager, so its record stays open.
    "package": ["apt", "dnf", "dnf5", "yum"],
}
# What an action reads or demands by itself, where its documentation does not say so.
ALSO_READ = {"dnf": ["use"], "template": ["decrypt"], "yum": ["use"]}
DEMANDED = {
    **dict.fromkeys(("assemble", "fetch", "template", "unarchive"), ("src", "dest")),
    "copy": ["dest"],
    "group_by": ["key"],
    "uri": ["url"],
}
SETS_OF_ACTIONS = {
    "copy": {"required_one_of": [["src", "content"]], "mutually_exclusive": [["src", "content"]]}
}
# The documentation has it, and the validator refuses it.
WRONGLY_DOCUMENTED = {"script": "decrypt"}
# Their source builds the whole result, with keys that it spells out.
SPELT_OUT = {"stat": "stat"}
_LENIENT = re.compile(r"""args\.(?:get|pop)\(['"](\w+)['"].*strict=False""")


class Caught(BaseException):
    pass


def _catch(_self, argument_spec=None, *_, **settings):
    raise Caught({"argument_spec": argument_spec, **settings})


def _validated(start) -> dict:
    try:
        start()
    except Caught as caught:
        return caught.args[0]
    raise SystemExit(f"{start} validated nothing")


def _of_a_module(name: str) -> dict | None:
    module = importlib.import_module(f"ansible.modules.{name}")
    if not hasattr(module, "main"):
        return None
    with mock.patch.object(basic.AnsibleModule, "__init__", _catch):
        found = _validated(module.main)
    common = basic.FILE_COMMON_ARGUMENTS if found.get("add_file_common_args") else {}
    return found | {"argument_spec": common | found["argument_spec"]}


def _of_an_action(name: str) -> dict | None:
    action = importlib.import_module(f"ansible.plugins.action.{name}").ActionModule
    if "self.validate_argument_spec(" in (ACTIONS / f"{name}.py").read_text():
        run = mock.patch.object(ActionBase, "run", return_value={})
        with run, mock.patch.object(ActionBase, "validate_argument_spec", _catch):
            return _validated(action(*(mock.MagicMock() for _ in range(6))).run)
    listed = (getattr(action, each) for each in dir(action) if re.search("VALID.*_A(RG|LL)", each))
    names = [name for each in listed for name in each]
    return {"argument_spec": {name: {} for name in names}} if names else None


def _option(spec: dict) -> dict:
    kind, default = spec.get("type"), spec.get("default")
    found = {
        "aliases": sorted(spec.get("aliases") or ()),
        "type": kind if isinstance(kind, str) else None,
        "choices": sorted(str(each) for each in spec.get("choices") or () if each is not None),
        "required": bool(spec.get("required") and not spec.get("fallback")),
        "default": None if default is None else str(default) if spec.get("choices") else "...",
    }
    return {key: value for key, value in found.items() if value}


def _closed(validated: dict) -> dict:
    options = {name: _option(spec) for name, spec in validated["argument_spec"].items()}
    sets = {key: validated[key] for key in SETS if validated.get(key)}
    return {"is_closed": True, "options": options, **sets}


def _any_of(specs: list[dict], documented: dict) -> dict:
    """The options that one of several modules takes, with only what holds for all that do."""
    options = {}
    for name in {*documented, *(name for spec in specs for name in spec)}:
        ways = [_option(spec[name]) for spec in specs if name in spec]
        aliases = {*documented.get(name, {}).get("aliases", ())}
        aliases.update(alias for way in ways for alias in way.get("aliases", ()))
        options[name] = {"aliases": sorted(aliases)} if aliases else {}
        if len(types := {way.get("type") for way in ways}) == 1 and None not in types:
            options[name]["type"] = types.pop()
        if ways and all("choices" in way for way in ways):
            options[name]["choices"] = sorted({each for way in ways for each in way["choices"]})
    return options


def _arguments(name: str, documented: dict) -> dict:
    if name.endswith(("_role", "_tasks")):
        names = set((IncludeRole if name.endswith("_role") else TaskInclude).VALID_ARGS)
        if name.startswith("import_"):
            names -= {"apply", "public"} - set(documented)
        return {"is_closed": True, "options": {name: {} for name in names}}
    is_action = (ACTIONS / f"{name}.py").exists()
    if is_action and name in HANDED_TO:
        there = (each for each in HANDED_TO[name] if (MODULES / f"{each}.py").exists())
        specs = [_of_a_module(each)["argument_spec"] for each in there]
        options = _any_of(specs, documented | {key: {} for key in ALSO_READ.get(name, ())})
        # The action makes false of whatever it does not understand in these.
        for key in _LENIENT.findall((ACTIONS / f"{name}.py").read_text()):
            options.get(key, {}).pop("type", None)
        return {"is_closed": name != "package", "options": options}
    if validated := _of_an_action(name) if is_action else _of_a_module(name):
        return _closed(validated)
    return {"is_closed": False, "options": _any_of([], documented)}


def _documentation(name: str) -> tuple[dict, dict]:
    about, _, returns, _ = get_docstring(str(MODULES / f"{name}.py"), fragment_loader)
    return about or {}, (yaml.safe_load(returns) if isinstance(returns, str) else returns) or {}


def module_names() -> list[str]:
    names = (path.stem for path in MODULES.glob("[a-z]*.py"))
    return sorted(set(names) - {"async_wrapper"})


def module(name: str) -> dict:
    about, _ = _documentation(name)
    documented = dict(about.get("options") or {})
    free_form = documented.pop("free_form", None) or documented.pop("free-form", None) or {}
    for heading in ("key_value", "others"):
        documented.pop(heading, None)
    record = _arguments(name, documented) | SETS_OF_ACTIONS.get(name, {})
    record["options"] = {key: each for key, each in record["options"].items() if key[0] != "_"}
    taken = {
        each for key, spec in record["options"].items() for each in (key, *spec.get("aliases", ()))
    }
    if refused := documented.keys() - taken - {WRONGLY_DOCUMENTED.get(name)}:
        raise SystemExit(f"{name} documents {sorted(refused)}, so its arguments were misread")
    for key in DEMANDED.get(name, ()):
        record["options"][key]["required"] = True
    if name in RAW_PARAM_MODULES:
        record["options"]["_raw_params"] = _option({"choices": free_form.get("choices")})
    support = (about.get("attributes") or {}).get("check_mode", {}).get("support")
    # A module need not document what it tells Ansible.
    is_stated = "supports_check_mode=True" in (MODULES / f"{name}.py").read_text()
    return record | {"check_mode": str(support or ("full" if is_stated else "none"))}


def words_in(source: Path) -> set[str]:
    """Each text and keyword that could be the key of a mapping."""
    nodes = list(ast.walk(ast.parse(source.read_text())))
    words = {node.value for node in nodes if isinstance(node, ast.Constant)}
    words |= {node.arg for node in nodes if isinstance(node, ast.keyword)}
    return {word for word in words if isinstance(word, str) and re.fullmatch(r"[a-z]\w*", word)}


def result(name: str) -> dict:
    """The documented fields, and any like word in the source, which may be one too."""
    sources = (folder / f"{name}.py" for folder in (MODULES, ACTIONS))
    words = {word for path in sources if path.exists() for word in words_in(path)}

    def fields(documented: dict, is_spelt_out: bool = False) -> dict:
        found = {
            key: fields(about.get("contains") or {}, SPELT_OUT.get(name) == key)
            for key, about in documented.items()
            if isinstance(about, dict) and about.get("type") != "list"
        }
        like = (w for w in words if is_spelt_out or difflib.get_close_matches(w, list(documented)))
        return {word: {} for word in (*documented, *like)} | found

    return fields(_documentation(name)[1])
