"""Whether a file or role that the project lacks is one that it should have."""

import os

from lintrules.lazy_regex import regex
from lintrules.models.files import is_within, parents
from lintrules.project.config import is_searched_by_default
from lintrules.project.tasks import FREE_FORM
from lintrules.syntax.yaml_tree import Text, as_list, has_yaml_suffix
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.faults import Fault

EXISTENCE_TEST = regex(r"\bis (?:file|exists|is_file)\b|\.stat\.exists|fileglob")
# The name is made of a sample value, or of one that is empty.
_PLACEHOLDER = regex(
    r"\bexample\.(?:com|org|net)\b|AAAA|XXXX|<.+>|^\.ya?ml$|\w\.\.\w|\w[-_]\.(?:ya?ml|j2)"
)
# Our guess at an unknown part has put a file where a folder was meant.
_FILE_AS_A_FOLDER = regex(r"\.ya?ml/")
_SETS_THE_ROLES_PATH = regex("roles_path|ROLES_PATH")
_SET_THE_ENVIRONMENT = (
    *(".env", ".envrc", "mise.toml", ".mise.toml", ".mise/config.toml", ".config/mise.toml"),
    *("flake.nix", "shell.nix", "tox.ini", "Makefile", "justfile", ".gitlab-ci.yml"),
)
_NAME_A_SOURCE = ("src", "file", "dir", FREE_FORM)
_SAMPLE_ENDINGS = ("example", "sample", "dist", "template", "default")
_OF_A_SECRET = regex(r"\.(?:key|keytab|p12|pfx|jks)$|^id_\w+$|(?:vault|secrets?)\.ya?ml$")
_NAMES_THE_HOST = regex(r"\{\{ *(?:inventory_hostname|ansible_host)")
_VARIABLE = regex(r"\{\{ *(\w+)")
_STEPS_BACK = 20
_MANY_PLAYBOOKS = 5


def is_no_real_name(name: str) -> bool:
    return bool(_PLACEHOLDER.search(os.path.basename(name)) or _FILE_AS_A_FOLDER.search(name))


def lies_elsewhere(trace: Trace, fault: Fault) -> bool:
    """In a checkout beside this one, or beside the copy that a user makes of a sample inventory."""
    name = fault.subject
    if name.startswith("../") and not all(map(trace.project.holds, fault.options)):
        return True
    folders = trace.fleet.environment.inventory.folders if trace.inventory_guessed else ()
    return any(is_within(name, folder) for folder in folders)


def is_demanded(trace: Trace, step: Step, fault: Fault) -> bool:
    """A step shortly before stops the run, with a message of its own, unless that file is there."""
    words = [os.path.basename(fault.subject), *_VARIABLE.findall(str(step.task.arguments))]
    before = trace.steps[max(step.index - _STEPS_BACK, 0) : step.index]
    stops = (str(each.task.written) for each in before if each.task.module in ("fail", "assert"))
    return any(EXISTENCE_TEST.search(text) and any(w in text for w in words) for text in stops)


def lies_beside_a_link(trace: Trace, step: Step, fault: Fault) -> bool:
    """A playbook that is run through a link finds its files from the link's folder."""
    disk, playbook = trace.project.disk, step.play.play.at.path
    folder, name = os.path.split(playbook)
    inner = [path[len(folder) :] for path in fault.options if is_within(path, folder)]
    namesakes = (path for path in trace.project.files if path.endswith(f"/{name}"))
    real_path = disk.snapshot.real_path
    links = (path for path in namesakes if real_path(path) == real_path(playbook))
    homes = map(os.path.dirname, links) if playbook == trace.playbook else ()
    return any(disk.exists(home + path) for home in homes for path in inner)


def is_a_hosts_own(step: Step, fault: Fault) -> bool:
    """An entry of `vars_files` that is named after the host, and so stands in for `host_vars`."""
    entries = as_list(step.play.play.written.get("vars_files"))
    written = (each for each in entries if isinstance(each, Text) and each.at == fault.at)
    return any(map(_NAMES_THE_HOST.search, written))


def is_made_by_a_script(trace: Trace, fault: Fault) -> bool:
    return os.path.basename(fault.subject) in trace.launching.files_written


def is_of_another_checkout(trace: Trace, fault: Fault) -> bool:
    """A submodule that is not checked out, or a folder that is a link to another checkout."""
    project = trace.project
    folders = (each for path in fault.options for each in parents(path) if project.holds(each))
    is_linked = any(map(project.links_out, folders))
    paths = (*fault.options, os.path.join(project.root, fault.subject))
    return is_linked or any(map(project.is_in_absent_submodule, paths))


def is_a_secret(trace: Trace, fault: Fault) -> bool:
    """By its name. Such a file is most often kept out of a repository that holds no other."""
    beside = (
        n for path in fault.options for n in trace.project.disk.entries(os.path.dirname(path))
    )
    is_named_so = _OF_A_SECRET.search(os.path.basename(fault.subject))
    return bool(is_named_so) and not any(map(_OF_A_SECRET.search, beside))


def has_a_sample(trace: Trace, fault: Fault) -> bool:
    """Its user is meant to copy that."""
    parts = [each for path in fault.options for each in ((path, ""), os.path.splitext(path))]
    samples = (f"{stem}.{word}{suffix}" for stem, suffix in parts for word in _SAMPLE_ENDINGS)
    return any(map(trace.project.disk.is_file, samples))


def is_named_by_an_input(trace: Trace, step: Step) -> bool:
    """The project's own commands replace a variable in its name."""
    written = " ".join(str(step.task.arguments.get(key)) for key in _NAME_A_SOURCE)
    names = _VARIABLE.findall(f"{written} {step.task.loop}" if "item" in written else written)
    return any(name in trace.launching.passed or trace.manuals.pass_a_value(name) for name in names)


def has_neighbours(trace: Trace, fault: Fault) -> bool:
    """A folder without any file of variables is one that somebody has yet to fill."""
    entries = trace.project.disk.entries
    names = (name for path in fault.options for name in entries(os.path.dirname(path)))
    return any(map(has_yaml_suffix, names))


def is_on_another_roles_path(trace: Trace, name: str) -> bool:
    """The settings name a folder of the controller, or it may be run with other settings."""
    project = trace.project
    outside = (each for each in project.config.paths("roles_path") if not project.holds(f"{each}/"))
    if any(not (project.disk.exists(each) or is_searched_by_default(each)) for each in outside):
        return True
    folders = (folder for each in project.configs for folder in each.paths("roles_path"))
    if any(project.disk.is_folder(f"{folder}/{name}") for folder in folders):
        return True
    says_so = "ANSIBLE_CONFIG" in project.disk.peek(trace.playbook)
    return says_so and any(f"/{name}/tasks/" in path for path in project.files)


def may_have_a_roles_path(trace: Trace, step: Step) -> bool:
    if trace.lone_role or trace.vocabulary.mentions(_SETS_THE_ROLES_PATH):
        return True
    homes = (trace.project.root, trace.project.top)
    if not trace.project.config.path and trace.project.is_ignored((f"{homes[0]}/ansible.cfg",)):
        return True
    settings = (f"{home}/{name}" for home in homes for name in _SET_THE_ENVIRONMENT)
    if any("ANSIBLE_ROLES_PATH" in trace.project.disk.peek(path) for path in settings):
        return True
    # So many playbooks are not all broken: with no ansible.cfg, the path is set on the controller.
    beside = filter(has_yaml_suffix, trace.project.disk.entries(step.play.folder))
    return not trace.project.config.path and len(list(beside)) >= _MANY_PLAYBOOKS
