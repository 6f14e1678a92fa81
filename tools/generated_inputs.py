"""Projects and inventories of a chosen size, for the benchmark."""

from __future__ import annotations

from ipaddress import IPv4Address
from pathlib import Path

# By path.
Files = dict[str, str]

ONE_PLAYBOOK = """\
---
- name: Web servers
  hosts: web
  become: true
  vars:
    greeting: Hello
  tasks:
    - name: Install the server
      ansible.builtin.package:
        name: nginx
    - name: Write the front page
      ansible.builtin.copy:
        content: "{{ greeting }} from {{ inventory_hostname }}"
        dest: /var/www/html/index.html
        mode: "0644"
    - name: Restart the server
      ansible.builtin.service:
        name: nginx
        state: restarted
"""

# APP stands for the role's name, and PORT for a port of its own.
ROLE = {
    "defaults/main.yml": """\
APP_enabled: true
APP_port: PORT
APP_folder: "{{ base_folder }}/APP"
APP_files: [main, extra]
""",
    "tasks/main.yml": """\
- name: Make the user
  ansible.builtin.user:
    name: APP
- name: Make the folder
  ansible.builtin.file:
    path: "{{ APP_folder }}"
    state: directory
    owner: APP
- name: Read the version
  ansible.builtin.command: APP --version
  register: APP_version
  changed_when: false
- name: Configure
  ansible.builtin.include_tasks: configure.yml
  when: APP_enabled | bool
""",
    "tasks/configure.yml": """\
- name: Remember the release
  ansible.builtin.set_fact:
    APP_release: "{{ APP_version.stdout | trim }}"
- name: Write the settings
  ansible.builtin.template:
    src: settings.j2
    dest: "{{ APP_folder }}/{{ item }}.conf"
  loop: "{{ APP_files }}"
  notify: Restart APP
""",
    "handlers/main.yml": """\
- name: Restart APP
  ansible.builtin.service:
    name: APP
    state: restarted
- name: Wait for APP
  ansible.builtin.wait_for:
    port: "{{ APP_port }}"
  listen: Restart APP
""",
    "templates/settings.j2": """\
release = {{ APP_release }}
{% for peer in groups['web'] %}
peer = {{ hostvars[peer].ansible_host }}:{{ APP_port }}
{% endfor %}
""",
}
INVENTORY = """\
[web]
web1 ansible_host=10.0.0.1
web2 ansible_host=10.0.0.2

[db]
db1 ansible_host=10.0.0.3
"""


def write_project_with_roles(folder: Path, count: int) -> None:
    """One play holds every role, so that each sees the variables and handlers of all."""
    roles = [f"app{number}" for number in range(count)]
    files = {
        "ansible.cfg": "[defaults]\ninventory = hosts.ini\n",
        "hosts.ini": INVENTORY,
        "group_vars/all.yml": "base_folder: /opt\n",
        "site.yml": f"- hosts: all\n  become: true\n  roles: [{', '.join(roles)}]\n",
    }
    write_files(folder, files | role_files(roles))


def role_files(roles: list[str]) -> Files:
    return {
        f"roles/{role}/{name}": text.replace("APP", role).replace("PORT", str(port))
        for port, role in enumerate(roles, 20000)
        for name, text in ROLE.items()
    }


def write_files(folder: Path, files: Files) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def grown_inventory(ini: str, size: int) -> str:
    """Copy the remote hosts of an INI inventory in turn, until there are `size` of them.

    A copy has the groups and variables of its original, and an address of its own.
    """
    lines = ini.splitlines()
    hosts = _remote_hosts(lines)
    originals = list(dict.fromkeys(hosts.values()))
    if not 0 < len(originals) <= size or any("[" in name for name in originals):
        raise ValueError(f"needs an INI inventory of 1 to {size} remote hosts, without ranges")
    for index, name in hosts.items():
        first = originals.index(name)
        variables = lines[index].partition(" #")[0].split()[1:]
        copies = []
        for number in range(first, size, len(originals)):
            address = f"ansible_host={IPv4Address('10.0.0.1') + number}"
            copy = name if number == first else f"{name}-{number}"
            copies.append(" ".join([copy, *variables, address]))
        lines[index] = "\n".join(copies)
    return "\n".join(lines) + "\n"


def _remote_hosts(lines: list[str]) -> dict[int, str]:
    """The host on each line that has one."""
    hosts, local, lists_hosts = {}, {"localhost"}, True
    for index, words in enumerate(map(str.split, lines)):
        if not words or words[0].startswith(("#", ";")):
            continue
        if words[0].startswith("["):
            lists_hosts = ":" not in words[0]
        elif lists_hosts:
            hosts[index] = words[0]
            if "ansible_connection=local" in words:
                local.add(words[0])
    return {index: name for index, name in hosts.items() if name not in local}
