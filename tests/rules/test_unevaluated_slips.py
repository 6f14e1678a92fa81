"""Slips in the parts of a role that none of its own values lead to."""

import pytest
from projects import analyse_arguments, write

ROLE = """
-- roles/shop/defaults/main.yml --
shop_sites: []
shop_folder: /srv
-- roles/shop/handlers/main.yml --
- {name: Reload shop, command: id}
-- roles/shop/templates/site.conf.j2 --
{{ item.title }} {{ groups['backends'] }}
-- roles/shop/tasks/main.yml --
- loop: "{{ shop_sites }}"
  TASK
"""
TASKS = {
    'debug: msg="{{ shop_fodler }}"': "undefined-variable",
    'debug: msg="{{ item.tilte }}"': "undefined-variable",
    'debug: msg="{{ item.out.stdot }}"': "undefined-variable",
    'debug: msg="{{ ansible_facts.hostnmae }}"': "undefined-variable",
    'debug: msg="{{ ansible_hostnmae }}"': "undefined-variable",
    'debug: msg="{{ item | basenmae }}"': "template-error",
    'debug: msg="{{ groups.bakends }}"': "undefined-group",
    "debug:\n  when: item length > 0": "template-error",
    "ping:\n  notify: Relaod shop": "unknown-handler",
    "template: src=stie.conf.j2 dest=/tmp/a": "missing-file",
    'debug: msg="{{ shop_folders | d([]) }} {{ item.titles }} {{ shop__folder | d() }}"': None,
    'debug: msg="ls | basenmae {{ item }}"': None,
}


@pytest.mark.parametrize(("task", "rule"), TASKS.items())
def test_in_a_loop_over_nothing(tmp_path, monkeypatch, task, rule):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, ROLE.replace("TASK", task))
    found = [(each.rule, each.level) for each in analyse_arguments(["roles/shop"]).findings]
    assert found == [(rule, "warning")] * bool(rule)


def test_a_slip_that_a_run_meets_is_reported_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, ROLE.replace("[]", "[1]").replace("TASK", 'debug: msg="{{ shop_fodler }}"'))
    [found] = analyse_arguments(["roles/shop"]).findings
    assert found.task
