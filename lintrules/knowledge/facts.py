"""The names that fact gathering defines, and those that Ansible defines without it."""

import fnmatch
import re
from functools import lru_cache
from typing import NamedTuple

from lintrules.lazy_regex import regex

_FACT = regex(
    r"""(?:all_ipv[46]_addresses|apparmor|architecture|bios_\w+|board_\w+|chassis_\w+|cmdline
    |date_time|default_ipv[46]|device_links|devices|distribution\w*|dns|domain|effective_\w+_id|env
    |fips|form_factor|fqdn|hostname|interfaces|is_chroot|kernel\w*|loadavg|lsb|lvm|machine\w*
    |mem\w+_mb|mounts|nodename|os_family|pkg_mgr|processor\w*|product_\w+|python|python_version
    |real_\w+_id|selinux\w*|service_mgr|ssh_host_key_\w+_public|swap\w+_mb|system\w*|uptime_seconds
    |user_(?:dir|gecos|gid|id|shell|uid)|userspace_\w+|virtualization_\w+
    |lo|(?:eth|en[ops]|em|bond|br|docker|wlan)\d\w*)""",
    re.VERBOSE,
)

# The facts of each subset beyond the minimal one.
SUBSETS = {
    "hardware": re.compile(
        r"device|mounts|lvm|mem|swap|processor|product_|bios_|board_|chassis_|uptime"
    ),
    "network": re.compile(
        r"all_ipv|default_ipv|interfaces|lo$|(?:eth|en[ops]|em|bond|br|docker|wlan)\d"
    ),
    "virtual": re.compile("virtualization"),
}
MINIMAL = "!minimal"
LOOP_NAMES = frozenset({"item", "ansible_loop"})
# Set for each task's own host, whatever a role is called.
CONNECTION_NAMES = frozenset(
    """ansible_user ansible_port ansible_connection ansible_become ansible_become_user
    ansible_python_interpreter ansible_local ansible_limit ansible_search_path""".split()
)
# Facts of Windows that are nearly named as one of ansible-core is.
OF_OTHER_SYSTEMS = frozenset({"architecture2", "user_sid"})
FROM_OWN_MODULES = {"services": "service_facts", "packages": "package_facts"}
# Always defined, with values that the files do not give.
ALWAYS_DEFINED = frozenset(
    """ansible_version ansible_forks ansible_verbosity ansible_playbook_python ansible_config_file
    ansible_inventory_sources ansible_run_tags ansible_skip_tags ansible_play_name
    ansible_role_names ansible_play_role_names ansible_dependent_role_names role_names role_uuid
    inventory_file environment vars ansible_managed template_host template_uid template_path
    template_fullpath template_destpath template_mtime template_run_date
    discovered_interpreter_python module_setup gather_subset _task""".split()
)


@lru_cache(maxsize=1 << 10)
def is_fact(name: str) -> bool:
    return bool(_FACT.fullmatch(name))


def is_fact_variable(name: str) -> bool:
    return name.startswith("ansible_") and is_fact(name.removeprefix("ansible_"))


def subset_of(fact: str) -> str:
    return next((name for name, facts in SUBSETS.items() if facts.match(fact)), "minimal")


def filters_of_subsets(terms: set[str]) -> list[str]:
    """For `gather_subset`, which may also name a single fact. The minimal ones always come."""
    added = {term for term in terms if not term.startswith("!")} - {"min"}
    if not terms or not all(term in (*SUBSETS, "all") or is_fact(term) for term in added):
        return ["*"]
    subsets = {term if term in SUBSETS else subset_of(term) for term in added}
    if "all" in added or not (added or terms & {"min", "!all"}):
        subsets = set(SUBSETS)
    kept = [f"!{name}" for name in subsets if f"!{name}" not in terms]
    return ["*"] if set(kept) >= {f"!{name}" for name in SUBSETS} else [MINIMAL, *kept]


class Gathered(NamedTuple):
    """Which facts a host has so far."""

    # Patterns of names, `MINIMAL`, and each other subset after a `!`.
    filters: frozenset[str] = frozenset()
    # Those that a `cacheable` task has set.
    stored: frozenset[str] = frozenset()

    def holds(self, fact: str) -> bool:
        if "*" in self.filters or fact in self.stored:
            return True
        if f"!{subset_of(fact)}" in self.filters:
            return True
        names = (fact, f"ansible_{fact}")
        return any(fnmatch.fnmatchcase(name, each) for each in self.filters for name in names)


EVERY_FACT = Gathered(frozenset("*"))
