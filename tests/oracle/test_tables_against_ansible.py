"""The tables of keywords and of plugin names."""

from importlib.resources import files

import pytest
import yaml
from real_ansible import ask

from lintrules.knowledge.keywords import RETIRED_KEYWORDS, ROLE_KEYWORDS, TASK_KEYWORDS
from lintrules.knowledge.plugin_names import FILTERS, LOOKUPS, TESTS
from lintrules.project.tasks import SECTIONS


def test_keywords():
    task, block, role = map(set, ask("keywords", [["task"], ["block"], ["role"]]))
    # The parser takes `local_action` apart, and makes `loop_with` of `with_*`.
    assert (task - {"loop_with"}) | {"local_action"} == TASK_KEYWORDS - RETIRED_KEYWORDS
    assert block - TASK_KEYWORDS == set(SECTIONS)
    assert role == ROLE_KEYWORDS - RETIRED_KEYWORDS


@pytest.mark.parametrize(
    ("kind", "ours", "floor"),
    [("filter", FILTERS, 40), ("test", TESTS, 40), ("lookup", LOOKUPS, 20)],
)
def test_every_short_plugin_name_is_known(kind, ours, floor):
    (built_in,) = ask("plugin_names", [[kind]])
    table = files("ansible").joinpath("config/ansible_builtin_runtime.yml").read_bytes()
    routed = yaml.load(table, yaml.CSafeLoader)["plugin_routing"].get(kind, {})
    assert len(built_in) > floor
    assert {*built_in, *routed} <= ours
