"""The settings of ansible.cfg, in the file and in the environment."""

import re
from importlib.resources import files

import pytest
import yaml
from real_ansible import RELEASE, run_passes
from scratch_projects import rules_found, run_command, write_files

from lintrules.knowledge.ansible_settings import SETTINGS

# Ansible's other settings, by why the walk has no use for them.
NOT_MODELLED = {
    "private to Ansible": r"_\w+",
    "only for output": r"""\w*COLOR\w* \w+COW\w+ \w+_WARNINGS? \w*(VERBOS|CALLBACK|DEBUG)\w*
        DIFF_\w+ DISPLAY_\w+ DOCSITE_ROOT_URL \w+_LOG_(PATH|FILTER|INFO) \w+SYSLOG\w* EDITOR PAGER
        COVERAGE_\w+ MAX_FILE_SIZE_FOR_DIFF RETRY_FILES_\w+ SHOW_CUSTOM_STATS""",
    "for other commands": r"GALAXY_\w+ DEFAULT_MODULE_(ARGS|NAME) INVENTORY_EXPORT PLAYBOOK_DIR",
    "for secrets, which are never read": r"\w*VAULT\w+ \w+_PASS(WORD_FILE)? AGNOSTIC_BECOME_PROMPT",
    "how a task gets to its host": r"""ANSIBLE_(CONNECTION_PATH|PIPELINING) (?!CACHE)\w*TIMEOUT
        PARAMIKO_\w+ \w*PERSISTENT_\w+ \w*SSH_\w+ INTERPRETER_\w+ WORKER_\w+ BECOME_ALLOW_SAME_USER
        DEFAULT_(SU|BECOME_EXE|BECOME_FLAGS|INTERNAL_POLL_INTERVAL|KEEP_REMOTE_FILES)
        DEFAULT_(LIBVIRT\w+|LOCAL_TMP|MODULE_COMPRESSION|PRIVATE_KEY_FILE|REMOTE_PORT|SELINUX\w+)
        MODULE_STRICT_UTF8_RESPONSE PYTHON_MODULE_RLIMIT_NOFILE NETWORK_GROUP_MODULES""",
    "for plugins, which are never loaded": r"""CACHE_PLUGIN_(CONNECTION|PREFIX)
        (?!\w+(ACTION|FILTER|LOOKUP|TEST|VARS)_)\w+_PLUGIN_PATH
        COLLECTIONS_ON_\w+ DEFAULT_MODULE_UTILS_PATH MODULE_IGNORE_EXTS
        OLD_PLUGIN_CACHE_CLEARING PLUGIN_FILTERS_CFG RUN_VARS_PLUGINS CONNECTION_FACTS_MODULES
        VALIDATE_ACTION_GROUP_METADATA""",
    "for what follows a failure, which is reported either way": r"""ANY_ERRORS_FATAL
        DEFAULT_FORCE_HANDLERS INVENTORY_\w*UNPARSED_IS_FAILED""",
    "for values that are unknown either way": "DEFAULT_ALLOW_UNSAFE_LOOKUPS DEFAULT_MANAGED_STR",
}


@pytest.mark.skipif(RELEASE != (2, 19), reason="the list is that of 2.19")
def test_each_of_ansibles_settings_is_read_from_its_places_or_has_a_reason_not_to_be():
    listed = yaml.safe_load(files("ansible").joinpath("config/base.yml").read_bytes())
    unused = re.compile("|".join(" ".join(NOT_MODELLED.values()).split()))
    for name, setting in listed.items():
        variables = {each["name"] for each in setting.get("env") or ()}
        entries = {(each["section"], each["key"]) for each in setting.get("ini") or ()}
        ours = [each for each in SETTINGS.values() if variables & set(each.variables)]
        assert bool(ours) != bool(unused.fullmatch(name)), name
        for each in ours:
            assert (variables <= set(each.variables), entries <= set(each.entries)) == (True, True)


def project(tasks="", play="", hosts="all", **others):
    """In the names of other files, `__` stands for a slash and the last `_` for a dot."""
    named = {".".join(name.replace("__", "/").rsplit("_", 1)): t for name, t in others.items()}
    text = f"- {{hosts: {hosts}, gather_facts: false, {play} tasks: [{tasks}]}}\n"
    return {"site.yml": text, "inventory/hosts.ini": "[web]\nweb1\n", **named}


def shown(expression):
    return f'{{debug: {{msg: "{{{{ {expression} }}}}"}}}}'


PORT = shown("limits.port")
HAS_PORT, NO_PORT = "limits: {port: 1}\n", "limits: {size: 1}\n"
WEB_HAS_NO_PORT = "web: {vars: {limits: {size: 1}}}"
PLUGIN = "class {0}Module:\n    def {1}(self):\n        return {{'{2}': bool}}\n"
GATHERS = {"site.yml": f"- {{hosts: all, tasks: [{shown('ansible_system')}]}}\n"}

# With the setting, each project passes. Without, it fails.
CURES = {
    "allow_broken_conditionals": ("true", project("{debug: {}, when: '[1]'}")),
    "collections_path": (
        "vendor",
        project(
            f"{{import_role: {{name: acme.web.site}}}}, {shown('site_port')}",
            vendor__ansible_collections__acme__web__roles__site__defaults__main_yml="site_port: 1",
        ),
    ),
    "error_on_missing_handler": ("false", project("{debug: {}, changed_when: true, notify: x}")),
    "filter_plugins": (
        "code",
        project(shown("1 | uper"), code__own_py=PLUGIN.format("Filter", "filters", "uper")),
    ),
    "force_valid_group_names": (
        "silently",
        project(shown("groups.a_b"), inventory__more_ini="[a-b]\nweb1\n"),
    ),
    "hash_behaviour": (
        "merge",
        project(PORT, group_vars__all_yml=HAS_PORT, group_vars__web_yml=NO_PORT),
    ),
    "ignore_extensions": (".old", project(PORT, f"vars: {{{HAS_PORT}}},", inventory__a_old="[a")),
    "ignore_patterns": ("^a", project(PORT, f"vars: {{{HAS_PORT}}},", inventory__a_ini="[a")),
    "jinja2_extensions": ("jinja2.ext.do", project('{debug: {msg: "{% do [].append(1) %}a"}}')),
    "playbook_vars_root": (
        "all",
        project(
            "{include_tasks: sub/part.yml}",
            sub__part_yml=f"[{PORT}]",
            sub__group_vars__web_yml=HAS_PORT,
            group_vars__all_yml=NO_PORT,
        ),
    ),
    "precedence": (
        "groups_plugins_play,all_plugins_play",
        project(PORT, group_vars__all_yml=HAS_PORT, group_vars__web_yml=NO_PORT),
    ),
    "roles_path": (
        "vendor",
        project(
            shown("site_port"), "roles: [site],", vendor__site__defaults__main_yml="site_port: 1"
        ),
    ),
    "run_tags": ("other", project(PORT, f"vars: {{{NO_PORT}}},")),
    "skip_tags": ("slow", project(PORT, f"tags: slow, vars: {{{NO_PORT}}},")),
    "test_plugins": (
        "code",
        project(shown("1 is strng"), code__own_py=PLUGIN.format("Test", "tests", "strng")),
    ),
    "yaml_valid_extensions": (
        ".yml,.vars",
        project(PORT, group_vars__all_yml=NO_PORT, group_vars__web_vars=HAS_PORT),
    ),
}
# And the other way round.
CAUSES = {
    "duplicate_dict_key": ("error", project("{debug: {msg: a, msg: b}}")),
    "gathering": ("explicit", project() | GATHERS),
    "inject_facts_as_vars": ("false", project() | GATHERS),
    "private_role_vars": (
        "true",
        project(
            shown("site_port"), "roles: [site],", roles__site__defaults__main_yml="site_port: 1"
        ),
    ),
    "vars_plugins_enabled": (
        "",
        project(PORT, inventory__a_yml=WEB_HAS_NO_PORT, group_vars__web_yml=HAS_PORT),
    ),
}
PLACES = pytest.mark.parametrize("place", ["file", "environment"])


def set_in(place, name, value, folder, monkeypatch):
    if place == "file":
        section, key = SETTINGS[name].entries[-1]
        write_files(folder, {"ansible.cfg": f"[{section}]\n{key} = {value}\n"})
    else:
        monkeypatch.setenv(SETTINGS[name].variables[-1], value)


def is_clean(folder):
    outcome = run_command(folder, "check", "site.yml", "-i", "inventory", "--fail-on=error")
    return outcome.status == 0 and "Could not follow" not in outcome.out


@PLACES
@pytest.mark.parametrize("name", [*CURES, *CAUSES])
def test_a_setting_turns_the_verdict(name, place, tmp_path, monkeypatch):
    value, contents = (CURES | CAUSES)[name]
    before = is_clean(write_files(tmp_path, contents))
    set_in(place, name, value, tmp_path, monkeypatch)
    assert (before, is_clean(tmp_path)) == (name in CAUSES, name in CURES)


@pytest.mark.skipif(RELEASE < (2, 19), reason="some are newer")
# A source of the inventory that does not parse draws only a warning from Ansible.
@pytest.mark.parametrize("name", [name for name in CURES | CAUSES if "ignore" not in name])
def test_it_turns_the_real_run_too(name, tmp_path, monkeypatch):
    value, contents = (CURES | CAUSES)[name]
    monkeypatch.chdir(write_files(tmp_path, contents))
    before = run_passes("site.yml", "inventory")
    set_in("file", name, value, tmp_path, monkeypatch)
    assert (before, run_passes("site.yml", "inventory")) == (name in CAUSES, name in CURES)


@PLACES
@pytest.mark.parametrize(
    ("name", "value", "play", "word"),
    [
        ("become", "true", "", "root"),
        ("become_user", "shop", "become: true,", "shop"),
        ("sudo_user", "shop", "become: true,", "shop"),
        ("remote_user", "deploy", "", "deploy"),
        ("transport", "local", "", "controller"),
    ],
)
def test_a_setting_changes_who_acts_and_where(
    name, value, play, word, place, tmp_path, monkeypatch
):
    def traced():
        return run_command(tmp_path, "trace", "site.yml", "-i", "inventory").out

    write_files(tmp_path, project("{copy: {dest: /srv/a, content: a}}", play))
    assert word not in traced()
    set_in(place, name, value, tmp_path, monkeypatch)
    assert word in traced()


def test_the_environment_outranks_the_file(tmp_path, monkeypatch):
    write_files(tmp_path, CAUSES["gathering"][1])
    set_in("file", "gathering", "explicit", tmp_path, monkeypatch)
    assert rules_found(tmp_path) == ["facts-not-gathered"]
    set_in("environment", "gathering", "implicit", tmp_path, monkeypatch)
    assert rules_found(tmp_path) == []
