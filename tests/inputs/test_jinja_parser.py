"""The quick parser gives the trees, lines and errors that Jinja's own does."""

import random

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.parser import Parser

from lintrules.syntax import jinja_tokens
from lintrules.syntax.jinja import nodes_in
from lintrules.syntax.jinja_parser import TokenParser

ENVIRONMENT = Environment(trim_blocks=True, extensions=["jinja2.ext.do"])
OPERANDS = "a|b.c|a[0]|a[1:b]|f(a, k=b)|1|'s'|'and'|true|none|[a, b]|{a: b}|(a, b)|-a|not a".split(
    "|"
)
OPERATORS = [*"+ - * ** ~ == < and or if else in , |f+ is".split(), "not in", "is odd and", "|f if"]
ANY_WORD = [*OPERANDS, *OPERATORS, *"( ) [ ] . : = not".split()]
TAGS = [
    "{{ @ }}",
    "{% if @ %}a{% elif @ %}{% endif %}",
    "{% for a in @ %}{% endfor %}",
    "{% set a = @ %}{% do @ %}",
]


def expression(choose, depth=2):
    words = []
    for _ in range(choose.randint(1, 4)):
        is_nested = depth and choose.random() < 0.2
        words.append(f"({expression(choose, depth - 1)})" if is_nested else choose.choice(OPERANDS))
        words.append(choose.choice(OPERATORS))
    words[-1] = choose.choice(ANY_WORD) if choose.random() < 0.1 else ""
    return "".join(word + choose.choice("  \n") for word in words)


def outcome(parser):
    try:
        body = parser.subparse()
    except TemplateSyntaxError as error:
        return error.message, error.lineno
    every = list(nodes.Template(body).find_all(nodes.Node))
    assert list(map(id, nodes_in(body))) == list(map(id, every))
    return body, [vars(node) for node in every]


def test_any_text_has_jinjas_tree_or_jinjas_error():
    choose, parsed = random.Random(0), 0
    for _ in range(4000):
        text = choose.choice(TAGS).replace("@", expression(choose))
        if (tokens := jinja_tokens.of_template(text)) is not None:
            expected = outcome(Parser(ENVIRONMENT, text))
            assert outcome(TokenParser(ENVIRONMENT, tokens)) == expected, text
            parsed += isinstance(expected[0], list)
    assert parsed > 1000
