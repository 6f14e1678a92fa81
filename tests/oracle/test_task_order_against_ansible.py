"""Each host meets the same tasks in the same order in the walk as under ansible-playbook."""

import pytest
from projects import write
from real_ansible import messages_of_run, messages_of_walk

SETTINGS = """
-- ansible.cfg --
[defaults]
gathering = explicit
-- hosts --
[web]
one
[db]
two
"""
PROJECTS = {
    "sections and playbooks": """
        -- site.yml --
        - hosts: all
          post_tasks: [{debug: msg=post, changed_when: true, notify: flushed}]
          tasks: [{debug: msg=task, changed_when: true, notify: flushed}]
          roles: [plain]
          pre_tasks: [{debug: msg=pre, changed_when: true, notify: flushed}]
          handlers: [{name: flushed, debug: msg=handler}]
        - import_playbook: more/second.yml
          vars: {word: imported}
        - import_playbook: more/second.yml
          when: inventory_hostname == 'one'
        - hosts: all
          tasks:
            - group_by: key=made_{{ inventory_hostname }}
            - add_host: {name: three, groups: made_two, word: added}
        - hosts: made_two
          tasks: [{debug: {msg: "made {{ word | default('') }}"}}]
        -- more/second.yml --
        - hosts: all
          tasks: [{debug: {msg: "second {{ word | default('') }}"}}]
        -- roles/plain/tasks/main.yml --
        - {debug: msg=role, changed_when: true, notify: flushed}
        """,
    "role dependencies": """
        -- site.yml --
        - hosts: web
          roles:
            - left
            - right
            - base
            - {role: base, word: parameter}
            - {role: base, word: parameter}
            - {role: base, vars: {word: variable}}
            - {role: base, tags: tagged}
            - repeats
            - repeats
          tasks:
            - import_role: {name: base}
            - include_role: {name: base}
            - include_role: {name: left}
            - include_role: {name: base, tasks_from: other}
        - hosts: all
          roles:
            - {role: left, when: "'db' in group_names"}
            - right
        -- roles/base/tasks/main.yml --
        - debug: {msg: "base {{ word | default('') }}"}
        -- roles/base/tasks/other.yml --
        - debug: msg=other
        -- roles/left/meta/main.yml --
        dependencies: [base]
        -- roles/left/tasks/main.yml --
        - debug: msg=left
        -- roles/right/meta/main.yml --
        dependencies: [base, {role: repeats}]
        -- roles/right/tasks/main.yml --
        - debug: msg=right
        -- roles/repeats/meta/main.yml --
        {allow_duplicates: true, dependencies: [base]}
        -- roles/repeats/tasks/main.yml --
        - debug: msg=repeats
        """,
    "includes, blocks and loops": """
        -- site.yml --
        - hosts: all
          tasks:
            - {import_tasks: flips.yml, when: imported is undefined, vars: {flag: imported}}
            - {include_tasks: flips.yml, when: included is undefined, vars: {flag: included}}
            - include_tasks: "{{ group_names[0] }}.yml"
            - {include_tasks: inner.yml, loop: [a, b], loop_control: {loop_var: outer}}
            - include_tasks: {file: web.yml, apply: {when: "'db' in group_names"}}
            - block:
                - debug: msg=block
                - block: [{debug: msg=nested}]
                  always: [{debug: msg=nested-always}]
                  when: inventory_hostname == 'two'
              rescue: [{debug: msg=rescue}]
              always: [{debug: msg=always}]
            - {debug: {msg: "items {{ item }}"}, with_items: [[1, 2], 3], when: item != 2}
            - {debug: {msg: "dict {{ item.key }}"}, with_dict: {b: 1, a: 2}}
            - {debug: {msg: "nested {{ item | join }}"}, with_nested: [[1, 2], [a, b]]}
            - {debug: msg=once, run_once: true}
            - {meta: end_host, when: inventory_hostname == 'one'}
            - action: debug msg=last
        -- flips.yml --
        - debug: {msg: "before {{ flag }}"}
        - {set_fact: {imported: true}, when: flag == 'imported'}
        - {set_fact: {included: true}, when: flag == 'included'}
        - debug: {msg: "after {{ flag }}"}
        -- web.yml --
        - debug: msg=web
        -- db.yml --
        - debug: msg=db
        -- inner.yml --
        - {debug: {msg: "{{ outer }}{{ item }}"}, loop: [1, 2]}
        """,
    "handlers": """
        -- site.yml --
        - hosts: all
          roles: [service]
          tasks:
            - {debug: msg=notifies, changed_when: true, notify: [second, first, second]}
            - {debug: msg=unchanged, notify: never}
            - meta: flush_handlers
            - {debug: msg=topic, changed_when: "'db' in group_names", notify: topic}
            - meta: flush_handlers
            - {debug: msg=names, changed_when: true, notify: [twice, "service : own", for web]}
            - include_role: {name: late}
            - block: [{debug: msg=inherits, changed_when: true}]
              notify: [chain, imported]
          post_tasks: [{debug: msg=post}]
          vars: {tier: web}
          handlers:
            - {name: first, debug: msg=first, listen: topic}
            - {name: second, debug: msg=second}
            - {name: never, debug: msg=never}
            - {name: twice, debug: msg=twice-in-play}
            - {name: chain, debug: msg=chain, changed_when: true, notify: [first, last]}
            - {name: "for {{ tier }}", debug: msg=templated}
            - import_tasks: more_handlers.yml
            - {name: last, debug: msg=last, listen: [topic]}
        -- more_handlers.yml --
        - {name: imported, debug: msg=imported}
        -- roles/service/handlers/main.yml --
        - {name: own, debug: msg=own, listen: topic}
        - {name: twice, debug: msg=twice-in-role}
        -- roles/late/tasks/main.yml --
        - {debug: msg=late, changed_when: true, notify: late handler}
        -- roles/late/handlers/main.yml --
        - {name: late handler, debug: msg=late-handler}
        """,
    "what a role leaves visible": """
        -- site.yml --
        - hosts: web
          pre_tasks: [&show {debug: {msg: "{{ a | d }} {{ b | d }} {{ c | d }} {{ d | d }}"}}]
          roles: [a]
          tasks:
            - include_role: {name: b}
            - *show
            - include_role: {name: c, public: true}
            - *show
            - import_role: {name: d}
            - set_fact: {b: fact}
        - hosts: web
          tasks: [*show]
        -- roles/a/defaults/main.yml --
        a: listed
        -- roles/b/defaults/main.yml --
        b: included
        -- roles/c/vars/main.yml --
        c: public
        -- roles/d/vars/main.yml --
        d: imported
        """,
}


@pytest.mark.parametrize("name", PROJECTS)
def test_order(name, tmp_path, monkeypatch):
    write(tmp_path, SETTINGS)
    write(tmp_path, PROJECTS[name])
    monkeypatch.chdir(tmp_path)
    assert messages_of_walk("site.yml", "hosts") == messages_of_run("site.yml", "hosts")
