"""A program that puts one question to ansible-core's classes: JSON in, JSON out.

It is a process of its own because importing them reads the settings once and for all.
"""

import json
import sys

from ansible import template
from ansible.config.manager import ConfigManager
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.playbook import Playbook
from ansible.plugins import loader
from ansible.vars.manager import VariableManager


def inventory(sources, patterns):
    manager = InventoryManager(DataLoader(), sources)
    variables = VariableManager(DataLoader(), manager)
    return {
        "groups": manager.get_groups_dict(),
        "variables": {
            name: {
                key: value
                for key, value in variables.get_vars(host=host).items()
                if key.startswith("v_") or key == "ansible_port"
            }
            for name, host in manager.hosts.items()
        },
        "matches": [matches(manager, pattern) for pattern in patterns],
    }


def matches(manager, pattern):
    try:
        return [host.name for host in manager.get_hosts(pattern)]
    except Exception:
        return None


def expression(text):
    # Since 2.19, only text that is marked as trusted is templated.
    trusted = getattr(template, "trust_as_template", str)
    try:
        templar = template.Templar(DataLoader(), {})
        return [json.loads(templar.template(trusted(f"{{{{ [{text}] | to_json }}}}")))[0]]
    except Exception:
        return []


def loads_playbook(path):
    data = DataLoader()
    try:
        return bool(Playbook.load(path, VariableManager(data), data))
    except Exception:
        return False


def loads_inventory(path):
    return InventoryManager(DataLoader(), parse=False).parse_source(path)


def configured_roles_path(path):
    try:
        config = ConfigManager(path)
        config.get_config_value("DEFAULT_FORKS")
        return config.get_config_value("DEFAULT_ROLES_PATH")
    except Exception:
        return None


def yaml_file(path):
    try:
        return [DataLoader().load_from_file(path)]
    except Exception:
        return []


if __name__ == "__main__":
    loader.init_plugin_loader()
    question = globals()[sys.argv[1]]
    json.dump([question(*arguments) for arguments in json.load(sys.stdin)], sys.stdout)
