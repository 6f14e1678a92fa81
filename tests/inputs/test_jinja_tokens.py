"""The quick reader of Jinja gives the tokens that Jinja's own lexer does, or none."""

import random

import pytest
from jinja2 import Environment

from lintrules.syntax import jinja_tokens

LEXER = Environment(trim_blocks=True).lexer
PIECES = [
    *"{{ }} {% %} {# #} - + a if raw 1 0 07 . e _ 's' ' \" \\\\ ( ) [ ] { } é | * = ! / %".split(),
    *" \n\t\r\xa0",
]


def by_jinja(text, state=None):
    return list(LEXER.wrap(LEXER.tokeniter(text, None, None, state)))


@pytest.mark.parametrize(
    "text",
    [
        "a\n  {%- if x.0 == 'é\\n' -%}\n\n b {#- note\n #}\n{% endif +%}\n",
        "{{ {'k': {'j': 1}}\n | f }}",
        "{{ 'two\nlines' ~ x[1:] // 2 }}\n\n",
        "no tag",
    ],
)
def test_ordinary_text_is_read(text):
    assert jinja_tokens.of_template(text) == by_jinja(text)


@pytest.mark.parametrize(
    "text", ["{{ 1.5 }}", "{{ é }}", "{% raw %}{{{% endraw %}", "{{ (a }}", "{# a", "{{ '\\x' }}"]
)
def test_other_text_is_left_to_jinja(text):
    assert jinja_tokens.of_template(text) is None


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")
def test_any_text_that_is_read_has_jinjas_tokens():
    choose = random.Random(0)
    for _ in range(4000):
        inside = "".join(choose.choices(PIECES, k=choose.randint(0, 6)))
        if (tokens := jinja_tokens.of_expression(inside)) is not None:
            assert tokens == by_jinja(inside, "variable")
        opening = choose.choice(["a \n{{", "{%", " {%-", "{#", ""])
        text = opening + inside + choose.choice(["}}\n\n", "-%} \nb", "%}\n{{a}}", "#}\n", ""])
        if (tokens := jinja_tokens.of_template(text)) is not None:
            assert tokens == by_jinja(text)
