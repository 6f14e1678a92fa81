"""Builds a project from a seed, full of things that could leak from one walk into another."""

import random

PLAYBOOKS = ("deploy.yml", "backup.yml", "upgrade.yml")
INVENTORIES = ("staging", "production", "training")
# Each name, and one that nearly matches it.
NAMES = {"release_tag": "release_tags", "listen_port": "listen_prot", "data_folder": "data_foldr"}

ROLES = {
    "roles/probe/tasks/main.yml": """\
- command: /opt/app/bin/app migrate
  register: migration
  ignore_errors: true
""",
    "roles/app/tasks/main.yml": """\
- debug: msg="{{ release_tag }}"
- debug: msg="{{ listen_port }}"
""",
    "roles/steps/tasks/main.yml": '- include_tasks: "{{ action }}.yml"\n',
    "roles/steps/tasks/start.yml": '- debug: msg="{{ data_folder }}"\n',
    "roles/steps/tasks/stop.yml": '- debug: msg="{{ release_tag }}"\n',
    "roles/tuning/defaults/main.yml": "use_cache: false\n",
    "roles/tuning/tasks/main.yml": """\
- set_fact: cache_size=64
  when: use_cache
- set_fact: package_name=apache2
  when: ansible_facts.os_family == 'Debian'
- debug: msg="{{ cache_size }}"
- debug: msg="{{ package_name }}"
""",
}
# NAME is one of NAMES, and NEAR is its near miss.
TASKS = (
    '- debug: msg="{{ NAME }}"',
    '- debug: msg="{{ NAME }}"',
    '- debug: msg="{{ NEAR }}"',
    '- debug: msg="{{ NAME }}"\n  when: NAME is defined',
    "- debug: msg=\"{{ NAME | default('none') }}\"",
    "- assert:\n    that: NAME is defined",
    "- fail: msg=missing\n  when: NAME is not defined",
    "- set_fact: NAME=1",
    "- set_fact: NEAR=1",
    "- set_fact: NAME=1\n  when: ansible_facts.os_family == 'RedHat'",
    "- set_fact: NAME=1\n  when: use_cache | default(false)",
    "- import_role: name=app",
    "- import_role: name=app",
    "- include_role: name=app\n  when: use_cache | default(false)",
    "- import_role: name=probe",
    "- import_role: name=probe",
    "- import_role: name=probe\n- fail: msg=stopped\n  when: migration is failed",
    "- import_role: name=steps",
    "- import_role: name=steps\n  vars: {action: start}",
    "- import_role: name=tuning",
    "- import_role: name=tuning\n  vars: {use_cache: true}",
)


def project_files(seed):
    chance = random.Random(seed)
    files = dict(ROLES)
    for name in PLAYBOOKS:
        files[name] = _playbook(chance)
    for name in INVENTORIES:
        hosts = f"[web]\n{name}-web1\n{name}-web2\n[db]\n{name}-db1\n"
        known = [*NAMES, *NAMES.values()]
        lines = [f"{each}=1" for each in chance.sample(known, chance.randint(0, 2))]
        lines += chance.choice([[], [], ["use_cache=True"], ["action=stop"]])
        group = chance.choice(["all", "web", "db"])
        files[f"inventories/{name}/hosts.ini"] = "\n".join([f"{hosts}[{group}:vars]", *lines, ""])
    return files


def _playbook(chance):
    lines = [f"- hosts: {chance.choice(['all', 'web', 'db'])}"]
    if chance.random() < 0.3:
        lines.append(f"  vars: {{{chance.choice([*NAMES, *NAMES.values()])}: 2}}")
    lines.append("  tasks:")
    for task in chance.sample(TASKS, chance.randint(3, 5)):
        name, near = chance.choice(list(NAMES.items()))
        text = task.replace("NAME", name).replace("NEAR", near)
        lines += [f"    {line}" for line in text.splitlines()]
    return "\n".join([*lines, ""])
