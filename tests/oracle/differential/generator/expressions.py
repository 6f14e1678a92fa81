"""Jinja that cannot fail. In a pattern, `$text` stands for any expression of that type."""

import re

from differential.generator.draft import braced
from differential.generator.variables import SCATTERED, TYPED, typed_value

_LEAVES = {
    "text": [
        *(f"({name} | default('unset'))" for name in SCATTERED),
        "inventory_hostname",
        "people[0].name",
    ],
    "number": ["sizes.low", "sizes['high']", "ports[0]", "people[-1].uid"],
    "flag": [
        *(f"({name} is defined)" for name in SCATTERED[:2]),
        "('web' in group_names)",
        "(inventory_hostname != 'two')",
    ],
    "texts": ["group_names", "groups['web']"],
}
# Ansible leaves the order of a set operation open, so those are sorted.
_PATTERNS = {
    "text": """
        $text | upper
        $text | lower
        $text | capitalize
        $text | title
        $text | trim
        $text ~ $number
        $text ~ $flag
        $text + $text
        $text[1:3]
        $text | replace('p', 'b')
        $text | regex_replace('^(.)(.*)$', '\\\\2\\\\1')
        $text | regex_search('[a-f]+') | default('none', true)
        $text | default('empty', true)
        $text | basename
        $text | splitext | first
        ['/srv', $text] | path_join
        ('/srv/' ~ $text) | dirname
        $text | quote
        $text | b64encode
        $text | hash('sha1')
        $text | urlencode
        $text.strip('a')
        $text.split('-')[-1]
        $text or $text
        '%s:%02d' | format($text, $number)
        '%s/%s' % ($text, $number)
        '{}={}'.format($text, $number)
        $texts | join(',')
        $numbers | join
        $texts | first | default('none')
        $texts | last | default('none')
        $texts[1] | default('short')
        $text if $flag else $text
        ($text if $flag) | default('no else')
        $flag | ternary($text, $text)
        true | ternary($text, absent_name)
        $text if true else absent_name
        absent_name.deep.er | default($text)
        absent_name | d(other_absent_name) | d($text)
        $number | string
        $texts | string
        $mapping | to_json
        $number | type_debug
        $records[0].shell | default('sh')
        lookup('vars', 'colour', default='unset')
        lookup('vars', 'wo' ~ 'rd')
        hostvars[inventory_hostname].word
        hostvars[inventory_hostname].colour | default('unset')
        hostvars[groups['all'][-1]].address
        role_name | default('no role')
        """,
    "number": """
        $number + $number
        $number - $number
        $number * $number
        $number // 2
        $number % 3
        ($number / 2) | round | int
        ($number / 2) | round(0, 'ceil') | int
        $number | abs
        $text | length
        $text | int
        $text | int(7)
        $flag | int
        $texts | count
        $numbers | sum
        $numbers | max | default(0)
        [$number, $number] | min
        $mapping.get('mid', 5)
        $mapping.mid | default($number)
        $records | sum(attribute='uid')
        $number if $flag else $number
        """,
    "flag": """
        not $flag
        $flag and $flag
        $flag or $flag
        $number > $number
        $number <= $number
        $text == $text
        $text != $number
        $text in $texts
        'p' in $text
        'mid' not in $mapping
        $mapping.mid is defined
        shape is undefined
        texture is defined and texture | length > 12
        $text is match('[a-p]')
        $text is search('e')
        $text.startswith('a')
        $text is string
        $text is number
        $texts is mapping
        $texts is iterable
        $text is none
        $text is truthy
        $number is even
        $number is divisibleby(3)
        $number is in $numbers
        $numbers is subset($numbers)
        $texts is contains('fig')
        [$flag, $flag] is any
        [$flag, $flag] is all
        ('1.' ~ $number | abs) is version('1.4', '>=')
        $flag | string | bool
        $flag | ternary('yes', 'off') | bool
        $texts | length > 1
        """,
    "texts": """
        [$text, $text]
        $texts + $texts
        $texts[1:]
        $texts | sort
        $texts | sort(reverse=true, case_sensitive=true)
        $texts | reverse | list
        $texts | unique
        $texts | select | list
        $texts | select('match', '[a-f]') | list
        $texts | reject('equalto', 'fig') | list
        $texts | map('upper') | list
        $texts | map('regex_replace', '$', '.conf') | list
        $texts | difference($texts) | sort(case_sensitive=true)
        $texts | product(['x']) | map('join', '-') | list
        $texts | zip($numbers) | map('join') | list
        [$texts, [$texts]] | flatten
        $text.split(' ')
        $text | split('p')
        $text | regex_findall('[aeiou]')
        $numbers | map('string') | list
        $mapping | list
        $mapping.keys() | sort
        $mapping | dict2items | map(attribute='key') | list
        $mapping | dictsort | map('first') | list
        $records | map(attribute='name') | list
        $records | map(attribute='shell', default='sh') | list
        $records | map(attribute='shell') | map('default', 'sh') | list
        $records | selectattr('shell', 'defined') | map(attribute='shell') | list
        $records | rejectattr('uid', 'gt', 2) | map(attribute='name') | list
        groups['all'] | map('extract', hostvars, 'address') | list
        query('items', $texts)
        """,
    "numbers": """
        [$number, $number]
        range($number % 3) | list
        $numbers | select('odd') | list
        $numbers | union($numbers) | sort
        $numbers | intersect($numbers) | sort
        $numbers | batch(2) | map('sum') | list
        $texts | map('length') | list
        $mapping.values() | list
        $records | groupby('uid') | map('first') | list
        """,
    "mapping": """
        {'low': $number, 'high': $number}
        dict(low=$number, high=$number)
        $mapping | combine({'mid': $number})
        $mapping | combine($mapping, recursive=true)
        $mapping | dict2items | items2dict
        $mapping | to_json | from_json
        $mapping | to_yaml | from_yaml
        $mapping | combine($records | items2dict(key_name='name', value_name='uid'))
        """,
    "records": """
        $records | sort(attribute='uid')
        $records | map('combine', {'uid': $number}) | list
        $records + [{'name': $text, 'uid': $number}]
        """,
}
_STATEMENTS = """
    {{ $text }}-{{ $number }}
    {{ $number }}{{ $number }}
    list {{ $texts }} and {{ $flag }}
    [{{ $number }}, {{ $number }}]
    {{ none }}{{ $text }}
    {% if $flag %}{{ $text }}{% elif $flag %}second{% else %}third{% endif %}
    {% if $flag %}true{% else %}false{% endif %}
    {% if $flag %}{{ $numbers }}{% else %}{{ $number }}{% endif %}
    {% if $flag %}only{% endif %}
    {% if absent_name is defined %}{{ absent_name }}{% else %}absent{% endif %}
    {% for x in $texts %}{{ loop.index }}={{ x }}{{ '' if loop.last else ',' }}{% endfor %}
    {% for x in $numbers if x > 3 %}<{{ x }}>{% else %}nothing{% endfor %}
    {% for k, v in $mapping.items() %}{{ k }}:{{ v }} {% endfor %}
    {% set x = $number %}{% for y in $numbers %}{% set x = y %}{% endfor %}{{ x }}
    {% set n = namespace(v=0) %}{% for y in $numbers %}{% set n.v = n.v + y %}{% endfor %}{{ n.v }}
    {% set l = [] %}{% for y in $texts %}{% set _ = l.append(y) %}{% endfor %}{{ l }}
    {% set x %}in {{ $text }}{% endset %}{{ x | upper }}
    {% macro pair(a, b='second') %}{{ a }}/{{ b }}{% endmacro %}{{ pair($text) }} {{ pair(1, b=2) }}
    {% macro opt(a) %}{{ a | default('nothing') }}{% endmacro %}is {{ opt(colour) }}
    {% macro box() %}[{{ caller() }}]{% endmacro %}{% call box() %}{{ $text }}{% endcall %}
    {% filter upper %}is {{ $text }}{% endfilter %}
    a {%- if $flag -%} b {%- endif %} c{# comment #}
    {% raw %}{{ kept }}{% endraw %} {{ $number }}
    """
_SLOT = re.compile(r"\$([a-z]+)")


def _line_of(draft, table):
    return draft.pick(*table.strip().splitlines()).strip()


def _leaf(draft, place, kind):
    of_loops = [text for its_kind, text in place.loop_values if its_kind == kind]
    if of_loops and draft.maybe(0.5):
        return draft.pick(*of_loops)
    if draft.maybe(0.15):
        return f"({typed_value(draft, kind)!r})"
    if kind in _LEAVES and draft.maybe(0.5):
        return draft.pick(*_LEAVES[kind])
    return next(name for name in TYPED if TYPED[name] == kind)


def filled(draft, place, pattern, depth=0):
    def operand(slot):
        if depth and draft.maybe(0.4):
            return f"({expression(draft, place, slot[1], depth - 1)})"
        return _leaf(draft, place, slot[1])

    return _SLOT.sub(operand, pattern)


def expression(draft, place, kind, depth=1):
    return filled(draft, place, _line_of(draft, _PATTERNS[kind]), depth)


def condition(draft, place):
    if draft.often_for("expressions", 0.6):
        return expression(draft, place, "flag")
    return _leaf(draft, place, "flag")


def when_keyword(draft, place, likelihood=0.15):
    if not draft.maybe(likelihood):
        return {}
    first = condition(draft, place)
    return {"when": [first, condition(draft, place)] if draft.maybe(0.15) else first}


def template(draft, place):
    if draft.maybe(0.3):
        return filled(draft, place, _line_of(draft, _STATEMENTS), 1)
    return braced(expression(draft, place, draft.pick(*_PATTERNS, "text", "texts", "flag")))
