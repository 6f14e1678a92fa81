"""A name is replaced by its near miss only where that is no other thing."""

from plays import each, play, project, task_list

FILE, HANDLER, VARIABLE = "missing-file", "unknown-handler", "undefined-variable"


def handler(name):
    return f"name: {name} ;; command: id"


REPLACED = {
    "a file": (
        FILE,
        project(play("copy: src=motd.tx dest=/etc/motd"), files__motd_txt="x"),
        "- copy: src=motd.txt dest=/etc/motd",
    ),
    "a handler": (
        HANDLER,
        project(play("command: id ;; notify: Reload site", handlers=[handler("reload site")])),
        "notify: reload site",
    ),
    "an argument": (
        "unknown-argument",
        project(play("file: pth=/tmp/a state=touch")),
        "- file: path=/tmp/a state=touch",
    ),
    "an argument of a mapping": (
        "unknown-argument",
        project(play("file: {path: /tmp/a, stat: touch}")),
        "- file: {path: /tmp/a, state: touch}",
    ),
    "a choice": (
        "unknown-argument",
        project(play("file: path=/tmp/a state=tuoch")),
        "- file: path=/tmp/a state=touch",
    ),
    "a module": (
        "unknown-module",
        project(play("ansible.builtin.pnig:")),
        "- ansible.builtin.ping:",
    ),
    "a keyword": ("unknown-keyword", project(play("ping: ;; whne: true")), "when: true"),
    "a family": (
        "impossible-condition",
        project(play("ping: ;; when: ansible_os_family == 'debian'")),
        "when: ansible_os_family == 'Debian'",
    ),
    "an override": (
        "unused-override",
        project(
            play("debug: msg={{ app_port }}", head="roles: [app]"),
            roles__app__defaults__main_yml="app_port: 1",
            group_vars__all_yml="app_prot: 2",
        ),
        "app_port: 2",
    ),
    "a fact": (
        VARIABLE,
        project(play("set_fact: app_port=1", "debug: msg={{ app_prot }}")),
        "- debug: msg={{ app_port }}",
    ),
    "a play's file of variables": (
        VARIABLE,
        project(play("debug: msg={{ app_prot }}", head="vars_files: [v.yml]"), v_yml="app_port: 1"),
        "- debug: msg={{ app_port }}",
    ),
}


@each(("rule", "text", "line"), REPLACED)
def test_replaced(fixed, rule, text, line):
    assert fixed(rule, text) == [line]


LEFT = {
    "a file with its own task": (
        FILE,
        project(
            play(
                "copy: src=sshd.conf dest=/etc/sshd.conf", "copy: src=ssh.conf dest=/etc/ssh.conf"
            ),
            files__sshd_conf="x",
        ),
    ),
    "a file that other hosts have": (
        FILE,
        project(
            play("copy: src={{ site }}/app_a.conf dest=/etc/app.conf"),
            "a site=one\nb site=two",
            **{"one__app-a_conf": "x", "two__app-a_conf": "y", "two__app_a_conf": "z"},
        ),
    ),
    "a file that would arrive under another name": (
        FILE,
        project(
            play("copy: src=setup-db.sh dest=/opt/", "command: sh /opt/setup-db.sh"),
            files__setup_db_sh="x",
        ),
    ),
    "the including file": (
        FILE,
        project(
            play("include_tasks: set_up.yml"), set_up_yml=task_list("include_tasks: setup.yml")
        ),
    ),
    "a sibling handler": (
        HANDLER,
        project(
            play("command: id ;; notify: restart node-a", handlers=[handler("restart node-b")])
        ),
    ),
    "an opposite handler": (
        HANDLER,
        project(play("command: id ;; notify: mount data", handlers=[handler("umount data")])),
    ),
    "a handler that is notified too": (
        HANDLER,
        project(
            play(
                "command: id ;; notify: [restart app, restart api]",
                handlers=[handler("restart app")],
            )
        ),
    ),
    "a handler that another play has": (
        HANDLER,
        project(
            play("import_tasks: t.yml", handlers=[handler("restart app")])
            + play("import_tasks: t.yml", handlers=map(handler, ["restart app", "restart api"])),
            t_yml=task_list("command: id ;; notify: restart api"),
        ),
    ),
    "a variable that is set only later": (
        VARIABLE,
        project(play("debug: msg={{ app_prot }}", "set_fact: app_port=1"), None),
    ),
    "a variable of other hosts": (
        VARIABLE,
        project(
            play("debug: msg={{ app_prot }} ;; when: ansible_check_mode or x"), "a app_port=1\nb"
        ),
    ),
    "one value where a list is needed": (
        VARIABLE,
        project(play('debug: var=item ;; loop: "{{ packages }}"', head="vars: {package: git}")),
    ),
}


@each(("rule", "text"), LEFT)
def test_left(fixed, rule, text):
    assert fixed(rule, text) == []
