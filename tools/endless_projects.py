"""Small projects whose runs are too long to walk, for the benchmark."""

from __future__ import annotations

from generated_inputs import Files

_ITEMS = f"entries: [{', '.join(f'e{number}' for number in range(200))}]\n"
_WRITE = '- copy: {content: x, dest: "/srv/{{ a }}-{{ b }}-{{ c }}"}\n'
_FOR = "{% for a in entries %}{% for b in entries %}{% for c in entries %}"


def _project(tasks: str, files: Files, hosts: int = 3) -> Files:
    return files | {
        "ansible.cfg": "[defaults]\ninventory = hosts.ini\n",
        "hosts.ini": f"web[1:{hosts}]\n",
        "group_vars/all.yml": _ITEMS,
        "site.yml": "- hosts: all\n  become: true\n  tasks:\n  - import_tasks: top.yml\n",
        "top.yml": tasks,
    }


def _looped(task: str, variable: str) -> str:
    return f'{task}  loop: "{{{{ entries }}}}"\n  loop_control: {{loop_var: {variable}}}\n'


def _includes(innermost: str, hosts: int = 3, **more: str) -> Files:
    files = {"b.yml": _looped("- include_tasks: c.yml\n", "b"), "c.yml": innermost}
    files |= {f"{name}.yml": text for name, text in more.items()}
    return _project(_looped("- include_tasks: b.yml\n", "a"), files, hosts)


def _included_roles() -> Files:
    files = {
        "roles/b/tasks/main.yml": _looped("- include_role: {name: c}\n", "b"),
        "roles/c/tasks/main.yml": _looped("- include_role: {name: d}\n", "c"),
        "roles/d/tasks/main.yml": _WRITE,
    }
    return _project(_looped("- include_role: {name: b}\n", "a"), files)


def _dependencies(tasks: str, count: int = 30) -> Files:
    files = {}
    for number in range(count):
        below = ", ".join(f"r{each}" for each in (number + 1, number + 2) if each < count)
        files[f"roles/r{number}/meta/main.yml"] = (
            f"allow_duplicates: true\ndependencies: [{below}]\n"
        )
        files[f"roles/r{number}/defaults/main.yml"] = f"r{number}_port: {9000 + number}\n"
        files[f"roles/r{number}/tasks/main.yml"] = tasks.replace("ROLE", f"r{number}")
    return _project("", files) | {"site.yml": "- hosts: all\n  become: true\n  roles: [r0]\n"}


_RESTARTING = """\
- copy: {content: "port = {{ ROLE_port }}", dest: /etc/ROLE.conf}
  register: ROLE_written
- service: {name: ROLE, state: restarted}
  when: ROLE_written is changed
"""
_ALL_THREE = ", ".join(['"{{ entries }}"'] * 3)

ENDLESS = {
    "include_tasks": _includes(_looped(_WRITE, "c")),
    "include_tasks-thrice": _includes(_looped("- include_tasks: d.yml\n", "c"), d=_WRITE),
    "include_tasks-many-hosts": _includes(
        _looped(_WRITE.replace("content: x", 'content: "{{ inventory_hostname }}"'), "c"), 100
    ),
    "include_tasks-faulty": _includes(_looped('- debug: {msg: "{{ entrise }}{{ c.d }}"}\n', "c")),
    "include_role": _included_roles(),
    "template": _project(
        "- template: {src: all.j2, dest: /etc/all}\n",
        {"all.j2": _FOR + "{{ inventory_hostname }}{{ a }}{{ b }}{{ c }}" + "{% endfor %}" * 3},
        100,
    ),
    "product": _project(
        '- debug: {var: item}\n  loop: "{{ entries | product(entries, entries) | list }}"\n', {}
    ),
    "product-twice": _project(
        '- ping:\n  loop: "{{ entries | product(entries) | list | product(entries) }}"\n',
        {},
    ),
    "with_nested": _project(f"- debug: {{var: item}}\n  with_nested: [{_ALL_THREE}]\n", {}),
    "dependencies": _dependencies("- debug: {msg: ROLE}\n"),
    "dependencies-restarting": _dependencies(_RESTARTING),
}
