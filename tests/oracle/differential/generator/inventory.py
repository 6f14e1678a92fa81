"""The inventory, the variable folders beside it and beside playbooks, and `-e`."""

import json

from differential.generator.variables import definitions, for_all_hosts, plain_definitions

# `web` is a child of `site`. `db` and `edge` are as deep as `site`, so their names order them.
GROUPS = ("all", "site", "web", "db", "edge")


def add_inventory(draft):
    members = {"web": draft.hosts[:1], "db": draft.hosts[1:], "edge": draft.some(draft.hosts, 0.5)}
    own = {
        name: plain_definitions(draft, f"inventory-{name}", 0.12)
        for name in (*GROUPS, *draft.hosts)
    }
    if draft.maybe(0.15):
        own["edge"]["ansible_group_priority"] = 5
    name, spell = draft.pick(("hosts.yml", _as_yaml), ("hosts.ini", _as_ini))
    draft.project.inventory = f"env/{name}"
    draft.write(draft.project.inventory, spell(members, own))
    add_variable_folders(draft, "env")
    everywhere = for_all_hosts(draft) | plain_definitions(draft, "env-all", 0.1)
    draft.write("env/group_vars/all.yml", everywhere | {"address": "at-{{ inventory_hostname }}"})


def _as_yaml(members, own):
    groups = {
        group: {"hosts": {host: own[host] for host in hosts}, "vars": own[group]}
        for group, hosts in members.items()
    }
    site = {"children": {"web": groups.pop("web")}, "vars": own["site"]}
    return {"all": {"children": {"site": site, **groups}, "vars": own["all"]}}


def _as_ini(members, own):
    def pairs(owner):
        return [f"{name}={value}" for name, value in own[owner].items()]

    lines = ["[site:children]", "web"]
    for group, hosts in members.items():
        lines += [f"[{group}]", *(" ".join([host, *pairs(host)]) for host in hosts)]
    for group in GROUPS:
        lines += [f"[{group}:vars]", *pairs(group)]
    return "\n".join(lines) + "\n"


def add_variable_folders(draft, folder):
    for kind, owners in (("group_vars", GROUPS), ("host_vars", draft.hosts)):
        for owner in owners:
            if (folder, owner) != ("env", "all") and draft.often_for("precedence", 0.25):
                for ending in draft.pick([".yml"], [".yml"], [""], ["/a.yml", "/b.yml"]):
                    found = definitions(draft, f"{kind}-{owner}", 0.2)
                    draft.write(f"{folder}/{kind}/{owner}{ending}", found)


def add_extra_vars(draft):
    while draft.often_for("precedence", 0.25):
        found = definitions(draft, "extra", 0.1)
        form = draft.pick("pairs", "json", "file")
        if form == "file":
            path = draft.unique("extra") + ".yml"
            draft.write(path, found)
            draft.project.extra_vars.append(f"@{path}")
        elif form == "json":
            draft.project.extra_vars.append(json.dumps(found))
        else:
            draft.project.extra_vars.append(f"colour={draft.unique('extra-')}")
