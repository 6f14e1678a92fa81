"""Each kind of edit, on each way of writing YAML. `§` marks the position that the edit names."""

import re

import pytest

from lintrules.findings.edits import AddCondition, AddTask, ReplaceText, SetArgument, SetKeyword
from lintrules.fixes.changes import Declined, changed
from lintrules.fixes.editing import line_changes, yaml_changes
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import located

AT = Position("")
BECOME = SetKeyword(AT, "become", True)
OWNER = SetArgument(AT, "file", "owner", "{{ app_user }}")
RELOAD = SetArgument(AT, "systemd", "daemon_reload", True)
GUARD = AddCondition(AT, "inventory_hostname in groups['db']")
STAGED = ReplaceText(AT, "/tmp/a", "/tmp/a.{{ inventory_hostname }}")
AS_BOOL = ReplaceText(AT, "on_air", "on_air | bool")
WAIT = AddTask(AT, "Wait", "wait_for", (("port", "{{ port }}"), ("timeout", 60)))


def edited(marked, edit, changes_for=yaml_changes):
    text = marked.replace("§", "")
    return changed(text, changes_for(text, marked.index("§"), edit))


def expand(case):
    """`«old→new»` is what the edit replaces, and `«new»` what it inserts."""
    change = re.compile(r"«(?:([^→»]*)→)?([^»]*)»")
    return change.sub(r"\1", case), change.sub(r"\2", case).replace("§", "")


EDITS = {
    "keyword": (BECOME, "- §name: a  # why\n  ping:\n«  become: true\n»\n# next\n- ping:\n"),
    "keyword replaced": (BECOME, "- §ping:\n  become: «false→true»   # why\n"),
    "keyword already set": (BECOME, "- §ping:\n  become: yes\n"),
    "keyword left empty": (BECOME, "- §ping:\n  become:« true»\n"),
    "last duplicate key": (BECOME, "- §become: false\n  ping:\n  become: «false→true»\n"),
    "yes and no": (BECOME, "- §ping:\n  run_once: yes\n«  become: yes\n»"),
    "no final newline": (BECOME, "- §ping:«\n  become: true»"),
    "after a block scalar": (BECOME, "- §shell: |\n    ls\n«  become: true\n»\n- ping:\n"),
    "block scalar at the very end": (BECOME, "- §name: a\n«  become: true\n»  shell: |\n    ls"),
    "above a block": (BECOME, "- §name: a\n«  become: true\n»  block:\n    - ping:\n"),
    "flow task": (BECOME, "- §{ name: a, ping: null«, become: true» }\n"),
    "flow task by its key": (BECOME, "- { §name: a«, become: true», }\n"),
    "beside a merge key": (BECOME, "- &t {ping: }\n- §<<: *t\n«  become: true\n»"),
    "JSON": (BECOME, '[\n  §{\n    "ping": {}«,\n    "become": true»\n  }\n]\n'),
    "wide characters": (BECOME, "- §{name: 名前 😀«, become: true»}\n"),
    "string like a boolean": (SetKeyword(AT, "tags", "no"), '- §ping:\n«  tags: "no"\n»'),
    "argument": (OWNER, '- §file:\n      path: /a\n«      owner: "{{ app_user }}"\n»  tags: x\n'),
    "single quotes": (OWNER, "- §file:\n    mode: '0755'\n«    owner: '{{ app_user }}'\n»"),
    "the project's own text": (
        SetArgument(AT, "file", located("owner", AT), located("app", AT)),
        "- §file:\n    path: /a\n«    owner: app\n»",
    ),
    "argument replaced": (OWNER, '- §file:\n    owner: «root→"{{ app_user }}"» # why\n'),
    "flow arguments": (OWNER, '- §file: {path: /a«, owner: "{{ app_user }}"»}\n'),
    "empty flow arguments": (RELOAD, "- §systemd: {«daemon_reload: true»}\n"),
    "no arguments": (RELOAD, "- §systemd:  # why\n«    daemon_reload: true\n»"),
    "key=value": (OWNER, "- §file: path=/a« owner={{ app_user }}»  # why\n"),
    "key=value replaced": (OWNER, "- §file: path='/a owner=b' owner=«root→{{ app_user }}» a=b\n"),
    "key=value quoted": (RELOAD, '- §systemd: "name={{ a }}« daemon_reload=true»"\n'),
    "key=value folded": (RELOAD, "- §systemd: >\n    name=a\n    b=c« daemon_reload=true»\n"),
    "key=value on two lines": (RELOAD, "- §systemd: name=a\n    b=c« daemon_reload=true»\n"),
    "key=value with a space": (
        SetArgument(AT, "file", "owner", "a b"),
        '- §file: path=/a« owner="a b"»\n',
    ),
    "args": (RELOAD, "- §systemd:\n  args:\n    name: a\n«    daemon_reload: true\n»"),
    "args holds it": (RELOAD, "- §systemd: name=a\n  args:\n    daemon_reload: «false→true»\n"),
    "free form": (
        SetArgument(AT, "shell", "chdir", "/a"),
        "- §shell: make CC=gcc\n«  args:\n    chdir: /a\n»",
    ),
    "local_action": (OWNER, "- §local_action: file path=/a« owner={{ app_user }}»\n"),
    "action mapping": (RELOAD, "- §action:\n    module: systemd\n«    daemon_reload: true\n»"),
    "condition": (GUARD, "- §ping:\n«  when: inventory_hostname in groups['db']\n»"),
    "before a test": (
        GUARD,
        "- §ping:\n  when:« →\n    - inventory_hostname in groups['db']\n    - »a or b  # why\n",
    ),
    "before a folded test": (
        GUARD,
        "- §ping:\n  when:« →\n    - inventory_hostname in groups['db']\n    - »>\n"
        "«  »    a or\n«  »    b\n",
    ),
    "unindented list": (
        GUARD,
        "- §ping:\n  when:\n«  - inventory_hostname in groups['db']\n»  - a\n",
    ),
    "flow list": (GUARD, "- §ping:\n  when: [«\"inventory_hostname in groups['db']\", »a]\n"),
    "test in a flow task": (
        GUARD,
        "- §{ping: , when: «[\"inventory_hostname in groups['db']\", »a«]»}\n",
    ),
    "condition that needs quotes": (
        AddCondition(AT, "'db' in group_names"),
        "- §ping:\n«  when: \"'db' in group_names\"\n»",
    ),
    "plain path": (STAGED, "dest: §/tmp/a«.{{ inventory_hostname }}» # /tmp/a\n"),
    "path in a flow": (STAGED, '[mv, §«"»/tmp/a«.{{ inventory_hostname }}"», /tmp/a]\n'),
    "whole paths only": (
        STAGED,
        "shell: §cp /tmp/a.bak /var/tmp/a /tmp/ab '/tmp/a«.{{ inventory_hostname }}»'\n",
    ),
    "block scalar": (
        STAGED,
        "shell: §| # /tmp/a\n  ls /tmp/a«.{{ inventory_hostname }}»\n\n"
        "  rm /tmp/a«.{{ inventory_hostname }}»\n",
    ),
    "escapes": (STAGED, 'shell: §"echo \\"a\\"\\n cat /tmp/a«.{{ inventory_hostname }}»"\n'),
    "anchored": (STAGED, "a: §&p /tmp/a«.{{ inventory_hostname }}»\nb: *p\n"),
    "leading Jinja": (ReplaceText(AT, "a.conf", "{{ h }}.conf"), 'dest: §«a.conf→"{{ h }}.conf"»'),
    "quote in quotes": (ReplaceText(AT, "a-b", "it's"), "notify: §'«a-b→it''s»'\n"),
    "source but not destination": (
        ReplaceText(AT, "a.conf", "b.conf"),
        "copy: §src=«a→b».conf dest=/etc/a.conf\n",
    ),
    "end of a path": (ReplaceText(AT, "a.yml", "b.yml"), 'include: §"{{ d }}/«a→b».yml"\n'),
    "variable but not text": (
        ReplaceText(AT, "prot", "port"),
        "line: §prot={{ «prot→port».a + x.prot + y['prot'] }}\n",
    ),
    "variable with a hyphen": (ReplaceText(AT, "a-b", "a_b"), "line: §a-b = {{ a«-→_»b }}\n"),
    "only where tested": (AS_BOOL, "when: §on_air is defined and not on_air« | bool»\n"),
    "whole value": (AS_BOOL, 'enabled: §"{{ on_air« | bool» }}"\n'),
    "task": (
        WAIT,
        "- §ping:\n  # old: x\n\n"
        '«- name: Wait\n  wait_for:\n    port: "{{ port }}"\n    timeout: 60\n\n»# next\n- ping:\n',
    ),
    "task in the file's manner": (
        AddTask(AT, "Wait: a", "wait_for", (("port", 80),), (("listen", ("a", "b")),)),
        "handlers:\n-   ansible.builtin.ping:\n        data: 'a'\n-   §ansible.builtin.ping:\n"
        "«-   name: 'Wait: a'\n    ansible.builtin.wait_for:\n        port: 80\n"
        "    listen:\n    - a\n    - b\n»",
    ),
    "task above comments": (
        AddTask(AT, "Wait", "wait_for", (("port", 80),), before=True),
        "- ping:\n\n«- name: Wait\n  wait_for:\n    port: 80\n\n»# noqa: x\n- §ping:\n",
    ),
    "task below the file's heading": (
        AddTask(AT, "Wait", "wait_for", (("port", 80),), before=True),
        "# Licence\n«- name: Wait\n  wait_for:\n    port: 80\n\n»- §ping:\n",
    ),
    "task in a flow": (
        WAIT,
        '[§{ping: a}«, {name: Wait, wait_for: {port: "{{ port }}", timeout: 60}}»]\n',
    ),
    "task in JSON": (
        WAIT,
        '[§{"ping": {}}«, {"name": "Wait", "wait_for": {"port": "{{ port }}", "timeout": 60}}»]',
    ),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EDITS)
def test_an_edit_changes_only_what_it_must(name, newline):
    edit, case = EDITS[name]
    before, after = expand(case)
    if "\n" in before:
        before, after = before.replace("\n", newline), after.replace("\n", newline)
    assert edited(before, edit) == after


@pytest.mark.parametrize(
    ("edit", "text", "reason"),
    [
        (BECOME, "- §&t\n  ping:\n- <<: *t\n", "anchor"),
        (BECOME, "- §ping:\n  become: '{{ escalate }}'\n", "variable"),
        (BECOME, "- name: §a\n", "not written out"),
        (BECOME, "- §ping:\n---\n- ping:\n", "one YAML document"),
        (OWNER, "- §file: &a {path: /a}\n- file: *a\n", "anchor"),
        (OWNER, "- file: &a {path: /a}\n- §file: *a\n", "anchor"),
        (OWNER, "- §file: '{{ a }}'\n  args: '{{ b }}'\n", "not written out"),
        (OWNER, "- §file: path=/a owner={{ other }}\n", "variable"),
        (GUARD, "- &t {ping: , when: a}\n- §<<: *t\n", "anchor"),
        (STAGED, "a: &p /tmp/a\nb: §*p\n", "anchor"),
        (STAGED, "dest: §!unsafe /tmp/a\n", "tagged"),
        (STAGED, "dest: §/tmp/{{ name }}\n", "not written out"),
        (WAIT, "- §shell: |\n    ls", "changing something else"),
    ],
)
def test_an_unclear_edit_is_declined(edit, text, reason):
    with pytest.raises(Declined, match=reason):
        edited(text, edit)


def test_in_a_template_only_that_line_changes():
    before, after = expand(
        "{% if on_air %}\r\n§{% if on_air« | bool» %}on_air = {{ on_air }}{% endif %}\r\n"
    )
    assert edited(before, AS_BOOL, line_changes) == after
