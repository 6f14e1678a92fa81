"""Projects that grow in one way each, with a fault planted where a short cut would lose it.

The fault always lies in PLANTED. Where hosts grow, only the host in their middle meets it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from ipaddress import IPv4Address
from typing import NamedTuple

import yaml
from generated_inputs import Files, role_files

PLANTED = "planted.yml"
_ROLES = 30
_SERVICES = ("web", "api", "db", "cache", "queue", "search", "mail", "batch")
_REGIONS = ("north", "south", "east", "west", "centre", "coast", "island")
_TIERS = ("gold", "silver", "bronze", "trial", "staff")
_READS_A_KEY = '- debug: {msg: "{{ tuning.workers }}"}\n'
_PLANTING = f"  - import_tasks: {PLANTED}\n"


class Shape(NamedTuple):
    files: Callable[[int], Files]
    # It is compared with ten times this.
    size: int
    allowed_ratio: int


def _name(number: int) -> str:
    return f"node{number}"


def _ini(groups: dict[str, list[str]], variables: dict[str, dict[str, object]]) -> Files:
    lines = [
        " ".join([host, *(f"{k}={v}" for k, v in own.items())]) for host, own in variables.items()
    ]
    lines += (line for group, hosts in groups.items() for line in (f"[{group}]", *hosts))
    return {"inventory/hosts.ini": "\n".join(lines) + "\n"}


def _yaml(groups: dict[str, list[str]], variables: dict[str, dict[str, object]]) -> Files:
    children = {group: {"hosts": dict.fromkeys(hosts)} for group, hosts in groups.items()}
    tree = {"all": {"hosts": variables, "children": children}}
    return {"inventory/hosts.yml": yaml.safe_dump(tree, sort_keys=False)}


def _host_vars(groups: dict[str, list[str]], variables: dict[str, dict[str, object]]) -> Files:
    own = {f"inventory/host_vars/{h}/main.yml": yaml.safe_dump(v) for h, v in variables.items()}
    return _ini(groups, {host: {} for host in variables}) | own


def _fleet(
    size: int,
    groups_of: Callable[[int], Iterable[str]] = lambda number: ["web"],
    written_as: Callable[..., Files] = _ini,
    has_addresses: bool = True,
) -> Files:
    groups: dict[str, list[str]] = defaultdict(list)
    variables: dict[str, dict[str, object]] = {}
    for number in range(size):
        address = str(IPv4Address("10.0.0.1") + number)
        variables[_name(number)] = {"ansible_host": address} if has_addresses else {}
        for group in groups_of(number):
            groups[group].append(_name(number))
    return written_as(groups, variables) | {
        "ansible.cfg": "[defaults]\ninventory = inventory\n",
        "group_vars/all.yml": "base_folder: /opt\ntuning: {workers: 4}\n",
        f"host_vars/{_name(size // 2 + 1)}.yml": "tuning: {wrokers: 8}\n",
        PLANTED: _READS_A_KEY,
    }


def _play(tasks: str, keywords: str = "") -> Files:
    return {"site.yml": f"- hosts: all\n  become: true\n{keywords}  tasks:\n{tasks}{_PLANTING}"}


def _roles(template: str, keywords: str = "") -> Files:
    roles = [f"app{number}" for number in range(_ROLES)]
    files = role_files(roles)
    files |= {name: template for name in files if name.endswith(".j2")}
    return files | _play("", f"{keywords}  roles: [{', '.join(roles)}]\n")


def _in_racks(number: int) -> list[str]:
    return ["web", f"rack{number // 4}"]


def _in_mixes(number: int) -> list[str]:
    """Their counts have no common factor, so every mix comes in turn."""
    return [each[number % len(each)] for each in (_SERVICES, _REGIONS, _TIERS)]


def _hosts(size: int, template: str = "folder = {{ base_folder }}\n", **fleet: object) -> Files:
    return _fleet(size, **fleet) | _roles(template)


def _named_hosts(size: int, **fleet: object) -> Files:
    return _hosts(size, "name = {{ inventory_hostname }}\nbind = {{ ansible_host }}\n", **fleet)


def _rolling_hosts(size: int) -> Files:
    return _fleet(size) | _roles("name = {{ inventory_hostname }}\n", "  serial: 2\n")


_CHOOSING = """\
  - command: app --bootstrap {{ inventory_hostname }}
    when: inventory_hostname == groups['all'][0]
  - command: app --announce {{ ansible_play_hosts | length }}
    run_once: true
  - file: {path: /opt/canary, state: touch}
    when: inventory_hostname is search('7$') and 'web' in group_names
  - template: {src: peers.j2, dest: /opt/peers}
"""


def _choosing_hosts(size: int, **fleet: object) -> Files:
    files = _named_hosts(size, **fleet) | {"peers.j2": _PEER_LOOPS["group"]}
    return files | {"site.yml": files["site.yml"] + _CHOOSING}


def _mixed_hosts(size: int, tasks: str = "", **fleet: object) -> Files:
    kinds = {"service": _SERVICES, "region": _REGIONS, "tier": _TIERS}
    template = "".join(f"{kind} = {{{{ {kind} }}}}\n" for kind in kinds)
    files = _hosts(size, template, groups_of=_in_mixes, **fleet)
    files["site.yml"] += tasks
    return files | {
        f"group_vars/{group}.yml": f"{kind}: {group}\n"
        for kind, groups in kinds.items()
        for group in groups
    }


_BY_THE_MIX = """\
  - file: {path: "/opt/{{ service }}/{{ region }}", state: directory}
  - command: app --monitor
    when: tier == 'gold'
"""
_PEER_LOOPS = {
    "group": "{% for h in groups['all'] %}{{ hostvars[h].ansible_host }} {{ h }}\n{% endfor %}",
    "facts": "{% for h in ansible_play_hosts %}{{ hostvars[h].ansible_default_ipv4.address }}"
    "{% if h == inventory_hostname %} self{% endif %}\n{% endfor %}",
    "filter": "{{ inventory_hostname }}: {{ groups['web'] | difference([inventory_hostname])"
    " | map('extract', hostvars, 'ansible_host') | join(',') }}\n",
    "items": "{% for h, own in hostvars.items() %}{{ own.ansible_host }} {{ h }}\n{% endfor %}",
}


def _peer_template(loop: str, size: int, **fleet: object) -> Files:
    tasks = "".join(f"  - template: src=peers{n}.j2 dest=/etc/peers{n}\n" for n in range(5))
    templates = {f"templates/peers{n}.j2": f"# {n}\n{_PEER_LOOPS[loop]}" for n in range(5)}
    return _fleet(size, **fleet) | _play(tasks) | templates


_DELEGATED = {
    "each": """\
  - lineinfile: {path: /etc/peersN, line: "{{ inventory_hostname }}", create: true}
    delegate_to: "{{ item }}"
    loop: "{{ groups['all'] }}"
""",
    "once": """\
  - copy: {dest: /etc/peersN, content: "{{ item }}"}
    delegate_to: "{{ item }}"
    loop: "{{ ansible_play_hosts }}"
    run_once: true
""",
    "include": """\
  - include_tasks: each.yml
    vars: {number: N}
    loop: "{{ groups['web'] }}"
    run_once: true
""",
    "facts": """\
  - set_fact: {seenN: "{{ item }}"}
    delegate_to: "{{ item }}"
    delegate_facts: true
    with_items: "{{ groups['web'] }}"
  - service: {name: relayN, state: restarted}
    delegate_to: "{{ item }}"
    with_items: "{{ groups['web'] }}"
""",
}


_FOR_ONE_HOST = """\
- copy: {content: "port = 8420", dest: "/etc/relay{{ number }}.conf"}
  delegate_to: "{{ item }}"
  become: false
- service: {name: "relay{{ number }}", state: restarted}
  delegate_to: "{{ item }}"
- wait_for: {host: "{{ item }}", port: 8420}
"""


def _delegated(task: str, size: int, **fleet: object) -> Files:
    tasks = "".join(_DELEGATED[task].replace("N", str(number)) for number in range(3))
    return _fleet(size, **fleet) | _play(tasks) | {"each.yml": _FOR_ONE_HOST}


# NUMBER tells each from the others.
_FAULTY = {
    "names": ['- debug: {msg: "{{ setting_NUMBER_valeu }}"}\n'],
    "mixed": [
        "- file: {path: /srv/aNUMBER, state: directory, ownr: root}\n",
        "- template: {src: absentNUMBER.j2, dest: /etc/aNUMBER}\n",
        "- command: /bin/aNUMBER\n  notify: Absent NUMBER\n",
        '- shell: "echo \'aNUMBER"\n',
        '- debug: {msg: "{{ groups.absentNUMBER[0] }}"}\n',
        '- debug: {msg: "{{ NUMBER | uper }}"}\n',
        "- command: /bin/aNUMBER\n  register: rNUMBER\n- debug: {msg: '{{ rNUMBER.stdot }}'}\n",
        "- copy: {content: a, dest: /etc/systemd/system/aNUMBER.service}\n"
        "- service: {name: aNUMBER, state: restarted}\n",
        "- copy: {content: a, dest: /etc/aNUMBER}\n  become: false\n",
        "- copy: {content: a, dest: /tmp/aNUMBER}\n  delegate_to: localhost\n"
        "- command: mv /tmp/aNUMBER /tmp/bNUMBER\n  delegate_to: localhost\n",
    ],
}


def _in_files(tasks: list[str], per_file: int) -> Files:
    starts = range(0, len(tasks), per_file)
    files = {f"tasks/part{n}.yml": "".join(tasks[n : n + per_file]) for n in starts}
    return _fleet(3) | files | _play("".join(f"  - import_tasks: {name}\n" for name in files))


def _findings(kinds: str, per_file: int, size: int) -> Files:
    faulty = _FAULTY[kinds]
    tasks = [faulty[n % len(faulty)].replace("NUMBER", str(n)) for n in range(size)]
    defined = "".join(f"setting_{number}_value: 1\n" for number in range(size))
    return _in_files(tasks, per_file) | {"group_vars/web.yml": defined}


_LOOPED = {
    "files": """\
  - user: {name: "{{ item.name }}"}
    loop: "{{ entries }}"
  - file: {path: "/srv/{{ item.name }}", state: directory, owner: "{{ item.name }}"}
    loop: "{{ entries }}"
  - copy: {content: "{{ item.port }}", dest: "/srv/{{ item.name }}/port"}
    loop: "{{ entries }}"
    notify: Restart
""",
    "results": """\
  - command: "probe {{ item.name }}"
    loop: "{{ entries }}"
    register: probed
  - set_fact: {ports: "{{ ports | default([]) + [item.port] }}"}
    loop: "{{ entries }}"
  - debug: {msg: "{{ item.stdout }}"}
    loop: "{{ probed.results }}"
""",
    "includes": """\
  - include_tasks: one.yml
    loop: "{{ entries }}"
""",
}
_FOR_ONE_ITEM = """\
- copy: {content: "port = {{ item.port }}", dest: "/etc/{{ item.name }}.conf"}
  register: written
- service: {name: "{{ item.name }}", state: restarted}
  when: written is changed
- wait_for: {port: "{{ item.port }}"}
"""
_HANDLER = "  handlers:\n  - {name: Restart, service: {name: orders, state: restarted}}\n"


def _loop(tasks: str, size: int) -> Files:
    entries = [{"name": f"site{n}", "port": 20000 + n, "size": 1} for n in range(size)]
    del entries[-2]["size"]
    return (
        _fleet(3)
        | _play(_LOOPED[tasks], _HANDLER)
        | {
            "group_vars/web.yml": yaml.safe_dump({"entries": entries}),
            "one.yml": _FOR_ONE_ITEM,
            PLANTED: '- debug: {msg: "{{ item.size }}"}\n  loop: "{{ entries }}"\n',
        }
    )


_RESTART = "- service: {name: orders, state: restarted}\n"
_SETTING = '- copy: {content: "port = 8420", dest: /etc/orders/NUMBER.conf}\n'
_RESTARTS = {
    "bare": _SETTING + _RESTART,
    "awaited": _SETTING + _RESTART + "- wait_for: {port: 8420}\n- uri: url=http://localhost:8420\n",
    "clients": _RESTART + "- uri: url=http://localhost:8420/NUMBER\n- wait_for: {port: 5432}\n",
    "handler": _SETTING + "  notify: Restart\n- meta: flush_handlers\n",
}


def _restarts(kind: str, size: int, keywords: str = "") -> Files:
    files = _in_files([_RESTARTS[kind].replace("NUMBER", str(n)) for n in range(size)], 50)
    return files | {"site.yml": files["site.yml"] + _HANDLER + keywords}


def _restarting_roles(size: int) -> Files:
    roles = {
        f"roles/app{n}/tasks/main.yml": _RESTARTS["bare"].replace("NUMBER", str(n))
        for n in range(size)
    }
    listed = ", ".join(f"app{number}" for number in range(size))
    return _fleet(3) | roles | _play("", f"  roles: [{listed}]\n")


def _of_hosts(files: Callable[..., Files], **fleet: object) -> Shape:
    return Shape(partial(files, **fleet), 100, 3)


def _linear(size: int, files: Callable[..., Files], *kind: object, **more: object) -> Shape:
    return Shape(partial(files, *kind, **more), size, 12)


SHAPES = {
    "hosts": _of_hosts(_hosts, has_addresses=False),
    "hosts-addresses": _of_hosts(_hosts),
    "hosts-named": _of_hosts(_named_hosts, written_as=_yaml),
    "hosts-host-vars": _of_hosts(_named_hosts, written_as=_host_vars),
    "hosts-serial": _of_hosts(_rolling_hosts),
    "hosts-chosen": _of_hosts(_choosing_hosts),
    "racks-chosen": _of_hosts(_choosing_hosts, groups_of=_in_racks),
    "racks": _of_hosts(_hosts, groups_of=_in_racks, has_addresses=False),
    "racks-named": _of_hosts(_named_hosts, groups_of=_in_racks, written_as=_yaml),
    "mixes": _of_hosts(_mixed_hosts, has_addresses=False),
    "mixes-addresses": _of_hosts(_mixed_hosts, written_as=_yaml),
    "mixes-tested": _of_hosts(_mixed_hosts, tasks=_BY_THE_MIX),
    "findings-one-file": _linear(400, _findings, "names", 1_000_000),
    "findings-mixed": _linear(300, _findings, "mixed", 20),
    "findings-mixed-one-file": _linear(300, _findings, "mixed", 1_000_000),
    **{f"loop-{kind}": _linear(800, _loop, kind) for kind in _LOOPED},
    **{f"restarts-{kind}": _linear(500, _restarts, kind) for kind in _RESTARTS},
    "restarts-serial": _linear(500, _restarts, "bare", keywords="  serial: 1\n"),
    "restarts-roles": _linear(300, _restarting_roles),
    "hostvars-group": _linear(900, _peer_template, "group"),
    "hostvars-items": _linear(900, _peer_template, "items", written_as=_host_vars),
    "hostvars-filter": _linear(400, _peer_template, "filter", written_as=_yaml),
    "hostvars-facts": _linear(400, _peer_template, "facts"),
    "hostvars-racks": _linear(400, _peer_template, "facts", groups_of=_in_racks),
    **{f"delegated-{kind}": _linear(300, _delegated, kind) for kind in _DELEGATED},
    "delegated-racks": _linear(300, _delegated, "each", groups_of=_in_racks, written_as=_yaml),
}
