"""Few hosts of a large inventory are walked, yet a finding names just those that meet it."""

import pytest
from scratch_projects import json_report, write_files

from lintrules.analysis.checking import traces
from lintrules.project.settings import Settings

NUMBERS = range(120)
FAILS = "copy: {src: absent.txt, dest: /tmp/a}"
SERVICES, REGIONS = ("web", "db", "mail"), ("north", "south", "east", "west", "coast")


def hosts(chosen):
    return [f"node{number}" for number in NUMBERS if chosen(number)]


def project(folder, tasks, files, pattern="all", own=lambda number: ""):
    """Each host has an address, a rack of four, a service and a region."""
    lines = [f"node{n} ansible_host=10.0.0.{n} rank={n} {own(n)}" for n in NUMBERS]
    for n in NUMBERS:
        for group in (f"rack{n // 4}", SERVICES[n % 3], REGIONS[n % 5]):
            lines += [f"[{group}]", f"node{n}"]
    files = {f"group_vars/{each}": f"service: {each}" for each in SERVICES} | files
    files = {f"group_vars/{each}": f"region: {each}" for each in REGIONS} | files
    files["hosts"] = "\n".join(lines)
    files["site.yml"] = f"- hosts: {pattern}\n  tasks:\n" + "".join(f"  - {t}\n" for t in tasks)
    return write_files(folder, files)


def failing_if(condition):
    return f'{{{FAILS}, when: "{condition}"}}'


def rendering(name):
    return [f"template: {{src: a.j2, dest: /tmp/{name}}}"]


ONE, RACK = ["node53"], hosts(lambda n: n // 4 == 13)
IN_ONE_MIX = hosts(lambda n: n % 15 == 1)
# The tasks, other files, and who fails.
SINGLED_OUT = {
    "name": ([failing_if("inventory_hostname == 'node53'")], {}, ONE),
    "address": ([failing_if("hostvars[inventory_hostname].ansible_host == '10.0.0.53'")], {}, ONE),
    "place": ([failing_if("inventory_hostname == groups.rack13[1]")], {}, ONE),
    "first": ([failing_if("inventory_hostname == groups.rack13[0]")], {}, ["node52"]),
    "index": (
        [failing_if("'rack13' in group_names and groups.rack13.index(inventory_hostname) == 1")],
        {},
        ONE,
    ),
    "by name": ([failing_if("lookup('vars', 'ra' ~ 'nk') == 53")], {}, ONE),
    "variable": ([failing_if("odd")], {"group_vars/all": "odd: '{{ rank == 53 }}'"}, ONE),
    "fact": (["set_fact: {n: '{{ rank + 1 }}'}", failing_if("n | int == 54")], {}, ONE),
    "block": ([f"{{block: [{{{FAILS}}}], when: rank == 53}}"], {}, ONE),
    "handler": (
        ["{command: a, notify: h}\n  handlers:\n  - " + f"{{name: h, {FAILS}, when: rank == 53}}"],
        {},
        ONE,
    ),
    "inside an include": (
        ["{include_tasks: a.yml, when: rank > 40 and rank < 70}"],
        {"a.yml": "- " + failing_if("inventory_hostname is search('53')")},
        ONE,
    ),
    "included variables": (
        ["include_vars: {file: 'v{{ 1 if rank == 53 else 0 }}.yml'}", failing_if("odd")],
        {"v0.yml": "odd: false", "v1.yml": "odd: true"},
        ONE,
    ),
    "group_names": ([failing_if("'rack13' in group_names")], {}, RACK),
    "groups": ([failing_if("inventory_hostname in groups['rack' ~ 13]")], {}, RACK),
    "mix": ([failing_if("service == 'db' and region == 'south'")], {}, IN_ONE_MIX),
    "file of a mix": (
        ["copy: {src: '{{ service }}-{{ region }}', dest: /tmp/a}"],
        {f"{s}-{r}": "" for s in SERVICES for r in REGIONS if (s, r) != ("db", "south")},
        IN_ONE_MIX,
    ),
    "key of a rack": (
        ["debug: {msg: '{{ disk.size }}'}"],
        {"group_vars/all": "disk: {size: 1}", "group_vars/rack13": "disk: {sise: 1}"},
        RACK,
    ),
    "branch of a template": (
        rendering("a"),
        {"a.j2": "{% if rank == 53 %}{{ [].a }}{% endif %}"},
        ONE,
    ),
    "form of a value": (
        rendering("a.json"),
        {"a.j2": '{"region": "{{ region }}"}', "host_vars/node53": "region: 'a\"b'"},
        ONE,
    ),
}


@pytest.mark.parametrize("name", SINGLED_OUT)
def test_those_that_the_run_singles_out(tmp_path, name):
    tasks, files, failing = SINGLED_OUT[name]
    report = json_report(project(tmp_path, tasks, files))
    assert [each["hosts"] for each in report["findings"]] == [failing]
    assert report["summary"]["unfollowed"] == []


def test_a_play_on_one_rack(tmp_path):
    (finding,) = json_report(project(tmp_path, [FAILS], {}, "rack13"))["findings"]
    assert finding["hosts"] == RACK


def test_two_that_share_an_address_race(tmp_path):
    def own(number):
        return "ansible_host=10.0.0.20" if number == 53 else ""

    task = "lineinfile: {path: /tmp/a, line: '{{ inventory_hostname }}', create: true}"
    (finding,) = json_report(project(tmp_path, [task], {}, own=own))["findings"]
    assert (finding["rule"], finding["hosts"]) == ("shared-machine-race", ["node20", "node53"])


def test_an_override_that_nothing_reads_is_still_seen(tmp_path):
    files = {"group_vars/all": "worker_count: 1", "group_vars/rack13": "worker_cuont: 2"}
    report = json_report(project(tmp_path, ["debug: {var: worker_count}"], files))
    assert [(f["rule"], f["path"]) for f in report["findings"]] == [
        ("unused-override", "group_vars/rack13")
    ]


def test_what_is_only_copied_tells_no_hosts_apart(tmp_path):
    text = "{{ inventory_hostname }} {{ ansible_host }} {{ service }} {{ region | upper }}"
    task = "template: {src: a.j2, dest: '/tmp/{{ rank }}'}"
    folder = project(tmp_path, [task], {"a.j2": text})
    (trace,) = traces(
        str(folder / "site.yml"),
        inventories=[str(folder / "hosts")],
        settings_at=lambda path: Settings(),
    )
    assert [len(step.host.names) for step in trace.steps] == [1, 118, 1]
