"""The types of values that only a run can give: facts, results and what filters make of them."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from lintrules.knowledge.core import table
from lintrules.knowledge.releases import NEWEST


class Shape(NamedTuple):
    # None where it may be of any type, or undefined.
    of_type: type | None = None
    # For a record: the fields that are known.
    fields: Mapping[str, "Shape"] = {}
    # The record has no other fields. Only a module's source or a real run can show that.
    is_closed: bool = False
    is_never_empty: bool = False
    # It has come out of a template of a release that converts text and numbers.
    may_be_converted: bool = False

    def lacks(self, field: str) -> bool:
        return self.is_closed and field not in self.fields and not hasattr({}, field)


ANYTHING = Shape()
TEXT, NUMBER, BOOLEAN, LIST, RECORD = map(Shape, (str, int, bool, list, dict))
WORD, RESULT = Shape(str, is_never_empty=True), Shape(dict, is_never_empty=True)


def _each(shape: Shape, names: str) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), shape)


_DATE_TIME = """date day epoch epoch_int hour iso8601 iso8601_basic iso8601_basic_short
iso8601_micro minute month second time tz tz_dst tz_offset weekday weekday_number weeknumber year"""
_OF_A_ROUTE = "address alias broadcast gateway interface macaddress netmask network prefix scope"
OF_FACTS = {
    "domain": TEXT,
    **_each(WORD, "architecture fqdn hostname kernel nodename service_mgr user_dir user_id"),
    **_each(WORD, "distribution_major_version distribution_release distribution_version"),
    **_each(NUMBER, "memfree_mb memtotal_mb processor_count processor_vcpus user_gid user_uid"),
    **_each(LIST, "all_ipv4_addresses all_ipv6_addresses interfaces mounts"),
    **_each(RECORD, "devices env python"),
    **_each(Shape(dict, _each(ANYTHING, _OF_A_ROUTE)), "default_ipv4 default_ipv6"),
    "lsb": Shape(dict, _each(ANYTHING, "codename description id major_release release")),
    "date_time": Shape(dict, _each(TEXT, _DATE_TIME), is_closed=True),
}

# What Ansible adds to some results: of a failure, a retry, a loop's item or a hidden task.
_OF_ANY_RESULT = """ansible_facts ansible_index_var ansible_loop ansible_loop_var attempts censored
changed changed_when_result deprecations diff exception failed failed_when_result false_condition
failed_when_suppressed_exception invocation item module_stderr module_stdout msg retries
skip_reason skipped skipped_reason timedout unreachable warnings"""
_OF_A_COMMAND = Shape(
    dict,
    {
        **_each(ANYTHING, f"{_OF_ANY_RESULT} cmd delta end start"),
        **_each(TEXT, "stderr stdout"),
        **_each(LIST, "stderr_lines stdout_lines"),
        "rc": NUMBER,
    },
    is_closed=True,
    is_never_empty=True,
)
OF_RESULTS = dict.fromkeys(("command", "shell"), _OF_A_COMMAND)
# Of `debug` with a `msg`.
OF_A_MESSAGE = Shape(dict, _each(ANYTHING, _OF_ANY_RESULT), is_closed=True, is_never_empty=True)

# Their source sets no other fields than those of the generated table.
_CLOSED_RESULTS = ("find", "slurp", "stat")


@cache
def of_a_result(module: str) -> Shape:
    if module in OF_RESULTS or not (documented := table("results", NEWEST).get(module)):
        return OF_RESULTS.get(module, RESULT)
    is_closed = module in _CLOSED_RESULTS
    fields = {
        name: Shape(None, dict.fromkeys(inner, ANYTHING), is_closed) if inner else ANYTHING
        for name, inner in documented.items()
    }
    # A module that breaks leaves `rc`.
    common = _each(ANYTHING, f"{_OF_ANY_RESULT} rc") if is_closed else {}
    return Shape(dict, fields | common, is_closed, is_never_empty=True)


OF_FILTERS = {
    **_each(TEXT, "b64decode b64encode basename capitalize dirname hash join lower quote"),
    **_each(TEXT, "regex_replace replace title to_json to_nice_json to_nice_yaml trim upper"),
    **_each(NUMBER, "count length"),
    **_each(LIST, "dict2items difference flatten intersect regex_findall sort split union"),
    **_each(RECORD, "combine items2dict"),
}
