"""The tables of platforms, and of what facts and results hold."""

import json
import sys

import pytest
import yaml
from ansible.module_utils.facts.system.distribution import Distribution
from real_ansible import RELEASE, output_of_run

from lintrules.knowledge.platforms import DISTRIBUTIONS
from lintrules.knowledge.shapes import OF_FACTS, of_a_result
from lintrules.project.own_names import meant_facts

FAMILY_OF = {name: family for family, names in DISTRIBUTIONS.items() for name in names if name}
TASKS = {
    "plain": {"command": "echo one"},
    "failed": {"shell": "echo no >&2; exit 3", "ignore_errors": True},
    "no_program": {"command": "./absent", "ignore_errors": True},
    "creates": {"command": "echo one creates=/"},
    "retried": {"shell": "true", "until": "false", "retries": 1, "delay": 0, "ignore_errors": True},
    "judged": {"shell": "exit 1", "changed_when": False, "failed_when": False},
    "hidden": {"command": "echo one", "no_log": True},
    "check_mode": {"command": "echo one", "check_mode": True},
    "skipped": {"command": "echo one", "when": False},
    "stat": {"stat": {"path": "/etc/passwd"}},
    "stat_of_a_link": {"stat": {"path": "/proc/self"}},
    "stat_of_nothing": {"stat": {"path": "/absent"}},
    "find": {"find": {"paths": "/absent"}},
    "slurp": {"slurp": {"src": "/etc/passwd"}},
    "slurp_of_nothing": {"slurp": {"src": "/absent"}, "ignore_errors": True},
    "item": {
        "command": "echo one",
        "loop": [1],
        "loop_control": {"extended": True} | ({"break_when": "true"} if RELEASE >= (2, 18) else {}),
    },
}


def test_each_distribution_is_in_its_family():
    # One that Ansible does not list is a family by itself.
    assert {name: Distribution.OS_FAMILY.get(name, name) for name in FAMILY_OF} == FAMILY_OF


def test_no_distribution_of_a_listed_family_is_left_out():
    theirs = {
        name for family in DISTRIBUTIONS for name in Distribution.OS_FAMILY_MAP.get(family, ())
    }
    assert theirs - set(FAMILY_OF) == set()


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    report = folder / "report.json"
    names = ", ".join(f"'{name}': {name}_result" for name in TASKS)
    content = f"{{{{ {{'facts': ansible_facts, {names}}} | to_json }}}}"
    play = {
        "hosts": "all",
        "gather_subset": ["!all", "hardware", "network"],
        "vars": {"ansible_python_interpreter": sys.executable, "ansible_pipelining": True},
        "tasks": [
            *(task | {"register": f"{name}_result"} for name, task in TASKS.items()),
            {"copy": {"content": content, "dest": str(report)}},
        ],
    }
    (folder / "site.yml").write_text(yaml.safe_dump([play]))
    output_of_run(str(folder / "site.yml"), "localhost,")
    found = json.loads(report.read_text())
    return found | {"item": found["item"]["results"][0]}


def disagreements(record, fields):
    return {
        name: type(record[name])
        for name, shape in fields.items()
        if name in record and shape.of_type not in (None, type(record[name]))
    }


@pytest.mark.parametrize("name", TASKS)
def test_the_fields_of_a_result(real, name):
    shape = of_a_result(next(iter(TASKS[name])))
    assert shape.is_closed
    assert "changed" in real[name]
    assert [field for field in real[name] if shape.lacks(field)] == []
    assert disagreements(real[name], shape.fields) == {}


@pytest.mark.parametrize("name", ["stat", "stat_of_a_link", "stat_of_nothing"])
def test_the_fields_of_stat(real, name):
    shape = of_a_result("stat").fields["stat"]
    assert shape.lacks("exist")
    assert [field for field in real[name]["stat"] if shape.lacks(field)] == []


def test_no_real_fact_is_taken_for_a_slip(real):
    assert [name for name in real["facts"] if meant_facts(name)] == []


def test_the_fields_of_date_time(real):
    record, shape = real["facts"]["date_time"], OF_FACTS["date_time"]
    assert set(record) == set(shape.fields)
    assert disagreements(record, shape.fields) == {}


def test_the_types_of_facts(real):
    # Ansible gathers these only where the `ip` program is installed.
    of_the_network = {name for name in OF_FACTS if "ipv" in name} | {"interfaces"}
    assert set(OF_FACTS) - set(real["facts"]) <= of_the_network
    assert disagreements(real["facts"], OF_FACTS) == {}
