"""The names that fact gathering defines, and those that Ansible defines without it."""

import fnmatch
import re
from functools import lru_cache
from typing import NamedTuple

_FACT = re.compile(
    r"""(?:all_ipv[46]_addresses|apparmor|architecture|bios_\w+|board_\w+|chassis_\w+|cmdline
    |date_time|default_ipv[46]|device_links|devices|distribution\w*|dns|domain|effective_\w+_id|env
    |fips|form_factor|fqdn|hostname|interfaces|is_chroot|kernel\w*|loadavg|lsb|lvm|machine\w*
    |mem\w+_mb|mounts|nodename|os_family|pkg_mgr|processor\w*|product_\w+|python|python_version
    |real_\w+_id|selinux\w*|service_mgr|ssh_host_key_\w+_public|swap\w+_mb|system\w*|uptime_seconds
    |user_(?:dir|gecos|gid|id|shell|uid)|userspace_\w+|virtualization_\w+
    |lo|(?:eth|en[ops]|em|bond|br|docker|wlan)\d\w*)""",
    re.VERBOSE,
)

# What `gather_subset: "!all"` leaves out.
_BEYOND_MINIMAL = re.compile(
    r"all_ipv|default_ipv|interfaces|device|mounts|lvm|mem|swap|processor|virtualization|product_"
    r"|bios_|board_|chassis_|uptime|lo$|(?:eth|en[ops]|em|bond|br|docker|wlan)\d"
)
MINIMAL = "!minimal"
FROM_OWN_MODULES = {"services": "service_facts", "packages": "package_facts"}
# Always defined, with values that the files do not give.
ALWAYS_DEFINED = frozenset(
    """ansible_version ansible_forks ansible_verbosity ansible_playbook_python ansible_config_file
    ansible_inventory_sources ansible_run_tags ansible_skip_tags ansible_play_name
    ansible_role_names ansible_play_role_names ansible_dependent_role_names role_names role_uuid
    inventory_file environment vars ansible_managed template_host template_uid template_path
    template_fullpath template_destpath template_mtime template_run_date
    discovered_interpreter_python module_setup gather_subset""".split()
)


@lru_cache(maxsize=1 << 10)
def is_fact(name: str) -> bool:
    return bool(_FACT.fullmatch(name))


class Gathered(NamedTuple):
    """Which facts a host has so far."""

    filters: frozenset[str] = frozenset()

    def holds(self, fact: str) -> bool:
        if "*" in self.filters:
            return True
        if MINIMAL in self.filters and not _BEYOND_MINIMAL.match(fact):
            return True
        names = (fact, f"ansible_{fact}")
        return any(fnmatch.fnmatchcase(name, each) for each in self.filters for name in names)
