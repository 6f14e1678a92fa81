"""Groups, their order, each host's variables, and the hosts that a pattern matches."""

import json
import random

import pytest
import yaml
from projects import write
from real_ansible import ask
from scratch_projects import write_files

from lintrules.project.disk import Disk
from lintrules.project.documents import Documents
from lintrules.project.inventory_sources import load_inventory
from lintrules.project.patterns import match_pattern, parse_pattern
from lintrules.project.project import Project
from lintrules.variables.definitions import Definitions
from lintrules.variables.environment import Environment

# Each is read as `-i inventory`. Only variables named v_* and the port are compared.
WRITTEN = {
    "ranges": """
        -- inventory --
        loose[1:2]
        [web]
        web[08:11].example.com
        web[:2]
        step[1:9:3]
        rack[a:c]-[1:2]
        letter[a:g:2]
        10.0.0.[1:3]
        [empty]
        none[3:1]
        """,
    "ports": """
        -- inventory --
        one:2222
        two[1:2]:2200 v_x=1
        three:22 ansible_port=33
        2001:db8::1
        [again]
        one:4444
        [2001:db8::2]:2201 v_x=2
        [10.0.0.9]:2202 v_x=3
        """,
    "ini values": r"""
        -- inventory --
        a v_true=True v_false=false v_none=None v_int=7 v_octal=0644 v_hex=0x10 v_float=1.10
        b v_spaces="a b" v_quoted="'7'" v_list="[1, 'a']" v_map="{'k': (1, 2)}" v_tuple=1,2
        c v_empty= v_equals=a=b v_address=10.0.0.1 v_hash=a#b v_lost=1
        d v_backslash='a\b' v_negative=-1 v_raw="r'x'" v_flags=True,False # a comment
        e v_joined=a"b c"d v_escaped=a\ b v_inner="say \"x\" \y"
        [all:vars]
        v_padded = a b
        v_in_quotes = "a b"
        v_number_with_comment = 5 # five
        v_flag_with_comment = True # on
        v_text_with_comment = a # b
        v_yes=yes
        """,
    "comments and sections": """
        -- inventory --
        ; a comment
        [late:vars]
        v_x=1
          [parent:children]  # a comment
        late  # another
        early
        [early]
          a
        [late]
        b
        [early:hosts]
        c
        [with-dash.and.dots]
        a
        """,
    "all and ungrouped": """
        -- inventory --
        first
        second
        [all]
        third
        fourth
        [ungrouped]
        fifth
        [web]
        second
        fourth
        [ungrouped:vars]
        v_x=loose
        [all:children]
        db
        [db]
        sixth
        """,
    "yaml": """
        -- inventory --
        all:
          hosts:
            alone:
            with.port:2222:
          vars: {v_x: all, v_map: {a: 1}}
          children:
            web:
              hosts:
                web[01:03]: &shared {v_x: own, v_flag: yes}
                web02: {<<: *shared, v_more: [1, 2]}
            db: {hosts: db1, unexpected: {}}
            empty:
        top:
          children: web
          vars: {v_x: top, v_map: {b: 2}}
        scalar: not a group
        """,
    "variable files": """
        -- inventory --
        [web]
        a v_1=line v_2=line
        b
        [web:vars]
        v_3=section
        -- group_vars/all --
        {v_3: all, v_4: bare}
        -- group_vars/all.yml --
        {v_4: hidden by the bare name}
        -- group_vars/web/10.yml --
        {v_1: web, v_5: ten, v_6: ten}
        -- group_vars/web/9.yaml --
        {v_5: nine}
        -- group_vars/web/a/deep.json --
        {"v_6": "deep", "v_7": "deep"}
        -- group_vars/web/a.yml --
        {v_7: beside}
        -- group_vars/web/old.d/x.yml --
        {v_8: in a folder with a suffix}
        -- group_vars/web/z.yml.bak --
        {v_8: backup}
        -- group_vars/web/.z.yml --
        {v_8: hidden}
        -- host_vars/a.yaml --
        {v_2: file}
        -- host_vars/b.json --
        {"v_2": "json"}
        """,
    "priority in a file is ignored": """
        -- inventory --
        [a]
        h
        [b]
        h
        [c]
        h
        [a:vars]
        v_1=a
        v_2=a
        [b:vars]
        ansible_group_priority=5
        v_1=b
        [c:vars]
        v_1=c
        v_2=c
        -- group_vars/a.yml --
        ansible_group_priority: 9
        """,
    "folder": """
        -- inventory/20-more.yml --
        web: {hosts: {b: {v_x: later}}}
        -- inventory/10-first --
        [web]
        a
        b v_x=earlier
        -- inventory/30/nested --
        [parent:children]
        web
        [web]
        c
        -- inventory/30-after --
        [web]
        d
        -- inventory/notes.txt --
        ignored
        -- inventory/old.bak/hosts --
        ignored
        -- inventory/.hidden --
        ignored
        -- inventory/group_vars/parent.yml --
        v_y: parent
        """,
    "ini that is also a yaml mapping": """
        -- inventory --
        a v_note="note: this"
        """,
}
SEEDS = range(40)
HOSTS = ["web1", "web2", "web10", "db1", "db2.example.com", "10.0.0.1", "cache", "lb-a"]
GROUPS = ["web", "db", "webs", "prod", "eu", "caches", "z_last"]
TERMS = [
    *("all", "*", "ungrouped", "absent", "localhost", "web*", "*1", "?b*", "*.com", "[wd]*"),
    *("~web\\d+", "~(web|db)1$", "~.*b", "web[0]", "all[-1]", "all[1:2]", "all[1:]", "prod[0:0]"),
    *(*HOSTS, *GROUPS, *GROUPS),
]
WRITTEN_PATTERNS = [
    *("2001:db8::1", "::1", "web db", "web, !web1", "all:!", "all,,", "a:22"),
    *("~(?i)WEB", "all[0-1]", ["web", "&all:!db"]),
]


def generated_inventory(chance):
    def variables(owner):
        return {f"v_{number}": owner for number in chance.sample(range(5), chance.randrange(4))}

    names = chance.sample(GROUPS, chance.randint(2, len(GROUPS)))
    groups = {"all": {"hosts": {}, "children": {}, "vars": variables("all")}}
    for index, name in enumerate(names):
        hosts = {
            host: variables(f"{host}_in_{name}") if chance.random() < 0.3 else {}
            for host in chance.sample(HOSTS, chance.randrange(4))
        }
        children = dict.fromkeys(chance.sample(names[:index], min(index, chance.randrange(3))))
        groups[name] = {"hosts": hosts, "children": children, "vars": variables(name)}
        if chance.random() < 0.2:
            groups[name]["vars"]["ansible_group_priority"] = chance.randint(0, 3)
    groups["all"]["hosts"] = {host: {} for host in chance.sample(HOSTS, 2)}
    groups = dict(chance.sample(list(groups.items()), len(groups)))
    as_yaml = chance.random() < 0.5
    files = {"inventory": yaml.safe_dump(groups, sort_keys=False) if as_yaml else as_ini(groups)}
    for folder, owners in (("group_vars", list(groups)), ("host_vars", HOSTS)):
        for owner in chance.sample(owners, 2):
            files[f"{folder}/{owner}.yml"] = json.dumps(variables(f"{folder}/{owner}"))
    return files


def as_ini(groups):
    def pairs(variables):
        return [f"{key}={value}" for key, value in variables.items()]

    lines = []
    for name, group in groups.items():
        lines += [f"[{name}]", *(" ".join([h, *pairs(v)]) for h, v in group["hosts"].items())]
        lines += [f"[{name}:children]", *group["children"]]
        lines += [f"[{name}:vars]", *pairs(group["vars"])]
    return "\n".join(lines)


def generated_pattern(chance):
    count = chance.randint(1, 4)
    terms = [chance.choice(["", "", "", "&", "!"]) + chance.choice(TERMS) for _ in range(count)]
    return chance.choice([terms, ":".join(terms), ",".join(terms), ", ".join(terms)])


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """For each inventory: its sources, its patterns, and what Ansible makes of them."""
    questions = {"host list": (["a, b:2222,a,2001:db8::1"], WRITTEN_PATTERNS)}
    for name, text in WRITTEN.items():
        write(folder := tmp_path_factory.mktemp("written"), text)
        questions[name] = [str(folder / "inventory")], WRITTEN_PATTERNS
    questions["two sources"] = questions["variable files"][0] + questions["folder"][0], []
    for seed in SEEDS:
        chance = random.Random(seed)
        folder = write_files(tmp_path_factory.mktemp("generated"), generated_inventory(chance))
        patterns = [generated_pattern(chance) for _ in range(50)]
        questions[seed] = [str(folder / "inventory")], patterns
    replies = ask("inventory", list(questions.values()))
    return {name: (*questions[name], reply) for name, reply in zip(questions, replies, strict=True)}


@pytest.mark.parametrize("name", [*WRITTEN, "host list", "two sources", *SEEDS])
def test_inventory_and_patterns(name, answers, tmp_path):
    sources, patterns, real = answers[name]
    disk = Disk()
    inventory = load_inventory(disk, sources)
    assert not disk.problems
    project = Project(Documents(disk), str(tmp_path))
    environment = Environment(project, Definitions(False), inventory, project.root)

    members = {group: list(hosts) for group, hosts in environment.members.items()}
    assert {g: set(h) for g, h in members.items()} == {g: set(h) for g, h in real["groups"].items()}
    # Below the second level of children, Ansible's order follows that of a set.
    for group, hosts in real["groups"].items():
        if has_settled_order(inventory, group):
            assert members[group] == hosts, group

    assert list(inventory.hosts) == list(real["variables"])
    for host, variables in real["variables"].items():
        layer, _ = environment.host_layer(host, environment.groups_of[host])
        ours = {key: each.value for key, each in layer.items() if key != "ansible_group_priority"}
        assert json.dumps(ours, sort_keys=True) == json.dumps(variables, sort_keys=True), host

    for pattern, hosts in zip(patterns, real["matches"], strict=True):
        if hosts is not None:
            ours = match_pattern(parse_pattern(pattern), real["groups"])
            # Wildcards list hosts in an order that nothing here depends on.
            arranged = sorted if set("*?~[") & set(str(pattern)) else list
            assert arranged(ours) == arranged(dict.fromkeys(hosts)), pattern


def has_settled_order(inventory, group):
    level = [group]
    while level:
        parents = [name for name in level if inventory.groups[name].children]
        if len(parents) > 1:
            return False
        level = list(inventory.groups[parents[0]].children) if parents else []
    return True
