"""Every inventory is checked, with the playbooks that it is for, and every host of it."""

import pytest
from scratch_projects import json_report, write_files

TEMPLATE = "template: {src: '{{ banner }}.j2', dest: /tmp/banner}"
GOOD, BAD = "[web]\nweb1 banner=there\n", "[web]\nweb2 banner=absent\n"


def play(hosts="web", *tasks):
    return f"- hosts: {hosts}\n  tasks:\n" + "".join(f"  - {t}\n" for t in tasks or [TEMPLATE])


def found(folder, files, *arguments):
    write_files(folder, {"site.yml": play(), "there.j2": "", **files})
    findings = json_report(folder, *arguments)["findings"]
    return [(each["rule"], each["level"], each["hosts"]) for each in findings]


def gaps(folder, *arguments):
    return [
        (g["path"], g["message"]) for g in json_report(folder, *arguments)["summary"]["unfollowed"]
    ]


@pytest.mark.parametrize(
    ("staging", "production"),
    [
        ("inventories/staging/hosts", "inventories/production/hosts"),
        ("inventories/staging/hosts", "inventories/test/hosts"),
        ("inventory/staging.ini", "inventory/production.ini"),
        ("staging", "production"),
        ("hosts/staging.txt", "hosts/production.txt"),
        ("hosts.ini", "deploy/envs/eu/production/hosts.ini"),
        ("staging/hosts", "production/hosts"),
    ],
)
@pytest.mark.parametrize("hosts", ["web", "all"])
def test_the_one_beside_the_configured_one(tmp_path, staging, production, hosts):
    files = {"ansible.cfg": f"[defaults]\ninventory = {staging}\n", staging: GOOD, production: BAD}
    assert found(tmp_path, files | {"site.yml": play(hosts)}) == [
        ("missing-file", "error", ["web2"])
    ]


def test_a_group_that_only_one_environment_has(tmp_path):
    files = {
        "staging": GOOD + "[cache]\ncache1\n",
        "production": GOOD.replace("web1", "web2"),
        "site.yml": play("web", "debug: msg={{ groups.cache }}"),
        "README.md": "The `cache` group holds Redis.",
    }
    assert found(tmp_path, files) == [("undefined-group", "error", ["web2"])]


def test_a_small_one_gets_the_walk_that_naming_it_gives(tmp_path):
    files = {
        "large": "[web]\nweb[3:9] banner=there\n",
        "small": BAD,
        "site.yml": play("web", "include_tasks: '{{ action }}.yml'"),
        "start.yml": "- ping:\n" * 3,
        "stop.yml": f"- {TEMPLATE}\n  when: shows_banner | default(false)\n",
    }
    assert found(tmp_path, files) == [("missing-file", "warning", ["web2"])]
    assert json_report(tmp_path)["findings"] == json_report(tmp_path, "-i", "small")["findings"]


@pytest.mark.parametrize(
    "files",
    [
        {"hosts": GOOD, "routers": "[routers]\ngate banner=absent\n"},
        {
            "site.yml": play("web", "ping:"),
            "eu.yml": play(),
            "envs/eu/hosts": GOOD,
            "envs/us/hosts": BAD,
        },
        {
            "site.yml": play("all") + play("web"),
            "hosts": GOOD,
            "new": "[servers]\na banner=absent\n",
        },
        {"hosts": GOOD, "lab/hosts": BAD, "lab/ping.yml": play("web", "ping:")},
        {
            "site.yml": play("all"),
            "inventory/owned": GOOD,
            "inventory/guests": BAD,
            "guests.yml": play("all", "ping:"),
        },
    ],
    ids=[
        "other groups",
        "its playbook's name",
        "other groups, and a play for all",
        "another folder's",
        "another playbook's name",
    ],
)
def test_one_that_is_for_other_playbooks(tmp_path, files):
    assert found(tmp_path, files) == []


def test_one_that_no_playbook_is_for_is_named(tmp_path):
    found(tmp_path, {"hosts": GOOD, "routers": "[routers]\ngate\n"})
    assert gaps(tmp_path) == [("routers", "no checked playbook is run with this inventory")]
    assert gaps(tmp_path, "-i", "hosts") == []


def test_a_configured_source_that_environments_share(tmp_path):
    files = {"envs/common/hosts": "[db]\ndb1\n", "envs/eu/hosts": GOOD, "envs/us/hosts": BAD}
    files["ansible.cfg"] = "[defaults]\ninventory = envs/common,envs/eu\n"
    files["site.yml"] = play("web", "debug: msg={{ groups.db }}", TEMPLATE)
    assert found(tmp_path, files) == [("missing-file", "error", ["web2"])]


def test_one_that_links_to_anothers_hosts_has_its_own_variables(tmp_path):
    files = {f"envs/{n}/group_vars/all": f"banner: {b}" for n, b in (("eu", "there"), ("us", "no"))}
    files |= {"envs/eu/hosts": "[web]\nweb1\n", "ansible.cfg": "[defaults]\ninventory = envs/eu"}
    (write_files(tmp_path, files) / "envs/us/hosts").symlink_to("../eu/hosts")
    assert found(tmp_path, {}) == [("missing-file", "error", ["web1"])]


def test_a_sample_beside_a_real_one_only_warns(tmp_path):
    assert found(tmp_path, {"hosts": GOOD, "hosts.example": BAD}) == [
        ("missing-file", "warning", ["web2"])
    ]


def test_a_file_that_only_arranges_groups_serves_each_environment(tmp_path):
    files = {
        "inventory/staging": GOOD.replace("[web]", "[front]"),
        "inventory/production": BAD.replace("[web]", "[front]"),
        "inventory/layout": "[web:children]\nfront\n",
    }
    assert found(tmp_path, files) == [("missing-file", "error", ["web2"])]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("inventory/production.yml", "all:\n  hosts:\n    web1:\n   web2:\n"),
        ("hosts.yml", "web:\n  hosts:\n    - web1\n"),
        ("hosts.ini", "[web]\nweb1\nweb2 banner\n"),
    ],
)
def test_a_broken_one_is_still_recognised(tmp_path, name, text):
    assert found(tmp_path, {name: text}) == [("unreadable-file", "error", [])]


def test_the_configured_one_does_not_exist(tmp_path):
    found(tmp_path, {"ansible.cfg": "[defaults]\ninventory = envs/stagin\n", "envs/staging": GOOD})
    (finding,) = json_report(tmp_path)["findings"]
    assert (finding["path"], finding["line"]) == ("ansible.cfg", 2)
    assert "'envs/stagin' does not exist" in finding["message"]
    assert json_report(tmp_path, "-i", "envs/staging")["findings"] == []


def test_a_configured_one_that_each_user_makes_is_only_named(tmp_path):
    files = {"ansible.cfg": "[defaults]\ninventory = mine\n", ".gitignore": "mine\n"}
    assert found(tmp_path, files) == []
    assert gaps(tmp_path) == [("ansible.cfg", "the inventory mine is not in the project")]


HOSTS = [f"web{number}" for number in range(1, 101)]


@pytest.mark.parametrize(
    ("pattern", "tasks", "hosts"),
    [
        ("web", ["copy: {src: '{{ inventory_hostname }}.txt', dest: /tmp/a}"], ["web41"]),
        ("web", ["copy: {src: '{{ label }}.txt', dest: /tmp/a}"], ["web41"]),
        ("web", ["set_fact: own={{ label }}.txt", "copy: src={{ own }} dest=/tmp/a"], ["web41"]),
        ("web", ["{copy: src=no.txt dest=/tmp/a, when: rank == 41}"], ["web41"]),
        ("localhost", ["{copy: 'src={{ item }}.txt dest=/tmp/a', loop: '{{ groups.web }}'}"], None),
    ],
)
def test_one_host_among_many(tmp_path, pattern, tasks, hosts):
    files = {f"files/{name}.txt": "" for name in HOSTS if name != "web41"}
    files["hosts"] = "[web]\n" + "".join(f"{name} label={name} rank={name[3:]}\n" for name in HOSTS)
    files["site.yml"] = play(pattern, *tasks)
    assert found(tmp_path, files) == [("missing-file", "error", hosts or ["localhost"])]
    assert gaps(tmp_path) == []


def test_hosts_that_the_run_does_not_tell_apart_need_no_walk_of_their_own(tmp_path):
    assert (
        found(tmp_path, {"hosts": "[web]\nweb[1:50000]\n", "site.yml": play("web", "debug:")}) == []
    )
    assert gaps(tmp_path) == []


@pytest.mark.parametrize(
    "loop",
    [
        "loop: '{{ range(1, 1501) | list }}'",
        "with_sequence: start=1 end=1500",
        "loop: \"{{ query('nested', range(1, 1501) | list, [1]) | map('first') }}\"",
    ],
)
def test_the_last_item_of_a_long_loop(tmp_path, loop):
    task = f"{{copy: src=no.txt dest=/tmp/a, when: item | int == 1500, {loop}}}"
    files = {"hosts": GOOD, "site.yml": play("web", task)}
    assert found(tmp_path, files) == [("missing-file", "error", ["web1"])]
