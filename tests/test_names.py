"""The index of names: each use of `x`, and a look-alike that is none."""

import pytest

from lintrules.project.disk import Disk
from lintrules.project.documents import Documents
from lintrules.project.names import Names, Use
from lintrules.project.project import Project

TASKS, TEMPLATE = "roles/r/tasks/main.yml", "roles/r/templates/a.conf"
SPECS = "argument_specs: {main: {options: {%s}}}"
CASES = [
    ("roles/r/defaults/main.yml", "x: 1", "DEFINED"),
    ("roles/r/defaults/main.yml", "a: {x: 1}\nx_y: 1", ""),
    ("roles/files/vars/main.yml", "x: 1", "DEFINED"),
    ("roles/r/files/app.yml", "x: 1", ""),
    ("group_vars/all.yml.sample", "x: 1", "DEFINED"),
    ("group_vars/all", "x: 1\nbroken: [", "DEFINED"),
    ("group_vars/all", "$ANSIBLE_VAULT;1.1;AES256\nx: 1", ""),
    ("group_vars/all", "x: 1\n\0", ""),
    ("settings.yml", "x: 1", "DEFINED"),
    ("hosts", "[web]\nw1 a=1 x=2", "DEFINED"),
    ("hosts", "[web]\nx a='b x=1'", ""),
    ("hosts.ini", "[web:vars]\nx = 2\na={{ x }}", "DEFINED READ"),
    ("app.ini", "[web]\nx=2", ""),
    ("hosts.yml", "all: {children: {web: {hosts: {w1: {x: 1}}}}}", "DEFINED"),
    ("hosts.yml", "x: {hosts: {x: {a: 1}}}", ""),
    ("site.yml", "- {hosts: all, roles: [{role: r, x: 1}]}", "DEFINED"),
    (TASKS, "- block: [{ping: , vars: {x: 1}}]", "DEFINED"),
    (TASKS, "- set_fact: a=1 x=2", "DEFINED"),
    (TASKS, "- add_host: {name: a, x: 1}", "DEFINED"),
    (TASKS, "- {ping: , register: x}", "DEFINED"),
    (TASKS, "- {ping: , loop_control: {index_var: x}}", "DEFINED"),
    (TASKS, "- uri: {x: 1, register: x}", ""),
    (TASKS, "- {ping: , when: x > 1}", "READ"),
    (TASKS, "- debug: var=x", "READ"),
    (TASKS, "- debug: {msg: 'x {{ a.x }}'}", ""),
    (TASKS, "- debug: {msg: !unsafe '{{ x }}'}", ""),
    (TEMPLATE, "{{ hostvars[h].x }}", "READ"),
    (TEMPLATE, "{{ vars['x'] }}", "READ"),
    (TEMPLATE, "{{ hostvars[h].get('x') }}", "READ"),
    (TEMPLATE, "{{ lookup('vars', 'x') }}", "READ"),
    (TEMPLATE, "{{ lookup('env', 'x') }}{{ hostvars['x'] }}{# {{ x }} #}", ""),
    (TEMPLATE, "{% set x = 1 %}{{ x is defined }}", ""),
    (TEMPLATE, "{% macro m(x) %}{{ x }}{% endmacro %}{% for x in a %}{{ x }}{% endfor %}", ""),
    (TEMPLATE, "{% for x in a %}{% endfor %}{{ x }}", "READ"),
    (TEMPLATE, "{% if hostvars[h]['x'] is not defined %}{% endif %}", "READ TESTED"),
    (TEMPLATE, "{{ x.a is defined }} x is defined", "READ"),
    (TEMPLATE, "{% set x = x | d(1) %}", "READ DEFAULTED"),
    (TEMPLATE, "{{ x.a | default(x) }}", "READ"),
    (TEMPLATE, "{{ x | mandatory }}", "READ REQUIRED"),
    (TASKS, "- assert: {that: [x > 1]}", "READ REQUIRED"),
    (TASKS, "- assert: {that: a, msg: '{{ x }}'}", "READ"),
    (TASKS, "- assert: {that: x is undefined or x > 1}", "READ TESTED"),
    (TASKS, "- {fail: , when: a or x is not defined}", "READ TESTED REQUIRED"),
    (TASKS, "- {fail: , when: x | d('') | length == 0}", "READ DEFAULTED REQUIRED"),
    (TASKS, "- {fail: , when: x is defined}", "READ TESTED"),
    (TASKS, "- {block: [debug: , meta: end_play], when: x is undefined}", "READ TESTED REQUIRED"),
    (TASKS, "- {block: [ping: , fail: ], when: x is undefined}", "READ TESTED"),
    (TASKS, "- set_fact: {x: '{{ x + 1 }}'}", "DEFINED READ REQUIRED"),
    (TASKS, "- set_fact: {x: '{{ x | d(0) + 1 }}'}", "DEFINED READ DEFAULTED"),
    ("roles/r/meta/argument_specs.yml", SPECS % "x: {}", "DECLARED"),
    ("roles/r/meta/main.yml", SPECS % "a: {options: {x: {}}}", ""),
    ("site.yml", "- {hosts: all, vars_prompt: [name: x]}", "DECLARED"),
    ("run.sh", "ansible-playbook \\\n -e 'a=1 x=2' site.yml", "PASSED"),
    ("../tools/deploy", '#!/bin/sh\nA="-e x=1"\nansible-playbook $A', "PASSED"),
    ("../.github/workflows/ci.yml", """run: ansible --extra-vars='{"a": [], "x": 1}'""", "PASSED"),
    ("Makefile", """a:\n\tansible -e '{"a": {"x": 1}}' -e "a='b x=1'" """, ""),
    ("run.sh", "docker run -e x=1 ansible\n# ansible -e x=1", ""),
    ("README.md", "Set `x` first.", "DOCUMENTED"),
    ("README.md", "Set `x_y` first.", ""),
    ("group_vars/all.yml", "# x: 1", "DOCUMENTED"),
    ("group_vars/all.yml", "# about x: 1\na: 1 # x: 2", ""),
]


def project_of(top, files):
    (top / ".git").mkdir()
    (top / "ansible").mkdir()
    for name, text in files.items():
        path = (top / "ansible" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return Project(Documents(Disk()), str(top / "ansible"))


@pytest.mark.parametrize(("path", "text", "uses"), CASES)
def test_the_uses_that_a_file_shows(tmp_path, path, text, uses):
    project = project_of(tmp_path, {path: text})
    assert [use.name for use in Use if Names(project).has("x", use)] == uses.split()
    assert {mention.use.name for mention in Names(project).mentions("x")} == set(uses.split())
    assert not project.disk.problems


def test_mentions_point_at_the_name_in_order(tmp_path):
    text = "- debug:\n    msg: |\n      x\n      {{ x }}\n  register: x\n"
    mentions = Names(project_of(tmp_path, {TASKS: text})).mentions("x")
    assert [(use, *at[1:]) for use, at in mentions] == [(Use.READ, 4, 10), (Use.DEFINED, 5, 13)]


def test_a_file_outside_counts_only_when_it_is_asked_about(tmp_path):
    files = {"../shared/r/defaults/main.yml": "x: 1", "vars/a.yml": "y: 1"}
    names = Names(project_of(tmp_path, files))
    outside = {str(tmp_path / "shared/r/defaults/main.yml")}
    assert names.has("x", Use.DEFINED, within=outside)
    assert not names.has("x", Use.DEFINED)
    assert names.has("y", Use.DEFINED)
    assert not names.has("y", Use.DEFINED, within=outside)


def test_deep_and_long_input_is_read(tmp_path):
    chain = "".join(f"- &a{n + 1} {'[' * 90}*a{n}{']' * 90}\n" for n in range(30))
    files = {
        TASKS: "- &a0 {register: x}\n" + chain,
        TEMPLATE: "{{ x" + " + a" * 5000 + " }}",
        "run.sh": "ansible -e x=1 " + '-e "{' * 20_000,
    }
    mentions = Names(project_of(tmp_path, files)).mentions("x")
    assert [mention.use for mention in mentions] == [Use.DEFINED, Use.READ, Use.PASSED]
