"""Where lintrules gives an expression a value, Ansible gives it the same one."""

import json

import pytest
from real_ansible import ask

from lintrules.analysis import traces
from lintrules.configuration.loader import Configurations
from lintrules.values.terms import is_known

# lintrules must compute each of these.
COMPUTED = r"""
'Yes' | bool; 'off' | bool; 1 | bool; '1' | bool; 0 | bool; '' | bool
'12' | int; '1.9' | int; 'x' | int; 'x' | int(5); true | int; '1e3' | int; '1.5' | float; -3 | abs
5 | string; ' a ' | trim; 'a b' | quote; 7 | quote; 'aB' | lower; 'aB' | upper; 'aB' | capitalize
'abc' | length; [1, 2] | count; {'a': 1} | length; [3, 1] | min; ['a', 'B'] | max; ['a', 'B'] | min
'a-b' | replace('-', '_'); 'a,b' | split(','); 'a b' | split; 'a.tar.gz' | splitext
'web01' | regex_replace('[0-9]+$', ''); 'a.b' | regex_replace('^(\w+)\.(\w+)$', '\2-\1')
['/a', 'b'] | path_join; '/a/b.c' | dirname; '/a/b.c' | basename; '/a/b/' | basename
[1, 2, 1] | unique; ['a', 'A', 'b'] | unique; [{'a': 1, 'b': 2}, {'b': 2, 'a': 1}] | unique
[1, 2] | union([2, 3]) | sort; [1, 2] | intersect([2, 3]); [1, 2] | difference([2, 3])
['a', 'A'] | difference(['a']); ['a', 'A'] | union(['b']) | length
[1, 2] | first; [1, 2] | last; 'abc' | first; {'a': 1} | first; [1, 'a'] | join('-')
[1, [2, [3, none]]] | flatten; [1, [2, [3]]] | flatten(1); ['None', 'null', 'a'] | flatten
{'a': 1} | dict2items; [{'key': 'a', 'value': 1}] | items2dict; {'b': 1, 'A': 2} | dictsort
{'a': {'x': 1}} | combine({'a': {'y': 2}})
{'a': {'x': 1}} | combine({'a': {'y': 2}}, recursive=true)
[{'a': 1}, {'b': 2}] | combine; [{'k': [1, 2]}] | subelements('k'); {'a': 1} | list
['b', 'A', 'a'] | sort; [1, 2] | sort(reverse=true); [1, 2] | reverse | list
[1, 2] | zip('ab') | list
[{'a': {'b': 1}}] | map(attribute='a.b') | list; [{}] | map(attribute='a', default=2) | list
['a', 'b'] | map('upper') | list; ['a'] | map('extract', {'a': {'b': 3}}, 'b') | list
[0, 1, 2] | select | list; [1, 2, 3] | reject('odd') | list
['a1', 'b'] | select('match', 'a') | list
[{'a': 1}, {}] | selectattr('a', 'defined') | list
[{'a': 1}, {'a': 2}] | rejectattr('a', 'eq', 1) | list
{'a': [1]} | to_json; 1 | mandatory; absent | default(3); '' | default(3); '' | default(3, true)
none | default(3); true | ternary('a', 'b'); [] | ternary('a', 'b'); 'a' | safe
'a' is string; {} is mapping; true is number; 1 is boolean; none is none; 'a' is iterable
{} is sequence; 1 is iterable; 'no' is truthy; [] is falsy; 1 is true; false is false; 4 is even
1 is eq(1.0); 2 is gt(1); 'a' is in(['a']); [1] is contains(1); absent is defined; 1 is undefined
'abc' is match('b'); 'abc' is search('b'); '1.10' is version('1.9', '>')
'1.0' is version('1', '=='); '2' is version('2'); '1.10' is version('1.9', operator='>')
'1' is version(version='2', operator='ge'); '1' is version(version='1')
'v2' is version('v10', 'lt'); 1.5 is version(1.10, '>='); '2' is version('2', '=')
1 + 2 * 3; 7 / 2; 7 // 2; -7 % 3; 2 ** 10; 'a' + 'b'; [1] + [2]; 'a' ~ 1; 1 == '1'; 'a' < 'b'
0 or 'a'; 1 and []; not 'false'; 'b' in 'abc'; 'a' not in {'a': 1}; 'a' if 0 else 'b'
[1, 2, 3][1:]; 'abc'[::-1]; [1, 2][-1]; range(1, 7, 2) | list; dict(a=1); {'a': 1}.get('b', 2)
'a.b'.split('.')[0]; 'ab'.startswith('a'); ['a', 'b'].index('b'); {'a': 1}.keys() | list
"""
# lintrules may leave these unknown, but must not get them wrong.
AWKWARD = r"""
'a.b.c'.partition('.') | list; 'abc' | list; 'abc' | reverse; 'aa' | unique; 'xax' | trim('x')
'aaa' | replace('a', 'b', 1); 'A' | regex_replace('a', 'b', ignorecase=true); none | quote
'0x1f' | int(base=16); '010' | int; 'inf' | int; none | int; [] | int; none | string
[none, 1] | join
[{'a': 1}] | join(',', 'a'); [{'a': 2}, {'a': 1}] | sort(attribute='a'); [1, true, 1.0] | unique
['a', 'A'] | unique(true); [[1], [2]] | intersect([[2]]); 'ab' | union('b')
{'a': 1, 'b': 2} | difference(['a']); {'b': 1, 'a': 2} | to_json(sort_keys=true)
[1] | to_json(indent=1)
{'a': 1} | to_nice_json; 'é' | to_json; [1, [none]] | flatten(skip_nulls=false); [[1]] | flatten(0)
{'a': [1]} | combine({'a': [2]}, list_merge='append'); {'a': 1} | combine(none)
{'a': 1} | dictsort(by='value')
[{'a': {'b': [1]}}] | subelements('a.b'); [{}] | subelements('a', skip_missing=true)
none | ternary(1, 2, 3); 'no' is truthy(convert_bool=true); 'A' is match('a', ignorecase=true)
'1.0' is version('1.0.0', '==', strict=true); '1.0rc1' is version('1.0', '<'); 1 < 2 < 2
[{'a': 'A'}] | selectattr('a', 'match', 'a', ignorecase=true) | list
['a', ''] | map('default', 'b', true) | list
[{'a': 0}] | map(attribute='a') | map('bool') | list; 'a' * 2; '%s' % 1; [1] * 2
none ~ 'a'; 'a' | string | length; [1, 2] | string; 'a' | first | upper; ['a', 'b'] | last | length
"""


def listed(text):
    return [each for line in text.strip().split("\n") for each in line.split("; ")]


EXPRESSIONS = listed(COMPUTED) + listed(AWKWARD)


@pytest.fixture(scope="module")
def real_values():
    """Each value is in a list, which is empty where Ansible fails."""
    return dict(zip(EXPRESSIONS, ask("expression", [[e] for e in EXPRESSIONS]), strict=True))


@pytest.fixture(scope="module")
def our_values(tmp_path_factory):
    tasks = [{"debug": {"msg": f"{{{{ [{each}] }}}}"}} for each in EXPRESSIONS]
    playbook = tmp_path_factory.mktemp("expressions") / "site.yml"
    playbook.write_text(json.dumps([{"hosts": "localhost", "tasks": tasks}]))
    (trace,) = traces(str(playbook), settings_at=Configurations().settings_at)
    values = (step.outcome.arguments["msg"] for step in trace.steps)
    return dict(zip(EXPRESSIONS, values, strict=True))


def test_computed_values(our_values, real_values):
    wrong = {
        each: (our_values[each], real_values[each])
        for each in listed(COMPUTED)
        if not is_known(our_values[each]) or differ(our_values[each], real_values[each])
    }
    assert not wrong


def test_awkward_values_are_right_or_unknown(our_values, real_values):
    wrong = {
        each: (our_values[each], real_values[each])
        for each in listed(AWKWARD)
        if is_known(our_values[each]) and differ(our_values[each], real_values[each])
    }
    assert not wrong


def differ(ours, real):
    """As JSON, since Python holds 1 equal to True."""
    return json.dumps(ours, sort_keys=True) != json.dumps(real, sort_keys=True)
