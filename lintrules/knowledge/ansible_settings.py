"""The settings of ansible.cfg that change what a run does. A test holds these against Ansible."""

from typing import NamedTuple


class Setting(NamedTuple):
    # Pairs of section and key, and environment variables. Of each, the last that is set wins.
    entries: tuple[tuple[str, str], ...]
    variables: tuple[str, ...]


def _setting(*places: str) -> Setting:
    entries = (place.rpartition(".") for place in places if not place.isupper())
    return Setting(
        tuple((section or "defaults", key) for section, _, key in entries),
        tuple(f"ANSIBLE_{place}" for place in places if place.isupper()),
    )


_NAMED_ALIKE = """action_plugins allow_broken_conditionals allow_embedded_templates
collections_scan_sys_path executable invalid_task_attribute_failed
error_on_missing_handler error_on_undefined_vars facts_modules filter_plugins forks gathering
hash_behaviour home inventory jinja2_extensions jinja2_native library lookup_plugins no_log
null_representation playbook_vars_root poll_interval precedence private_role_vars remote_user
roles_path strategy test_plugins transport vars_plugins"""
SETTINGS = {
    **{key: _setting(key, key.upper()) for key in _NAMED_ALIKE.split()},
    "become": _setting("privilege_escalation.become", "BECOME"),
    "become_method": _setting("privilege_escalation.become_method", "BECOME_METHOD"),
    "become_user": _setting("privilege_escalation.become_user", "BECOME_USER"),
    "sudo_user": _setting(
        "privilege_escalation.become_user", "sudo_become_plugin.user", "BECOME_USER", "SUDO_USER"
    ),
    "collections_path": _setting(
        "collections_paths", "collections_path", "COLLECTIONS_PATHS", "COLLECTIONS_PATH"
    ),
    "dont_type_filters": _setting("jinja2.dont_type_filters", "STRING_TYPE_FILTERS"),
    "duplicate_dict_key": _setting("duplicate_dict_key", "DUPLICATE_YAML_DICT_KEY"),
    "enable_plugins": _setting("inventory.enable_plugins", "INVENTORY_ENABLED"),
    "fact_caching": _setting("fact_caching", "CACHE_PLUGIN"),
    "fact_caching_timeout": _setting("fact_caching_timeout", "CACHE_PLUGIN_TIMEOUT"),
    "force_valid_group_names": _setting("force_valid_group_names", "TRANSFORM_INVALID_GROUP_CHARS"),
    "host_key_checking": _setting(
        "host_key_checking",
        "ssh_connection.host_key_checking",
        "HOST_KEY_CHECKING",
        "SSH_HOST_KEY_CHECKING",
    ),
    "host_pattern_mismatch": _setting("inventory.host_pattern_mismatch", "HOST_PATTERN_MISMATCH"),
    "ignore_extensions": _setting(
        "inventory_ignore_extensions", "inventory.ignore_extensions", "INVENTORY_IGNORE"
    ),
    "ignore_patterns": _setting(
        "inventory_ignore_patterns", "inventory.ignore_patterns", "INVENTORY_IGNORE_REGEX"
    ),
    "inject_facts_as_vars": _setting("inject_facts_as_vars", "INJECT_FACT_VARS"),
    "run_tags": _setting("tags.run", "RUN_TAGS"),
    "skip_tags": _setting("tags.skip", "SKIP_TAGS"),
    "vars_plugins_enabled": _setting("vars_plugins_enabled", "VARS_ENABLED"),
    "yaml_valid_extensions": _setting("yaml_valid_extensions", "YAML_FILENAME_EXT"),
    # Ansible no longer reads it, but it shows where an old project keeps its inventory.
    "hostfile": _setting("hostfile"),
}
