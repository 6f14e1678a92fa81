"""Input past a limit is refused in words. Each check runs within 1 GB, in a process of its own."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest
from scratch_projects import write_files

from lintrules import limits

GIGABYTE = 1 << 30


def play(*tasks, variables="{}"):
    return f"- hosts: all\n  vars: {variables}\n  tasks:\n" + "".join(f"  - {t}\n" for t in tasks)


def printing(expression, variables="{}"):
    return {"site.yml": play(f'debug: {{msg: "{expression}"}}', variables=variables)}


def with_inventory(text):
    return printing("hello") | {"hosts.ini": text, "ansible.cfg": "[defaults]\ninventory=hosts.ini"}


def doubling(template, levels):
    steps = (f"v{n + 1}: {template.replace('X', f'v{n}')}" for n in range(levels))
    return "{v0: [abc], " + ", ".join(steps) + "}"


ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
CHAIN = {f"t{n}.yml": f"- include_tasks: t{n + 1}.yml" for n in range(100)} | {"t100.yml": ""}
FAN = {f"t{n}.yml": f"- import_tasks: t{n + 1}.yml\n" * 9 for n in range(12)}
ROLE = "roles/a/tasks/main.yml"
LOOPS = "{% for a in range(999) %}{% for b in range(999) %}{% for c in range(999) %}x"
# The files, and words of the refusal.
REFUSED = {
    "alias bomb": (printing("x") | {"group_vars/all": "a0: &a0 x\n" + ALIASES}, "YAML nodes"),
    "brackets": (printing("x") | {"group_vars/all": "a: " + "[" * 100_000}, "nest"),
    "large file": (printing("x") | {"group_vars/all": "#" * (limits.FILE_BYTES + 1)}, "bytes"),
    "long number": (printing("x") | {"group_vars/all": "a: " + "9" * 50_000}, "digits"),
    "jinja brackets": (printing("{{ " + "(" * 100_000 + " }}"), "limit"),
    "jinja tokens": (printing("{{ a }}{% if b %}{% endif %}" * 100_000), "limit"),
    "host range": (with_inventory("host[1:99999999]"), "hosts"),
    "many ranges": (with_inventory("".join(f"[g{n}]\nh[1:99999]\n" for n in range(99))), "entries"),
    "deep groups": (
        with_inventory("".join(f"[g{n}:children]\ng{n + 1}\n" for n in range(20_000))),
        "limit",
    ),
    "long inventory line": (with_inventory("host a='" + "b " * 1_000_000 + "'"), "characters"),
    "role in itself": (
        {
            "site.yml": play("include_role: name=a"),
            "roles/a/tasks/main.yml": "- include_role: name=a",
        },
        "includes itself",
    ),
    "long loop": (
        {"site.yml": play("{ping: , loop: '{{ range(10001) | list }}'}")},
        "items of this loop",
    ),
    "endless loop": ({"site.yml": play("{ping: , loop: '{{ range(10**9) }}'}")}, "none is known"),
    "many hosts": (
        with_inventory("host[1:50000]") | printing("{{ inventory_hostname[-1] }}"),
        "host2 stood for 49,997 hosts",
    ),
    "loop over many hosts": (
        with_inventory("host[1:50000]") | printing("{% for h in groups.all %}{{ h }}{% endfor %}"),
        "only a sample",
    ),
    "deep includes": ({"site.yml": play("include_tasks: t0.yml"), **CHAIN}, "nest deeper"),
    "wide includes": (
        {"site.yml": play("import_tasks: t0.yml"), **FAN, "t12.yml": "- ping:"},
        "longer than the limit",
    ),
    "nested loops": (printing(LOOPS + "{% endfor %}" * 3), "steps"),
    "template in itself": (
        {"site.yml": play("template: src=a.j2 dest=~/a"), "a.j2": "{% include 'a.j2' %}" * 2},
        "nests too deeply",
    ),
}
# These give an unknown value, which is no fault.
UNKNOWN = {
    "range": printing("{{ range(10**9) | list }}"),
    "power": printing("{{ 9 ** 9 ** 9 ** 9 }} {{ 'a' * 10**12 }} {{ [1] * 10**12 }}"),
    "doubled text": printing("{{ v60 }}", doubling('"{{ X }}{{ X }}"', 60)),
    "doubled list": printing("{{ v60 | flatten }}", doubling('"{{ X + X }}"', 60)),
    "nested list": printing("{{ v60 | to_json }}", doubling('"{{ [X, X] }}"', 60)),
    "regex": printing("{{ ('" + "a" * 60 + "!') is match('(a+)+$') }}"),
    "pattern": with_inventory("a" * 60 + "b") | {"site.yml": "- {hosts: '~(a*)*$', tasks: []}"},
    "long command": {"site.yml": play("shell: " + "$(" * 500_000)},
    "long arguments": {"site.yml": play("file: " + "a='b c' " * 200_000)},
}


def check(folder):
    done = subprocess.run(
        [sys.executable, "-m", "lintrules", "check", "-v"],
        cwd=folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (GIGABYTE, GIGABYTE)),
    )
    said = done.stdout + done.stderr
    assert done.returncode in (0, 1, 2)
    assert not any(word in said for word in ("Traceback", "MemoryError", "bug")), said[-2000:]
    return done.returncode, said


@pytest.mark.parametrize("name", REFUSED)
def test_the_refusal_names_the_cause(name, tmp_path):
    files, words = REFUSED[name]
    _, said = check(write_files(tmp_path, files))
    assert words in said, said[-2000:]
    # The YAML library may refuse the brackets itself, and then it does so for Ansible too.
    assert "error[" not in said or name == "brackets"


@pytest.mark.parametrize("name", UNKNOWN)
def test_what_is_too_large_to_compute_is_no_finding(name, tmp_path):
    status, said = check(write_files(tmp_path, UNKNOWN[name]))
    assert status == 0, said[-2000:]


def test_symlink_loops(tmp_path):
    write_files(tmp_path, {"site.yml": play("include_role: name=a"), ROLE: "[]"})
    (tmp_path / "roles/a/again").symlink_to(tmp_path)
    (tmp_path / "group_vars").mkdir()
    (tmp_path / "group_vars/all.yml").symlink_to("all.yml")
    status, said = check(tmp_path)
    assert status == 1
    assert "group_vars/all.yml" in said
    assert "broken link" in said


def test_the_manual_states_each_limit():
    manual = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    values = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert [name for name, value in values.items() if f"| {value:,}" not in manual] == []
